//go:build e2e && full

package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestTheProductionSampleLosesAZoneAndNoRow(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(harness.RepoPath("config/samples/production.yaml"))
	require.NoError(t, err)
	var sample struct{ Spec json.RawMessage }
	require.NoError(t, yaml.Unmarshal(text, &sample))
	const fits = "{resources: {requests: {cpu: 10m, memory: 64Mi}, limits: {memory: 1Gi}}, storage: {size: 1Gi}}"
	c := harness.NewCluster(t, harness.Spec(string(sample.Spec)), harness.Spec("{deletionPolicy: Retain, master: "+fits+", tserver: "+fits+"}"))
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
