//go:build e2e && full

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

// followRunbook runs the commands under a heading of docs/recovery.md.
func followRunbook(t *testing.T, c *harness.Cluster, heading string) string {
	t.Helper()
	page, err := os.ReadFile(harness.RepoPath("docs/recovery.md"))
	require.NoError(t, err)
	_, section, found := strings.Cut(string(page), "\n## "+heading+"\n")
	require.True(t, found, heading)
	_, section, _ = strings.Cut(section, "```sh\n")
	commands, _, _ := strings.Cut(section, "```")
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

func TestRunbookRecoversATabletThatLostItsMajority(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1))
	writer := writeSomeRows(c, events)

	wipeTogether(c, "demo-tserver-1", "demo-tserver-2")
	require.Contains(t, waitStalled(c, "TabletLost"), `table "events" has lost 2 of its 3 replicas`)
	followRunbook(t, c, "A tablet has lost its majority")
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func TestEmptyMajorityOfMastersStopsAndRunbookRecoversIt(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t)
	id, writer := c.Get().Status.ClusterID, writeSomeRows(c, events)

	wipeTogether(c, "demo-master-0", "demo-master-1")
	requireNoCatalogIsServed(t, c)
	followRunbook(t, c, "A majority of the masters has lost its catalog")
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
