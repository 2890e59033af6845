package observe

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

func holding(objects ...client.Object) client.Reader {
	byName := func(object client.Object) []string { return []string{object.GetName()} }
	return fake.NewClientBuilder().WithObjects(objects...).WithIndex(&corev1.PersistentVolumeClaim{}, "metadata.name", byName).Build()
}

func claimWith(uid types.UID) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: "db", Name: "data-0-demo-tserver-0", UID: uid},
		Spec:       corev1.PersistentVolumeClaimSpec{VolumeName: "disk"},
	}
}

func TestADeletedClaimIsNeverShownBesideItsSuccessorsPod(t *testing.T) {
	cached := claimWith("old")
	cached.DeletionTimestamp = new(metav1.Now())
	add := func(live ...client.Object) error {
		s := &cluster.Snapshot{TServers: cluster.Group{Servers: map[int]cluster.Server{0: {Pod: &cluster.Pod{}}}}}
		return (&Kubernetes{Cache: holding(), Live: holding(live...)}).addClaim(t.Context(), s, cached)
	}
	require.NoError(t, add(claimWith("old")))
	require.ErrorIs(t, add(claimWith("new")), ErrBehind)
	require.ErrorIs(t, add(), ErrBehind)
}

func TestAVolumeThatIsMadeAgainOnAnotherNodeIsNotStranded(t *testing.T) {
	volumeOn := func(node string) client.Reader {
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}}}
		affinity := &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}}
		return holding(&corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "disk"}, Spec: corev1.PersistentVolumeSpec{NodeAffinity: affinity}})
	}
	k := &Kubernetes{Cache: holding(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "b", Labels: map[string]string{corev1.LabelHostname: "b"}}}), Live: volumeOn("a")}
	why, err := k.stranded(t.Context(), claimWith("uid"))
	require.NoError(t, err)
	require.Contains(t, why, "no longer exists")

	k.Live = volumeOn("b")
	why, err = k.stranded(t.Context(), claimWith("uid"))
	require.NoError(t, err)
	require.Empty(t, why)
}
