//go:build e2e

package e2e

import (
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
