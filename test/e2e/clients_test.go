//go:build e2e && full

package e2e

import (
	"slices"
	"strings"
	"testing"

	"kuduoperator.io/kudu-operator/test/harness"
)

// leadFrom makes the pod the leader of the table's first tablet, and returns that tablet.
func leadFrom(t *testing.T, c *harness.Cluster, pod, table string) (tablet harness.KsckTablet) {
	t.Helper()
	waitUntil(t, pod+" to lead a tablet", func() bool {
		tablets := c.Ksck().Tablets
		tablet = tablets[slices.IndexFunc(tablets, func(tablet harness.KsckTablet) bool { return tablet.Table == table })]
		if (harness.Ksck{Tablets: []harness.KsckTablet{tablet}}).LeadersByPod()[pod] == 1 {
			return true
		}
		// It fails while an earlier hand-off is under way.
		_, _ = harness.Try("kudu", "tablet", "leader_step_down", c.MasterAddresses(), tablet.ID, "--new_leader_uuid="+uuidOf(t, c, pod))
		return false
	})
	return tablet
}

// The Java client names a connection by the UUID that it expected when it dialled. It then
// ignores that server's "not the leader", until its locations expire.
func TestJavaClientThatDialledALostIdentityKeepsWriting(t *testing.T) {
	t.Parallel()
	const pod = "demo-tserver-1"
	c := harness.NewCluster(t, harness.Masters(1), harness.Spec(`rebalance: {enabled: false}`))
	writer := c.StartWriterOn(harness.Table{Name: "events", Replicas: 3, Tablets: 2})
	defer c.WatchMajority()()
	writeTo := func(leader string) {
		leadFrom(t, c, leader, "events")
		// The first batch may have been sent already.
		writer.WaitForMoreRows()
		writer.WaitForMoreRows()
	}
	old := uuidOf(t, c, pod)
	writeTo(pod)

	resume := writer.Pause()
	wipe(c, pod)
	waitUntil(t, "the new identity to answer", func() bool {
		status, err := harness.Try("kudu", "tserver", "status", c.Host(pod))
		return err == nil && !strings.Contains(status, old)
	})
	resume()
	waitRecovered(t, c, pod, old)

	for _, leader := range []string{"demo-tserver-0", "demo-tserver-2", pod, "demo-tserver-0"} {
		writeTo(leader)
	}
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}
