package postrender

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// recordPoolOnClaims has a pool's claims born with its settings, so that they can be drained however soon the
// pool goes. A claim template can never be edited, so a live one keeps what it has. The operator updates the claims.
func recordPoolOnClaims(m *manifest) error {
	for group, set := range m.statefulSets() {
		record := ptr.Deref(m.Groups[group].ClaimsRecord, set.GetAnnotations()[cluster.NotePool])
		if record == "" {
			continue
		}
		for _, template := range entries(set.Object, "spec", "volumeClaimTemplates") {
			if err := unstructured.SetNestedField(template, record, "metadata", "annotations", cluster.NotePool); err != nil {
				return err
			}
		}
	}
	return nil
}
