//go:build e2e && full

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func requireCapacities(t *testing.T, c *harness.Cluster, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for name, claim := range c.Claims() {
		got[name] = claim.Status.Capacity.Storage().String()
	}
	require.Equal(t, want, got)
}

func TestVolumesGrowWithNoRestartAndNeverShrink(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small(harness.Spec(`{master: {storage: {storageClassName: no-expansion}}, tserver: {storage: {wal: {size: 1Gi}}}}`))...)
	original := c.PodRuns()
	writer := c.StartWriterOn(harness.Table{Name: "single", Tablets: 4})

	c.Patch(`{master: {storage: {size: 2Gi}}, tserver: {storage: {size: 2Gi}}}`)
	require.Contains(t, waitStalled(c, "VolumeCannotGrow"), `"no-expansion"`)
	requireCapacities(t, c, map[string]string{"data-0-demo-master-0": "1Gi", "data-0-demo-tserver-0": "1Gi", "wal-demo-tserver-0": "1Gi"})

	c.Patch(`{master: {storage: {size: 1Gi}}, tserver: {replicas: 2, storage: {wal: {size: 3Gi}}}}`)
	c.WaitReady()
	requireCapacities(t, c, map[string]string{
		"data-0-demo-master-0": "1Gi", "data-0-demo-tserver-0": "2Gi", "wal-demo-tserver-0": "3Gi", "data-0-demo-tserver-1": "2Gi", "wal-demo-tserver-1": "3Gi",
	})

	c.Patch(`tserver: {storage: {size: 1Gi}}`)
	require.Contains(t, waitStalled(c, "VolumeCannotShrink"), "from 2Gi to 1Gi")
	for spec, said := range map[string]string{
		`tserver: {storage: {storageClassName: other}}`: "storageClassName cannot be",
		`tserver: {ports: {rpc: 7000}}`:                 "address",
		`clusterDomain: example.org`:                    "address",
	} {
		require.ErrorContains(t, c.TryPatch(spec), said)
	}
	writer.RequireEveryAcknowledgedRow()
	c.RequireNoRestartSince(original)
}

func TestDeletedClaimOfTheOnlyCopyWaitsForSomewhereToGo(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	writer := c.StartWriterOn(harness.Table{Name: "single", Tablets: 4})
	original, old := c.PodRuns(), uuidOf(t, c, "demo-tserver-0")

	c.Kubectl("delete", "pvc", "data-0-demo-tserver-0", "--wait=false")
	require.Contains(t, waitStalled(c, "OnlyCopy"), `table "single"`)
	c.Patch(`hibernated: true`)
	require.Contains(t, waitStalled(c, "OnlyCopy"), "spec.hibernated")
	c.RequireNoRestartSince(original)

	c.Patch(`{hibernated: false, tserver: {replicas: 2}}`)
	waitRecovered(t, c, "demo-tserver-0", old)
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 2)
}
