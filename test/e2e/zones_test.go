//go:build e2e && full

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestTheProductionSampleLosesAZoneAndNoRow(t *testing.T) {
	t.Parallel()
	const fits = "{resources: {requests: {cpu: 10m, memory: 64Mi}, limits: {memory: 1Gi}}, storage: {size: 1Gi}}"
	c := harness.NewCluster(t, harness.Sample(t, "production.yaml"), harness.Spec("{deletionPolicy: Retain, master: "+fits+", tserver: "+fits+"}"))
	writer := c.StartWriter()
	c.WaitForCondition(v1alpha1.ConditionFaultTolerant, "Spread")
	require.Equal(t, "/zone-2", c.Locations()["demo-tserver-b-1"])

	stopped, restore := c.StopZone("node2")
	require.Len(t, stopped, 3, "a master and two tservers")
	for range 20 {
		writer.WaitForMoreRows()
	}
	require.Len(t, c.Pods(), 6)
	c.WaitForStatus("the outage to show", func(status v1alpha1.KuduClusterStatus) bool {
		return status.Tablets != nil && status.Tablets.UnderReplicated == 12
	})
	restore()
	c.WaitForStatus("every server to be back", func(status v1alpha1.KuduClusterStatus) bool {
		return status.ReadyMasters == 3 && status.ReadyTServers == 6
	})
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	c.RequireSpreadOverZones()
}

func TestZonesAreLearntFromNodesAndKeptWhileDataMovesToAnotherClass(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(4), harness.ThreeZones(), harness.Spec("tserver: {zonesFromNodes: false}"))
	rows := writeSomeRows(c, harness.Table{Name: "before", Replicas: 3, Tablets: 8})
	require.Contains(t, c.WaitForCondition(v1alpha1.ConditionFaultTolerant, "NodeHoldsMajority").Message, "Losing node")

	// The master has every location wrong now, and some tablets have two replicas in one zone.
	c.Patch("tserver: {zonesFromNodes: true}")
	c.WaitReady()
	requireLocationsOfNodes := func() {
		pods := c.Pods()
		for name, location := range c.Locations() {
			require.Equal(t, strings.Replace(pods[name].Spec.NodeName, "node", "/zone-", 1), location, name)
		}
		c.RequireSpreadOverZones()
	}
	requireLocationsOfNodes()
	requireEvenOnlyWithinZones(t, c, "holds 8 replicas and")

	master := map[string]harness.PodRun{"demo-master-0": c.PodRuns()["demo-master-0"]}
	writer := c.StartWriter()
	c.Patch("tserver: {replicas: 0, pools: {new: {replicas: 3, storage: {size: 512Mi, dataDisks: 2, storageClassName: no-expansion}}}}")
	c.WaitReady()
	requireLocationsOfNodes()
	require.Len(t, c.Claims(), 1+3*2)
	require.Equal(t, harness.ClassNoExpansion, *c.Claims()["data-1-demo-tserver-new-2"].Spec.StorageClassName)
	writer.RequireEveryAcknowledgedRow()
	rows.RequireEveryAcknowledgedRow()
	c.RequireNoRestartSince(master)
}

func TestARemovedPoolIsDrainedEvenByAClusterThatNeverHadIt(t *testing.T) {
	t.Parallel()
	const pools = `tserver: {replicas: 0, zonesFromNodes: true, pools: {
  first: {replicas: 1, storage: {wal: {size: 1Gi}}, flags: {scanner_ttl_ms: 61000}}, second: {replicas: 1, storage: {dataDisks: 2}}}}`
	c := harness.NewCluster(t, harness.Masters(1), harness.Spec(pools))
	rows := writeSomeRows(c, harness.Table{Name: "single", Replicas: 1, Tablets: 4})
	require.Equal(t, "61000", flagOf(t, c, "demo-tserver-first-0", "scanner_ttl_ms"))

	c.Patch("tserver: {pools: {first: null, third: {replicas: 1, storage: {storageClassName: no-expansion}}}}")
	c.WaitReady()
	require.NotContains(t, c.Claims(), "wal-demo-tserver-first-0")
	require.NotContains(t, c.Kubectl("get", "statefulsets"), "first")

	c.Delete()
	c = harness.NewCluster(t, small(harness.InNamespace(c.Namespace))...)
	require.Equal(t, map[string]int{"demo-tserver-0": 4}, c.Ksck().ReplicasByPod())
	require.Len(t, c.Claims(), 2)
	c.RequireKsckClean()
	rows.RequireEveryAcknowledgedRow()
}

// requireEvenOnlyWithinZones evens out first, since the reason shows only while no election has moved a leader.
func requireEvenOnlyWithinZones(t *testing.T, c *harness.Cluster, said string) {
	t.Helper()
	c.Ask("even-out", `type: Rebalance`)
	c.WaitForOperation("even-out", opSucceeded, "")
	waitUntil(t, "a status that says: "+said, func() bool {
		return slices.ContainsFunc(c.Statuses(), func(status v1alpha1.KuduClusterStatus) bool {
			balanced := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionBalanced)
			return balanced != nil && balanced.Reason == "EvenWithinZones" && strings.Contains(balanced.Message, said)
		})
	})
}

func TestNodesWithNoZoneAndThenTwoZonesOverfillNoLoneServer(t *testing.T) {
	for _, node := range harness.Nodes {
		harness.SetZone(t, node, "")
	}
	// Each replica's log takes 1 MiB, so a server has room for its quarter, and not for one of every tablet.
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(4), harness.Spec(`tserver: {zonesFromNodes: true, storage: {size: 25Mi}}`))
	const tablets = 24
	rows := writeSomeRows(c, harness.Table{Name: "events", Replicas: 3, Tablets: tablets})
	byNode := map[string][]string{}
	for name, location := range c.Locations() {
		require.Equal(t, "/default", location, name)
		node := c.Pods()[name].Spec.NodeName
		byNode[node] = append(byNode[node], name)
	}
	require.Len(t, byNode, 3)

	// The node with two servers and one with no label make zone a.
	nodes := slices.SortedFunc(maps.Keys(byNode), func(a, b string) int { return len(byNode[a]) - len(byNode[b]) })
	lone, zoneless := byNode[nodes[0]][0], byNode[nodes[1]][0]
	harness.SetZone(t, nodes[2], "a")
	harness.SetZone(t, nodes[0], "b")
	require.Contains(t, c.WaitForCondition(v1alpha1.ConditionBalanced, "DisksTooSmall").Message, lone+" would hold")
	c.WaitReady()
	require.Subset(t, c.Locations(), map[string]string{lone: "/b", zoneless: "/a"})
	require.Less(t, c.Ksck().ReplicasByPod()[lone], tablets)

	c.Patch(`tserver: {storage: {size: 100Mi}}`)
	waitUntil(t, "every tablet to be in both zones", func() bool { return c.Ksck().ReplicasByPod()[lone] == tablets })
	requireEvenOnlyWithinZones(t, c, fmt.Sprintf("%s holds %d replicas", lone, tablets))
	rows.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func TestAPoolWithSmallDisksIsNamedGrowsAndHibernates(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	// Each replica's log takes 1 MiB.
	rows := writeSomeRows(c, harness.Table{Name: "single", Replicas: 1, Tablets: 16})

	c.Patch(`tserver: {pools: {tiny: {replicas: 1, storage: {size: 6Mi}}}}`)
	c.WaitReady()
	require.Regexp(t, `demo-tserver-tiny-0 would hold .* Raise spec.tserver.pools.tiny.storage.size`, c.WaitForCondition(v1alpha1.ConditionBalanced, "DisksTooSmall").Message)
	require.LessOrEqual(t, c.Ksck().ReplicasByPod()["demo-tserver-tiny-0"], 5)

	runs := c.PodRuns()
	c.Patch(`tserver: {pools: {tiny: {storage: {size: 100Mi}}}}`)
	c.WaitReady()
	requireCapacities(t, c, map[string]string{"data-0-demo-master-0": "1Gi", "data-0-demo-tserver-0": "1Gi", "data-0-demo-tserver-tiny-0": "100Mi"})
	c.Ask("even-out", `type: Rebalance`)
	c.WaitForOperation("even-out", opSucceeded, "")
	c.RequireNoRestartSince(runs)

	c.Patch(`hibernated: true`)
	c.WaitForCondition(v1alpha1.ConditionReady, "Hibernated")
	require.Empty(t, c.Pods())
	c.Patch(`hibernated: false`)
	c.WaitReady()
	rows.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 2)
}
