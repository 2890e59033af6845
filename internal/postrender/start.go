package postrender

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// FlagsChecksum is the annotation by which the chart alone restarts its pods. The operator compares the flags one by one.
const FlagsChecksum = "kuduoperator.io/flags-checksum"

// stampStart writes into each pod template what its pods start with, so that an outdated pod can be told by itself.
func stampStart(m *manifest) error {
	for group, set := range m.statefulSets() {
		template, _, err := unstructured.NestedMap(set.Object, "spec", "template")
		if err != nil {
			return err
		}
		unstructured.RemoveNestedField(template, "metadata", "annotations", FlagsChecksum)
		start := m.Groups[group].Start
		start.Flags, start.Image = m.flags(group), m.rendered[group].Image
		if start.Template, err = Digest(template); err != nil {
			return err
		}
		stamp, err := json.Marshal(start)
		if err != nil {
			return err
		}
		if err := unstructured.SetNestedField(set.Object, string(stamp), "spec", "template", "metadata", "annotations", cluster.PodStart); err != nil {
			return err
		}
		m.rendered[group] = start
	}
	return nil
}

// flags reads the rendered ConfigMap, so that the chart stays the one place where they are worked out.
func (m *manifest) flags(group cluster.GroupID) map[string]string {
	flags := map[string]string{}
	for _, object := range m.objects {
		if object.GetKind() != "ConfigMap" || object.GetName() != m.Name+"-config" {
			continue
		}
		text, _, _ := unstructured.NestedString(object.Object, "data", string(group)+".flags")
		for line := range strings.SplitSeq(text, "\n") {
			if name, value, ok := strings.Cut(line, "="); ok {
				flags[strings.TrimPrefix(name, "--")] = value
			}
		}
	}
	return flags
}

// Digest returns a short checksum of a value's JSON.
func Digest(value any) (string, error) {
	text, err := json.Marshal(value)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8]), err
}
