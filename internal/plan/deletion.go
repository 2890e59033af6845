package plan

import (
	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// ClaimsToDelete returns the claims that go with a deleted KuduCluster. Claims
// that it found there and never used stay, whatever its policy.
func ClaimsToDelete(s *cluster.Snapshot) []cluster.Claim {
	if s.Spec.DeletionPolicy != v1alpha1.DeletionPolicyDelete || newView(s).storedFormatRefusal() != nil {
		return nil
	}
	var claims []cluster.Claim
	for _, server := range s.Existing(cluster.Roles...) {
		claims = append(claims, filter(server.Claims, func(c cluster.Claim) bool {
			return c.Notes[cluster.NoteFormat] != "" || c.Labelled && !c.Created.Before(s.Created)
		})...)
	}
	return claims
}
