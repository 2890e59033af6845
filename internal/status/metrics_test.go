package status

import (
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func TestMetricsFollowTheStatusAndGoWithIt(t *testing.T) {
	key := types.NamespacedName{Namespace: "db", Name: "demo"}
	tserver := func(name string, replicas int32) v1alpha1.ServerStatus {
		return v1alpha1.ServerStatus{Name: name, Replicas: &replicas, Leaders: new(int32(1)), Bytes: new(int64(0))}
	}
	status := v1alpha1.KuduClusterStatus{
		Servers: []v1alpha1.ServerStatus{{Name: "master"}, tserver("a", 9), tserver("b", 2)},
		Plan: &v1alpha1.Plan{Operation: "ScaleIn", Steps: []v1alpha1.Step{
			{Name: "First", State: v1alpha1.StepDone}, {Name: "Second", Progress: &v1alpha1.Progress{BytesLeft: 5}}, {Name: "Third"},
		}},
	}
	Export(key, status)
	since := exported.clusters[key].stepSince
	Export(key, status)
	require.Equal(t, since, exported.clusters[key].stepSince)
	require.NoError(t, testutil.CollectAndCompare(exported, strings.NewReader(`
# HELP kudu_cluster_replica_skew The most replicas on a tserver, less the fewest.
# TYPE kudu_cluster_replica_skew gauge
kudu_cluster_replica_skew{kudu_cluster="demo",namespace="db"} 7
# HELP kudu_cluster_step_bytes_left The bytes that the current step has still to copy.
# TYPE kudu_cluster_step_bytes_left gauge
kudu_cluster_step_bytes_left{kudu_cluster="demo",namespace="db",operation="ScaleIn",step="Second"} 5
`), "kudu_cluster_replica_skew", "kudu_cluster_step_bytes_left"))

	status.Plan = nil
	Export(key, status)
	require.Zero(t, testutil.CollectAndCount(exported, "kudu_cluster_step_seconds"))
	Forget(key)
	require.Zero(t, testutil.CollectAndCount(exported))
}

func TestABackupThatHasNeverStartedIsDueUnlessItIsSuspended(t *testing.T) {
	defer ForgetBackup(types.NamespacedName{})
	for suspend, series := range map[bool]int{false: 1, true: 0} {
		ExportBackup(&v1alpha1.KuduBackup{Spec: v1alpha1.KuduBackupSpec{Suspend: suspend}})
		require.Equal(t, series, testutil.CollectAndCount(exported, "kudu_backup_next_timestamp_seconds"))
	}
}
