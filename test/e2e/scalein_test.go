//go:build e2e && full

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

// slowCopies makes a drain last long enough to be interrupted.
var slowCopies = harness.Spec(`tserver: {flags: {tablet_copy_download_file_inject_latency_ms: 1500, num_tablets_to_copy_simultaneously: 1}}`)

func waitMidDrain(c *harness.Cluster) {
	c.WaitForStatus("a drain that is partly done", func(status v1alpha1.KuduClusterStatus) bool {
		return status.Plan != nil && slices.ContainsFunc(status.Plan.Steps, func(step v1alpha1.Step) bool {
			return step.Name == "MoveReplicasOff" && step.State == v1alpha1.StepRunning && step.Progress != nil && step.Progress.Done > 0
		})
	})
}

func TestScaleInMovesOneReplicaSoftDeletedAndSystemTables(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(5), harness.Spec(`master: {flags: {txn_manager_enabled: true, txn_manager_lazily_initialized: false}}`))
	single := c.StartWriterOn(harness.Table{Name: "single", Replicas: 1, Tablets: 10})
	hidden := writeSomeRows(c, harness.Table{Name: "hidden", Replicas: 1, Tablets: 10})
	c.CLI("table", "delete", "hidden", "--reserve_seconds=3600")
	waitUntil(t, "the transaction table to be created", func() bool { return c.Get().Status.Tablets.Healthy == 21 })

	c.Scale(3)
	require.Equal(t, &v1alpha1.TabletCounts{Healthy: 21}, c.WaitReady().Tablets)

	c.CLI("table", "recall", tableID(t, c, "hidden"))
	hidden.RequireEveryAcknowledgedRow()
	single.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
	require.Contains(t, c.CLI("cluster", "ksck"), "kudu_system.kudu_transactions")
}

func TestScaleInReversedMidwayKeepsEveryRow(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(5), slowCopies)
	original := c.PodRuns()
	writer := c.StartWriter()

	c.Scale(3)
	waitMidDrain(c)
	c.Scale(5)
	c.WaitReady()

	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 5)
	requireNoMaintenance(t, c)
	c.RequireNoRestartSince(original)
}

func TestOperatorKilledMidDrainCarriesOn(t *testing.T) {
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(5), slowCopies)
	writer := c.StartWriter()

	c.Scale(3)
	waitMidDrain(c)
	harness.KillOperator(t)
	c.WaitReady()

	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
	requireNoMaintenance(t, c)
	require.Len(t, c.Claims(), 4)
}

func TestScaleInPastTheRemainingRoomIsRefused(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(2), harness.Spec(`tserver: {storage: {size: 16Mi}}`))
	// Each replica's log takes 1 MiB.
	writer := writeSomeRows(c, harness.Table{Name: "single", Replicas: 1, Tablets: 16})
	original := c.PodRuns()

	c.Scale(1)
	require.Regexp(t, `MiB of replicas must move.*can take [\d.]+ MiB`, waitStalled(c, "NotEnoughRoom"))
	c.RequireNoRestartSince(original)

	c.Patch(`tserver: {storage: {size: 100Mi}}`)
	c.WaitReady()
	require.Len(t, c.Ksck().TServers, 1)
	writer.RequireEveryAcknowledgedRow()
}

func TestWithoutRebalancingScaleInStillDrains(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(4), harness.Spec(`rebalance: {enabled: false}`))
	writer := c.StartWriter()

	c.Scale(5)
	status := c.WaitReady()
	require.NotContains(t, c.Ksck().ReplicasByPod(), "demo-tserver-4")
	require.True(t, meta.IsStatusConditionFalse(status.Conditions, v1alpha1.ConditionBalanced))

	c.Scale(3)
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
}

func TestStatefulSetScaledByHandLosesNothing(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(2))
	writer := writeSomeRows(c, harness.Table{Name: "single", Replicas: 1, Tablets: 6})

	scaleByHand := func(replicas int) {
		c.Patch(`paused: true`)
		c.WaitForCondition(v1alpha1.ConditionReady, "Paused")
		c.Kubectl("scale", "statefulset/demo-tserver", fmt.Sprint("--replicas=", replicas))
		c.Kubectl("wait", "--timeout=5m", fmt.Sprint("--for=jsonpath={.status.replicas}=", replicas), "statefulset/demo-tserver")
		c.Patch(`paused: false`)
	}
	scaleByHand(1)
	c.WaitReady()
	requireEvenOver(t, c, 2)

	scaleByHand(3)
	c.WaitForStep("RetireClaims")
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 2)
	require.Len(t, c.Claims(), 3)
}

func TestDeadTServerIsScaledAwayAndKeepsItsClaim(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(4), harness.Spec(`flags: {follower_unavailable_considered_failed_sec: 15}`))
	writer := c.StartWriter()

	// The start script refuses a disk that belongs to another server.
	spoilDisk(t, c, "data-0-demo-tserver-3")
	c.KillServer("demo-tserver-3")
	waitStalled(c, "StoredFormatMismatch")
	c.Scale(3)
	c.WaitReady()

	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
	require.Contains(t, c.Claims(), "data-0-demo-tserver-3")
}

func spoilDisk(t *testing.T, c *harness.Cluster, claim string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(c.ClaimFolder(claim), "stored-format"), []byte("address=elsewhere"), 0o644))
}

// tableID reads the ID from the servers' logs, since no command prints it.
func tableID(t *testing.T, c *harness.Cluster, table string) string {
	t.Helper()
	match := regexp.MustCompile(table + ` \[id=([0-9a-f]{32})\]`).FindStringSubmatch(c.Kubectl("logs", "demo-tserver-0") + c.Kubectl("logs", "demo-master-0"))
	require.NotNil(t, match)
	return match[1]
}
