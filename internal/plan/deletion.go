package plan

import (
	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// DeletionRefusal keeps a Forbid cluster running where the admission policy is missing. Once
// Kubernetes takes the pods away itself, as when their namespace goes, nothing is left to keep.
func DeletionRefusal(s *cluster.Snapshot) *Stall {
	if !s.Deleting || s.Spec.DeletionPolicy != v1alpha1.DeletionPolicyForbid || s.Masters.Set == nil {
		return nil
	}
	return stalled("DeletionForbidden", "The KuduCluster was deleted although its deletionPolicy is Forbid, because the admission policy for that is not installed. "+
		"Its pods keep running, but no change is applied. To end this, set deletionPolicy to Retain, which stops them and keeps the claims, and create it again.")
}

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
