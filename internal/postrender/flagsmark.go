package postrender

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// markFlags adds to each group's flags their digest, by which a running server shows which ones it read.
func markFlags(m *manifest) error {
	config, found := cluster.First(m.objects, func(o *unstructured.Unstructured) bool {
		return o.GetKind() == "ConfigMap" && o.GetName() == m.Name+"-config"
	})
	if !found {
		return nil
	}
	files, _ := config.Object["data"].(map[string]any)
	for group := range m.statefulSets() {
		text, _ := files[string(group)+".flags"].(string)
		// A tserver's list of masters is a flag too, which the start script adds.
		digest, err := Digest([]any{text, m.Groups[group].Start.Masters})
		if err != nil {
			return err
		}
		// The last of two equal flags wins, so this one repeats the names that the spec gives.
		own := strings.FieldsFunc(m.flags(group)[cluster.FlagsMarkFlag], func(r rune) bool { return r == ',' })
		names := slices.Concat(own, []string{cluster.FlagsMarkPrefix + digest})
		files[string(group)+".flags"] = fmt.Sprintf("%s--%s=%s\n", text, cluster.FlagsMarkFlag, strings.Join(names, ","))
	}
	return nil
}
