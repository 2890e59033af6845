//go:build e2e

package e2e

import (
	"testing"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestChartAloneServesThroughTheLossOfAPod(t *testing.T) {
	t.Parallel()
	kudu := harness.InstallChart(t)
	writer := kudu.StartWriter()

	kudu.Kubectl("delete", "pod", "demo-tserver-1")
	writer.WaitForMoreRows()
	kudu.Kubectl("rollout", "status", "statefulset/demo-tserver")

	writer.RequireEveryAcknowledgedRow()
	kudu.RequireKsckClean()
}
