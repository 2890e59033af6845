//go:build e2e

package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestScalingOutAndInKeepsEveryRow(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.TServers(3))
	original := c.PodRuns()
	writer := c.StartWriter()

	c.Scale(5)
	c.WaitReady()
	requireEvenOver(t, c, 5)

	c.Scale(4)
	c.WaitForStep("MoveReplicasOff")
	c.WaitReady()
	requireEvenOver(t, c, 4)
	require.NotContains(t, c.Claims(), "data-0-demo-tserver-4")

	writer.RequireEveryAcknowledgedRow()
	c.RequireNoRestartSince(original)
}

// requireEvenOver has Kudu's tools confirm that exactly so many tservers share the replicas evenly.
func requireEvenOver(t *testing.T, c *harness.Cluster, tservers int) {
	t.Helper()
	c.RequireKsckClean()
	report := c.Ksck()
	require.Len(t, report.TServers, tservers)
	replicas := slices.Collect(maps.Values(report.ReplicasByPod()))
	require.Len(t, replicas, tservers)
	require.LessOrEqual(t, slices.Max(replicas)-slices.Min(replicas), 1, "replicas: %v", report.ReplicasByPod())
	c.RequireRebalancerMovesNothing()
}
