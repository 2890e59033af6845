//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestReplicationFactorFollowsTheCountAndBoundsIt(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(1))
	first := c.PodRuns()
	single := c.StartWriterOn(harness.Table{Name: "single", Tablets: 6})
	require.Contains(t, c.CLI("table", "describe", "single"), "REPLICAS 1")

	c.Scale(3)
	c.WaitReady()
	c.CreateTable(harness.Table{Name: "triple", Tablets: 2})
	require.Contains(t, c.CLI("table", "describe", "triple"), "REPLICAS 3")
	c.RequireNoRestartSince(first)
	all := c.PodRuns()

	c.Scale(2)
	require.Contains(t, waitStalled(c, "TooFewTServers"), `table "triple" has 3 replicas`)
	require.Contains(t, c.WaitForEvent("TooFewTServers"), "triple")
	require.Equal(t, "3", flagOf(t, c, "demo-master-0", "default_num_replicas"))
	c.Scale(3)
	c.WaitReady()

	single.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
	requireNoMaintenance(t, c)
	c.RequireNoRestartSince(all)
}

func TestRecreatedClusterHasItsRowsAndItsOwnMasters(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(2))
	id := c.Get().Status.ClusterID
	writer := writeSomeRows(c, harness.Table{Name: "single", Replicas: 1, Tablets: 6})
	c.Delete()
	require.Len(t, c.Claims(), 3)
	here := harness.InNamespace(c.Namespace)

	wrong := harness.CreateCluster(t, here, harness.Spec(`tserver: {storage: {dataDisks: 2}}`))
	require.Contains(t, waitStalled(wrong, "StoredFormatMismatch"), "dataDisks 1, not 2")
	require.Empty(t, wrong.Pods())
	wrong.Delete()

	// Two empty masters would outvote the one with the catalog, and the second tserver holds rows.
	again := harness.NewCluster(t, here, harness.Masters(3), harness.TServers(1), harness.Spec(`deletionPolicy: Delete`))
	require.Equal(t, id, again.Get().Status.ClusterID)
	writer.RequireEveryAcknowledgedRow()
	again.RequireKsckClean()
	require.Len(t, again.Ksck().Masters, 3)

	again.Delete()
	waitUntil(t, "the claims to go", func() bool { return len(again.Claims()) == 0 })
}
