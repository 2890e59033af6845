package postrender

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// keepClaimSizes leaves a live StatefulSet's claim templates as they are, since
// Kubernetes refuses any change to them. The operator grows the claims themselves.
func keepClaimSizes(m *manifest) error {
	path := []string{"spec", "resources", "requests", "storage"}
	for group, set := range m.statefulSets() {
		templates, _, err := unstructured.NestedSlice(set.Object, "spec", "volumeClaimTemplates")
		if err != nil {
			return err
		}
		for _, template := range templates {
			fields, _ := template.(map[string]any)
			name, _, _ := unstructured.NestedString(fields, "metadata", "name")
			rendered, _, _ := unstructured.NestedString(fields, path...)
			// Spelt as the API server does, or every drift check would see a difference.
			size, err := resource.ParseQuantity(cmp.Or(m.Groups[group].Sizes[name], rendered))
			if err != nil {
				return err
			}
			if err := unstructured.SetNestedField(fields, size.String(), path...); err != nil {
				return err
			}
		}
		if err := unstructured.SetNestedSlice(set.Object, templates, "spec", "volumeClaimTemplates"); err != nil {
			return err
		}
	}
	return nil
}
