package postrender

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// addReadinessGate lets the operator keep a pod unready until Raft has caught up, which no probe can see.
func addReadinessGate(m *manifest) error {
	for _, set := range m.statefulSets() {
		gates := []any{map[string]any{"conditionType": cluster.GateCaughtUp}}
		if err := unstructured.SetNestedSlice(set.Object, gates, "spec", "template", "spec", "readinessGates"); err != nil {
			return err
		}
	}
	return nil
}
