//go:build e2e && full

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

// requireChartServes has Kudu's tools confirm that exactly so many tservers are registered, open and in use.
func requireChartServes(t *testing.T, c *harness.Chart, tservers int) {
	t.Helper()
	c.RequireKsckClean()
	require.Equal(t, slices.Repeat([]string{"NONE"}, tservers), strings.Fields(c.CLI("tserver", "list", "--columns=state", "--format=csv")))
	require.Len(t, c.Ksck().ReplicasByPod(), tservers)
}

// softDeleteOneReplicaTable returns a function that recalls the table and requires its rows.
func softDeleteOneReplicaTable(t *testing.T, c *harness.Chart, holder string) (recall func()) {
	t.Helper()
	writer := c.StartWriterOn(harness.Table{Name: "hidden", Replicas: 1, Tablets: 8})
	writer.Stop()
	// The rebalancer gives every server a part of each table.
	c.CLI("cluster", "rebalance")
	var report struct {
		Tables []struct{ ID string } `json:"table_summaries"`
	}
	require.NoError(t, json.Unmarshal([]byte(c.CLI("cluster", "ksck", "--tables=hidden", "--ksck_format=json_compact")), &report))
	c.CLI("table", "delete", "hidden", "--reserve_seconds=3600")
	require.Contains(t, harness.Run(t, "kudu", "remote_replica", "list", c.Host(holder), "--table_name=hidden"), "State: RUNNING")
	return func() {
		c.CLI("table", "recall", report.Tables[0].ID)
		writer.RequireEveryAcknowledgedRow()
	}
}

func TestChartScalesOutRollsBackAndScalesOutAgain(t *testing.T) {
	t.Parallel()
	for name, helm := range map[string]string{"Helm3": harness.Helm3, "Helm4": harness.Helm4} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := harness.NewChart(t, helm, harness.Masters(1))
			require.NoError(t, c.Release("install"))
			requireHelmTestPasses(t, c)
			writer := c.StartWriter()
			runs := c.PodRuns()

			require.NoError(t, c.Release("upgrade", "--set", "tserver.replicas=4"))
			requireChartServes(t, c, 4)
			c.RequireRebalancerMovesNothing()

			recall := softDeleteOneReplicaTable(t, c, "demo-tserver-3")
			_, err := c.Helm("rollback", "1", "--wait")
			require.NoError(t, err)
			requireChartServes(t, c, 3)
			recall()
			require.Contains(t, c.Claims(), "data-0-demo-tserver-3")

			require.NoError(t, c.Release("upgrade", "--set", "tserver.replicas=4"))
			requireChartServes(t, c, 4)
			c.RequireRebalancerMovesNothing()

			require.ErrorContains(t, c.Release("upgrade", "--set", "master.replicas=3"), "need the operator")
			writer.RequireEveryAcknowledgedRow()
			c.RequireNoRestartSince(runs)
		})
	}
}

func TestChartUnderARendererThatRunsHooksOnEverySync(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, harness.Masters(1), harness.TServers(4))
	before, _, err := c.Sync()
	require.NoError(t, err)
	require.Contains(t, before, "no cluster yet")
	writer := c.StartWriter()
	recall := softDeleteOneReplicaTable(t, c, "demo-tserver-3")

	runs, placement := c.PodRuns(), c.Ksck().ReplicasByPod()
	before, after, err := c.Sync("--set", "tserver.storage.size=1024Mi")
	require.NoError(t, err)
	require.Contains(t, before, "No tserver is to be removed")
	require.Contains(t, after, "nothing to move")
	require.Equal(t, placement, c.Ksck().ReplicasByPod())

	for _, change := range []string{"master.replicas=3", "tserver.storage.size=2Gi"} {
		_, _, err = c.Sync("--set", change)
		require.ErrorContains(t, err, "need the operator")
	}
	c.RequireNoRestartSince(runs)

	before, _, err = c.Sync("--set", "tserver.replicas=3,rebalance.enabled=false")
	require.NoError(t, err)
	require.Contains(t, before, "No replica is left on demo-tserver-3")
	requireChartServes(t, c, 3)
	recall()
	writer.RequireEveryAcknowledgedRow()
}

func TestChartRemovesNoPodUntilADrainHasFinished(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, harness.Masters(1), harness.TServers(4))
	require.NoError(t, c.Release("install"))
	writer := c.StartWriterOn(harness.Table{Name: "events", Replicas: 3, Tablets: 8})
	writer.Stop()
	runs := c.PodRuns()
	refusal := func(args ...string) error {
		require.Error(t, c.Release("upgrade", args...))
		_, err := c.FinishHook("prepare")
		return err
	}

	require.ErrorContains(t, refusal("--set", "tserver.replicas=2"), "more replicas than that: events")

	// Kudu's rebalancer refuses to work while a server that stays is in maintenance.
	tservers := c.Ksck().TServers
	i := slices.IndexFunc(tservers, func(s harness.KsckServer) bool { return strings.HasPrefix(s.Address, "demo-tserver-0.") })
	maintain := []string{c.MasterAddresses(), tservers[i].UUID}
	harness.Run(t, "kudu", append([]string{"tserver", "state", "enter_maintenance"}, maintain...)...)
	require.ErrorContains(t, refusal("--set", "tserver.replicas=3"), "are empty: kudu cluster rebalance failed. Illegal state")
	harness.Run(t, "kudu", append([]string{"tserver", "state", "exit_maintenance"}, maintain...)...)
	requireChartServes(t, c, 4)

	// Helm gives up and the Job goes on. The next upgrade replaces it, and takes up its work.
	require.Error(t, c.Release("upgrade", "--set", "tserver.replicas=3", "--timeout=2s"))
	c.RequireNoRestartSince(runs)
	require.NoError(t, c.Release("upgrade", "--set", "tserver.replicas=3"))
	requireChartServes(t, c, 3)
	require.NotContains(t, c.Pods(), "demo-tserver-3")
	writer.RequireEveryAcknowledgedRow()
}

func TestChartRollsBackAScaleOutThatNeverStartedButNotOneThatIsNeeded(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, small()...)
	require.NoError(t, c.Release("install"))
	require.NoError(t, c.Release("upgrade", "--set", "tserver.replicas=3"))
	c.CreateTable(harness.Table{Name: "events", Replicas: 3, Tablets: 2})

	_, err := c.Helm("rollback", "1", "--wait")
	require.ErrorContains(t, err, "more replicas than that: events")
	// Helm leaves that revision pending, which blocks upgrades.
	c.Kubectl("delete", "secret", "--selector", "owner=helm,name=demo,status=pending-rollback")

	c.Kubectl("create", "quota", "claims", "--hard=persistentvolumeclaims=4")
	require.NoError(t, c.Release("upgrade", "--set", "tserver.replicas=4", "--no-hooks", "--wait=false"))
	_, err = c.Helm("rollback", "2", "--wait")
	require.NoError(t, err)
	require.Equal(t, "3", c.Kubectl("get", "statefulset", "demo-tserver", "--output", "jsonpath={.spec.replicas}"))
	requireChartServes(t, c, 3)
}

func TestChartsDefaultReplicationFactorFollowsTheCount(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, small()...)
	require.NoError(t, c.Release("install"))
	runs := c.PodRuns()

	require.NoError(t, c.Release("upgrade", "--set", "tserver.replicas=3"))
	c.CreateTable(harness.Table{Name: "events", Tablets: 2})
	require.Contains(t, c.CLI("table", "describe", "events"), "REPLICAS 3")
	c.RequireNoRestartSince(runs)
}
