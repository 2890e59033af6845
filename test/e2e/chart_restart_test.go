//go:build e2e && full

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestChartRollsEveryPodUnderWrites(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm4)
	require.NoError(t, c.Release("install"))
	c.RequireKsckClean()
	writer := c.StartWriter()
	before := c.PodRuns()

	require.NoError(t, c.Release("upgrade", "--set", "flags.max_log_size=77"))

	after := c.PodRuns()
	for pod, run := range before {
		require.NotEqual(t, run.UID, after[pod].UID, pod)
	}
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func waitForEmptyMaster(t *testing.T, c *harness.Chart, pod string) (message string) {
	t.Helper()
	c.WipeClaim("data-0-" + pod)
	c.Kubectl("delete", "pod", pod)
	waitUntil(t, pod+" to refuse", func() bool {
		message = c.Kubectl("get", "pod", pod, "--ignore-not-found", "--output", "jsonpath={.status.containerStatuses..terminated.message}")
		return strings.HasPrefix(message, "EmptyMaster:")
	})
	return message
}

func TestChartsWipedSoleMasterFoundsNothing(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, small()...)
	require.NoError(t, c.Release("install"))
	c.StartWriterOn(harness.Table{Name: "events", Tablets: 2}).Stop()

	require.Contains(t, waitForEmptyMaster(t, c, "demo-master-0"), "holds 2 replicas")
	require.NoDirExists(t, c.ClaimFolder("data-0-demo-master-0")+"/wal")
}

func TestChartsWipedMasterJoinsOnceItIsToldTo(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, harness.TServers(1))
	require.NoError(t, c.Release("install"))
	writer := c.StartWriterOn(harness.Table{Name: "events", Tablets: 2})
	writer.Stop()

	require.Contains(t, waitForEmptyMaster(t, c, "demo-master-2"), "has a catalog")
	c.CLI("master", "remove", c.Host("demo-master-2")+":7051")
	require.NoError(t, c.Release("upgrade", "--set", "operator.mayJoin=2"))

	waitUntil(t, "three voters", func() bool {
		members, _ := harness.Try("kudu", "master", "list", c.MasterAddresses(), "--columns=member_type", "--format=csv")
		return members == "VOTER\nVOTER\nVOTER\n"
	})
	c.RequireKsckClean()
	writer.RequireEveryAcknowledgedRow()
}
