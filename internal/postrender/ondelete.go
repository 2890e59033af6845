package postrender

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// restartOnDelete takes rollouts away from Kubernetes, which would go by
// readiness alone and could take a majority from a tablet.
func restartOnDelete(m *manifest) error {
	// The null removes what Kubernetes has filled in for a StatefulSet that once rolled by itself.
	strategy := map[string]any{"type": "OnDelete", "rollingUpdate": nil}
	for _, set := range m.statefulSets() {
		if err := unstructured.SetNestedMap(set.Object, strategy, "spec", "updateStrategy"); err != nil {
			return err
		}
	}
	return nil
}
