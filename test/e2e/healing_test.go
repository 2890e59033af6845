//go:build e2e && full

package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestServerThatDiesInAPausedDrainLeavesMaintenanceModeSoThatKuduHeals(t *testing.T) {
	t.Parallel()
	const pod, copyLatency = "demo-tserver-3", "tablet_copy_download_file_inject_latency_ms"
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(4), harness.Spec(`rebalance: {maxMovesPerServer: 1}`))
	writer := writeSomeRows(c, harness.Table{Name: "events", Replicas: 3, Tablets: 12})
	injectLatency(t, c, copyLatency, 8000)
	c.Scale(3)
	waitUntil(t, "a move in flight", func() bool { return hasReplaceMark(t, c) })
	c.Patch(`paused: true`)
	c.WaitForCondition(v1alpha1.ConditionReady, "Paused")
	injectLatency(t, c, copyLatency, 0)
	spoilDisk(t, c, "data-0-"+pod)
	c.KillServer(pod)

	// The five minutes are fixed, and longer than one wait may take.
	time.Sleep(3 * time.Minute)
	require.Equal(t, "MAINTENANCE_MODE", listed(t, c, "tserver", "state")[pod])
	require.Positive(t, c.Ksck().ReplicasByPod()[pod])
	waitUntil(t, "Kudu to replace its replicas", func() bool { return c.Ksck().ReplicasByPod()[pod] == 0 })

	c.Patch(`paused: false`)
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
}
