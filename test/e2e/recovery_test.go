//go:build e2e && full

package e2e

import (
	"fmt"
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

var events = harness.Table{Name: "events", Replicas: 3, Tablets: 4}

func TestRunbookRecoversTabletsThatLostTheirMajorityAndForcesNoOther(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(5))
	writer := writeSomeRows(c, harness.Table{Name: "events", Replicas: 3, Tablets: 30})
	hidden := writeSomeRows(c, harness.Table{Name: "hidden", Replicas: 3, Tablets: 20})
	watcher, before := c.NewMajorityWatcher(), c.Ksck().Tablets
	// The first two share a tablet of the table that ksck will not show. The third is only down.
	holders := before[slices.IndexFunc(before, func(tablet harness.KsckTablet) bool { return tablet.Table == "hidden" })].Pods()
	wiped, down := holders[:2], holders[2]
	c.CLI("table", "delete", "hidden", "--reserve_seconds=3600")
	hasLost := func(tablet harness.KsckTablet) bool {
		return slices.Contains(tablet.Pods(), wiped[0]) && slices.Contains(tablet.Pods(), wiped[1])
	}

	c.Patch(`suspend: ` + down)
	c.WaitForCondition(v1alpha1.ConditionReady, "Suspended")
	wipeTogether(c, wiped...)
	c.WaitForStatus("both to be back, empty", func(status v1alpha1.KuduClusterStatus) bool { return status.ReadyTServers == 4 })
	require.ErrorContains(t, watcher.WaitForLoss(t.Context()), "lost its majority")
	followRunbook(t, c, "A tablet has lost its majority")
	c.Patch(`suspend: null`)
	c.WaitForStatus("the last survivor to be listed", func(status v1alpha1.KuduClusterStatus) bool { return len(status.LostTablets) > 0 })
	require.Contains(t, waitStalled(c, "TabletLost"), "has lost 2 of its 3 replicas")
	followRunbook(t, c, "A tablet has lost its majority")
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
	waitStalled(c, "TabletLost")
	followRunbook(t, c, "A tablet has lost its majority")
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
