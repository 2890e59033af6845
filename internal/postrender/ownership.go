package postrender

import "k8s.io/apimachinery/pkg/labels"

// markOwnership writes Helm's ownership marks into the manifest. Helm adds them
// only as it applies, so an object that drift repair re-creates would lack them,
// and Helm would later refuse it as someone else's.
func markOwnership(m *manifest) error {
	for _, object := range m.objects {
		object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{"app.kubernetes.io/managed-by": "Helm"}))
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{
			"meta.helm.sh/release-name":      m.Name,
			"meta.helm.sh/release-namespace": m.Namespace,
		}))
	}
	return nil
}
