package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

var (
	// An example is a YAML block, a here-document, or the patch of a KuduCluster.
	examplePattern = regexp.MustCompile("(?s)```yaml\n(.*?)```|<<END\n(.*?)\nEND|kubectl patch kudu [^\n']*'(.*?)'")
	// These are a pod's variables, annotations, a kustomization and the operator's own values.
	notOurs = regexp.MustCompile(`^(env:|argocd\.|resources:|monitoring:\n  serviceMonitor:)`)
)

// completed returns the object that an example shows a part of.
func completed(part fields) *unstructured.Unstructured {
	if part["kind"] != nil {
		return &unstructured.Unstructured{Object: part}
	}
	spec, kind := part, kindCluster
	if inner, found := part["spec"].(fields); found {
		spec = inner
	}
	if spec["type"] != nil {
		kind = kindOperation
	} else if spec["spark"] != nil {
		kind, spec["cluster"], spec["storage"] = "KuduBackup", "demo", fields{"claim": "backups"}
	}
	return &unstructured.Unstructured{Object: fields{"apiVersion": v1alpha1.GroupVersion.String(), "kind": kind, "metadata": fields{"name": "demo"}, "spec": spec}}
}

func TestVerifyAcceptsTheManualsExamples(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	v := newVerifier()
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, match := range examplePattern.FindAllStringSubmatch(string(text), -1) {
			for example := range strings.SplitSeq(strings.Join(match[1:], ""), "\n---\n") {
				var part fields
				require.NoError(t, yaml.UnmarshalStrict([]byte(example), &part), "%s:\n%s", page, example)
				if object := completed(part); strings.HasPrefix(object.GetKind(), "Kudu") && !notOurs.MatchString(example) {
					assert.Empty(t, v.verify(t.Context(), object), "%s:\n%s", page, example)
				}
			}
		}
	}
	assert.Len(t, v, 4, "the manual shows every kind")
}
