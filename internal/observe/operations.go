package observe

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// addOperations adds the KuduOperations that wait for a cluster or run on it, oldest first, and marks them as present.
func (k *Kubernetes) addOperations(ctx context.Context, s *cluster.Snapshot, kuduCluster *v1alpha1.KuduCluster, present map[types.UID]bool) error {
	var list v1alpha1.KuduOperationList
	if err := k.list(ctx, kuduCluster, &list); err != nil {
		return err
	}
	for _, operation := range list.Items {
		if present[operation.UID] = true; k.Behind(&operation) {
			return ErrBehind
		}
		ours := cmp.Or(operation.Status.ClusterUID, string(kuduCluster.UID)) == string(kuduCluster.UID)
		if ours && !operation.Status.Phase.Finished() && operation.DeletionTimestamp == nil {
			s.Operations = append(s.Operations, &operation)
		}
	}
	slices.SortFunc(s.Operations, func(a, b *v1alpha1.KuduOperation) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return nil
}
