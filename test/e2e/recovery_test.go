//go:build e2e && full

package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

// followRunbook runs the commands under a heading of docs/recovery.md, with each old text replaced by the new one after it.
func followRunbook(t *testing.T, c *harness.Cluster, heading string, oldAndNew ...string) string {
	t.Helper()
	page, err := os.ReadFile(harness.RepoPath("docs/recovery.md"))
	require.NoError(t, err)
	_, section, found := strings.Cut(string(page), "\n## "+heading+"\n")
	require.True(t, found, heading)
	_, section, _ = strings.Cut(section, "```sh\n")
	commands, _, _ := strings.Cut(section, "```")
	commands = strings.NewReplacer(oldAndNew...).Replace(commands)
	return harness.Run(t, "bash", "-ec", fmt.Sprintf("kubectl() { command kubectl --namespace %s \"$@\"; }\n%s", c.Namespace, commands))
}

// wipeTogether leaves Kudu no time to heal in between.
func wipeTogether(c *harness.Cluster, pods ...string) {
	c.Patch(`hibernated: true`)
	c.WaitForCondition(v1alpha1.ConditionReady, "Hibernated")
	for _, pod := range pods {
		c.WipeClaim("data-0-" + pod)
	}
	c.Patch(`hibernated: false`)
}

func requireNoCatalogIsServed(t *testing.T, c *harness.Cluster) {
	t.Helper()
	require.Contains(t, waitStalled(c, "CatalogLost"), "docs/recovery.md")
	_, err := harness.Try("kudu", "table", "list", c.MasterAddresses(), "--timeout_ms=3000")
	require.Error(t, err)
}

// recoverTablets follows the runbook whenever status lists tablets, until so many are unavailable.
func recoverTablets(t *testing.T, c *harness.Cluster, left int) {
	t.Helper()
	c.WaitForStatus("lost tablets", func(status v1alpha1.KuduClusterStatus) bool { return len(status.LostTablets) > 0 })
	waitUntil(t, "the runbook to have done all it can", func() bool {
		followRunbook(t, c, "A tablet has lost its majority")
		tablets := c.Get().Status.Tablets
		return tablets != nil && int(tablets.Unavailable) <= left
	})
}

var events = harness.Table{Name: "events", Replicas: 3, Tablets: 4}

// sharedByTwoTablets returns two pods that two tablets of the table have in common, and the third pod of only one of them.
func sharedByTwoTablets(t *testing.T, tablets []harness.KsckTablet, table string) (shared []string, third string) {
	t.Helper()
	for _, first := range tablets {
		for _, second := range tablets {
			own := slices.DeleteFunc(first.Pods(), func(pod string) bool { return slices.Contains(second.Pods(), pod) })
			if first.Table == table && second.Table == table && len(own) == 1 {
				return slices.DeleteFunc(first.Pods(), func(pod string) bool { return pod == own[0] }), own[0]
			}
		}
	}
	require.FailNow(t, "no two tablets share two tservers")
	return nil, ""
}

func TestRunbookRecoversTabletsThatLostTheirMajorityAndForcesNoOther(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(5))
	writer := writeSomeRows(c, harness.Table{Name: "events", Replicas: 3, Tablets: 30})
	hidden := writeSomeRows(c, harness.Table{Name: "hidden", Replicas: 3, Tablets: 20})
	watcher, before := c.NewMajorityWatcher(), c.Ksck().Tablets
	wiped, down := sharedByTwoTablets(t, before, "hidden")
	c.CLI("table", "delete", "hidden", "--reserve_seconds=3600")
	hasLost := func(tablet harness.KsckTablet) bool {
		return slices.Contains(tablet.Pods(), wiped[0]) && slices.Contains(tablet.Pods(), wiped[1])
	}

	c.Patch(`suspend: ` + down)
	c.WaitForCondition(v1alpha1.ConditionReady, "Suspended")
	wipeTogether(c, wiped...)
	require.ErrorContains(t, watcher.WaitForLoss(t.Context()), "lost its majority")
	require.Contains(t, waitStalled(c, "TabletLost"), "has lost 2 of its 3 replicas")
	waiting := slices.DeleteFunc(slices.Clone(before), func(tablet harness.KsckTablet) bool {
		return !slices.Contains(tablet.Pods(), down) || !slices.Contains(tablet.Pods(), wiped[0]) && !slices.Contains(tablet.Pods(), wiped[1])
	})
	recoverTablets(t, c, len(waiting))
	c.Patch(`suspend: null`)
	recoverTablets(t, c, 0)
	c.WaitReady()

	logs := c.Kubectl("logs", "--selector=app.kubernetes.io/component=tserver", "--tail=-1")
	for _, tablet := range before {
		forced := regexp.MustCompile(`Received UnsafeChangeConfig RPC.*\ntablet_id: "` + tablet.ID).MatchString(logs)
		require.Equal(t, hasLost(tablet), forced, "tablet %s on %v", tablet.ID, tablet.Pods())
	}
	c.CLI("table", "recall", tableID(t, c, "hidden"))
	writer.RequireEveryAcknowledgedRow()
	hidden.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func TestRunbookKeepsTheWritesThatOnlyOneOfTwoSurvivorsHas(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(5))
	writer := c.StartWriterOn(harness.Table{Name: "events", Replicas: 5, Tablets: 2})
	// Members are listed by UUID, so the one that falls behind comes first.
	uuids := listed(t, c, "tserver", "uuid")
	pods := slices.SortedFunc(maps.Keys(uuids), func(a, b string) int { return strings.Compare(uuids[a], uuids[b]) })
	behind, ahead := pods[0], pods[1]
	c.Patch(`suspend: ` + behind)
	c.WaitForStatus("the suspension", func(status v1alpha1.KuduClusterStatus) bool {
		return slices.ContainsFunc(status.Servers, func(s v1alpha1.ServerStatus) bool { return s.State == "Suspended" })
	})
	writer.WaitForMoreRows()
	writer.WaitForMoreRows()
	writer.Stop()

	wipeTogether(c, pods[2:]...)
	waitStalled(c, "TabletLost")
	c.Patch(`suspend: null`)
	lost := c.WaitForStatus("lost tablets", func(status v1alpha1.KuduClusterStatus) bool { return len(status.LostTablets) > 0 }).LostTablets
	require.Equal(t, ahead, lost[0].Server)
	recoverTablets(t, c, 0)
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	c.CLI("cluster", "ksck", "--checksum_scan")
}

func TestThreeOfFiveEmptyMastersStopAndRunbookRecoversThem(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(5))
	id, writer := c.Get().Status.ClusterID, writeSomeRows(c, events)

	wipeTogether(c, "demo-master-1", "demo-master-2", "demo-master-4")
	requireNoCatalogIsServed(t, c)
	followRunbook(t, c, "A majority of the masters has lost its catalog", "survivors=2", "survivors=0,3")
	require.Equal(t, id, c.WaitReady().ClusterID)
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func TestEmptySoleMasterStopsAndRunbookRecoversIt(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1))
	writer := writeSomeRows(c, events)

	// The same pod starts again, so it must have learnt by now that it may not found a cluster.
	c.WipeClaim("data-0-demo-master-0")
	c.KillServer("demo-master-0")
	requireNoCatalogIsServed(t, c)
	followRunbook(t, c, "No master has the catalog")
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func TestRunbooksWorkWithKerberosAndOtherPorts(t *testing.T) {
	t.Parallel()
	realm := harness.NewKerberos(t, "demo-master-0", "demo-master-1", "demo-master-2", "demo-tserver-0", "demo-tserver-1", "demo-tserver-2")
	c := harness.NewCluster(t, realm.Option(), harness.Spec(`{master: {ports: {rpc: 17051}}, tserver: {ports: {rpc: 17050}}}`))
	writer := writeSomeRows(c, events)

	wipeTogether(c, "demo-master-0", "demo-master-1", "demo-tserver-1", "demo-tserver-2")
	requireNoCatalogIsServed(t, c)
	followRunbook(t, c, "A majority of the masters has lost its catalog")
	recoverTablets(t, c, 0)
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()

	wipeTogether(c, "demo-master-0", "demo-master-1", "demo-master-2")
	requireNoCatalogIsServed(t, c)
	followRunbook(t, c, "No master has the catalog")
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
	require.Contains(t, followRunbook(t, c, "Look at a server's disks"), "Total live blocks")
}
