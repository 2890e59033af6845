package observe

import (
	"cmp"
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// addRecordedPools reads the settings that the pools last ran with. A StatefulSet has them
// from its first moment. For a pool that the spec lacks, so do the claims once it is gone.
func addRecordedPools(s *cluster.Snapshot, owned map[cluster.GroupID]*appsv1.StatefulSet) {
	for name, group := range s.Pools {
		id := cluster.PoolGroup(name)
		note := ""
		if set := owned[id]; set != nil {
			note = set.Annotations[cluster.NotePool]
		}
		if s.IsRemoved(id) {
			for _, server := range s.Servers(id, group.Ordinals()) {
				note = cmp.Or(note, server.Note(cluster.NotePool))
			}
		}
		if readNote(note, &group.Recorded); group.Recorded != nil {
			group.Recorded.Replicas = 0
		}
	}
}

func (k *Kubernetes) addZones(ctx context.Context, s *cluster.Snapshot) error {
	for _, server := range s.Existing(cluster.Roles...) {
		if server.Pod == nil || server.Pod.Node == "" {
			continue
		}
		var node corev1.Node
		if err := k.Cache.Get(ctx, client.ObjectKey{Name: server.Pod.Node}, &node, client.UnsafeDisableDeepCopy); err == nil {
			server.Pod.Zone = cmp.Or(node.Labels[corev1.LabelTopologyZone], cluster.NoZone)
		} else if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
