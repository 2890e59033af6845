//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestChartAloneIsUsableOnceInstalledAndServesThroughTheLossOfAPod(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3)
	require.NoError(t, c.Release("install"))
	writer := c.StartWriter()

	c.Kubectl("delete", "pod", "demo-tserver-1")
	writer.WaitForMoreRows()
	c.Kubectl("rollout", "status", "statefulset/demo-tserver")

	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
	requireHelmTestPasses(t, c)
}

func requireHelmTestPasses(t *testing.T, c *harness.Chart) {
	t.Helper()
	tables := c.CLI("table", "list")
	log, err := c.Helm("test", "--logs")
	require.NoError(t, err)
	require.Contains(t, log, "100 rows were written and read")
	require.Equal(t, tables, c.CLI("table", "list"))
	c.Kubectl("delete", "pod", "demo-test")
}
