//go:build e2e && full

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

// fillTables creates tables of 100 rows, and returns a function that requires those rows.
func fillTables(t *testing.T, k *harness.Kudu, replicas int, names ...string) (requireRows func()) {
	masters := k.MasterAddresses()
	for _, name := range names {
		k.CreateTable(harness.Table{Name: name, Replicas: replicas, Tablets: 4})
		harness.Run(t, "kudu", "perf", "loadgen", masters, "--table_name="+name, "--num_threads=1", "--num_rows_per_thread=100")
	}
	return func() {
		for _, name := range names {
			require.Contains(t, harness.Run(t, "kudu", "--row_count_only", "--", "table", "scan", masters, name), "Total count 100 ", name)
		}
	}
}

func TestScaleInWhileTablesOfAnyNameComeAndGo(t *testing.T) {
	t.Parallel()
	// The cap holds the drain until it is lifted.
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(2), harness.Spec("rebalance: {maxMovesPerServer: 1, maxBytesPerSecond: 1Mi}"))
	requireOldRows := fillTables(t, c.Kudu, 1, local.OddTableNames...)
	c.CreateTable(harness.Table{Name: "dropped 🗑", Replicas: 1, Tablets: 20})

	c.Scale(1)
	c.WaitForStep("MoveReplicasOff")
	c.CLI("table", "delete", "dropped 🗑")
	requireNewRows := fillTables(t, c.Kudu, 1, "dropped 🗑", "νέος")
	require.Contains(t, c.Ksck().ReplicasByPod(), "demo-tserver-1", "the drain must still be under way")
	c.Patch("rebalance: {maxMovesPerServer: 64, maxBytesPerSecond: 0}")
	c.WaitReady()
	requireEvenOver(t, c, 1)
	requireOldRows()
	requireNewRows()

	c.Ask("check", `{type: Check, check: {tables: ["注文 🦌", "заказы.*", "--flag", "a? \"b\" 'c' $(id) *"]}}`)
	c.WaitForOperation("check", v1alpha1.OperationSucceeded, "no fault in 4 tables with 16 tablets")
}

func TestChartDrainsTablesOfAnyName(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, harness.Masters(1), harness.TServers(3))
	require.NoError(t, c.Release("install"))
	requireRows := fillTables(t, c.Kudu, 1, local.OddTableNames...)

	for _, name := range []string{"三 copies, 🦌", "  ", "three\ncopies\n"} {
		c.CreateTable(harness.Table{Name: name, Replicas: 3, Tablets: 2})
		require.Error(t, c.Release("upgrade", "--set", "tserver.replicas=2"))
		_, err := c.FinishHook("prepare")
		require.ErrorContains(t, err, "more replicas than that")
		c.CLI("table", "delete", name)
	}
	require.NoError(t, c.Release("upgrade", "--set", "tserver.replicas=2"))
	requireChartServes(t, c, 2)
	requireRows()
}
