//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func wipe(c *harness.Cluster, pod string) {
	c.WipeClaim("data-0-" + pod)
	c.Kubectl("delete", "pod", pod, "--grace-period=1")
}

func TestLostDisksAreReplaced(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t)
	writer := c.StartWriter()

	for _, pod := range []string{"demo-tserver-1", "demo-master-0"} {
		old := uuidOf(t, c, pod)
		wipe(c, pod)
		waitRecovered(t, c, pod, old)
		c.RequireKsckClean()
	}
	for _, pod := range []string{"demo-tserver-0", "demo-master-2"} {
		old := uuidOf(t, c, pod)
		c.Kubectl("delete", "pvc", "data-0-"+pod, "--wait=false")
		waitRecovered(t, c, pod, old)
		c.RequireKsckClean()
		require.Nil(t, c.Claims()["data-0-"+pod].DeletionTimestamp)
	}
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
}
