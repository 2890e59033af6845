//go:build e2e && full

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestCommonFailuresAreNamedWithTheirCure(t *testing.T) {
	t.Parallel()
	for reason, failure := range map[string]struct{ spec, cure string }{
		// No error is small enough for this limit, whether or not the machine runs NTP.
		"ClockUnsynchronized": {`{clock: {source: system}, flags: {max_clock_sync_error_usec: 1}}`, "spec.clock.source"},
		"NoHolePunching":      {`tserver: {storage: {storageClassName: no-hole-punching}}`, "ext4 or XFS"},
		"OutOfMemory":         {`tserver: {resources: {requests: {memory: 16Mi}, limits: {memory: 16Mi}}}`, "limits.memory"},
		"ClaimUnbound":        {`tserver: {storage: {storageClassName: missing}}`, `StorageClass "missing" does not exist`},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			c := harness.CreateCluster(t, small(harness.Spec(failure.spec))...)
			require.Contains(t, waitStalled(c, reason), failure.cure)
		})
	}
}

func TestFullDiskIsNamedAndCuredByGrowing(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small(harness.Spec(`tserver: {storage: {size: 64Mi, storageClassName: size-enforced}}`))...)
	writer := writeSomeRows(c, harness.Table{Name: "single", Tablets: 2})

	c.FillClaim("data-0-demo-tserver-0", 0)
	require.Contains(t, waitStalled(c, "DiskFull"), "storage.size")
	c.Patch(`tserver: {storage: {size: 256Mi}}`)
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
}

func TestUnreadableDiskAndAnotherClustersCatalogAreNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	id, writer := c.Get().Status.ClusterID, writeSomeRows(c, harness.Table{Name: "events", Tablets: 2})

	wal := filepath.Join(c.ClaimFolder("data-0-demo-tserver-0"), "wal")
	require.NoError(t, os.Chmod(wal, 0))
	c.KillServer("demo-tserver-0")
	require.Contains(t, waitStalled(c, "UnreadableDisk"), "Nothing was changed")
	require.NoError(t, os.Chmod(wal, 0o700))
	c.WaitReady()

	record := func(id string) {
		c.Kubectl("annotate", "pvc", "--all", "--overwrite", "kuduoperator.io/cluster-id="+id)
	}
	runs := c.PodRuns()
	record("another")
	require.Contains(t, waitStalled(c, "WrongClusterID"), id)
	c.Patch(`tserver: {podAnnotations: {restart: now}}`)
	waitStalled(c, "WrongClusterID")
	c.RequireNoRestartSince(runs)
	record(id)
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
}
