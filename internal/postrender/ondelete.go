package postrender

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// restartOnDelete takes rollouts away from Kubernetes, which would go by
// readiness alone and could take a majority from a tablet.
func restartOnDelete(m *manifest) error {
	for _, set := range m.statefulSets() {
		if err := unstructured.SetNestedMap(set.Object, map[string]any{"type": "OnDelete"}, "spec", "updateStrategy"); err != nil {
			return err
		}
	}
	return nil
}
