//go:build e2e && full

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestHalfDoneUpgradeIsRevertedAndADowngradeCanBeForced(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.Version("1.17.1"))
	writer := c.StartWriter()
	master := map[string]harness.PodRun{"demo-master-0": c.PodRuns()["demo-master-0"]}

	c.Patch(`image: {tag: 1.18.1}`)
	c.WaitForStatus("both versions", func(status v1alpha1.KuduClusterStatus) bool { return status.Version == "1.17.1,1.18.1" })
	c.Patch(`image: {tag: 1.17.1}`)
	require.Equal(t, "1.17.1", c.WaitReady().Version)
	c.RequireNoRestartSince(master)
	writer.RequireEveryAcknowledgedRow()

	c.Patch(`image: {tag: 1.18.1}`)
	c.WaitReady()
	replaced := watchReplacements(t, c)
	c.Patch(`image: {tag: 1.17.1, allowUnsupportedVersionChange: true}`)
	require.Equal(t, "1.17.1", c.WaitReady().Version)
	require.Equal(t, []string{"demo-master-0", "demo-tserver-2", "demo-tserver-1", "demo-tserver-0"}, replaced())
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func TestVersionIsReadFromTheServersWhenTheTagHasNone(t *testing.T) {
	t.Parallel()
	harness.TagImage(t, "1.17.1", "stable")
	harness.TagImage(t, "1.18.1", "edge")
	c := harness.NewCluster(t, harness.Masters(1), harness.Version("stable"))
	require.Equal(t, "1.17.1", c.Get().Status.Version)
	writer := c.StartWriter()
	replaced := watchReplacements(t, c)

	c.Patch(`image: {tag: edge}`)
	require.Equal(t, "1.18.1", c.WaitReady().Version)
	require.Equal(t, []string{"demo-tserver-2", "demo-tserver-1", "demo-tserver-0", "demo-master-0"}, replaced())

	others := c.PodRuns()
	delete(others, "demo-tserver-2")
	c.Patch(`image: {tag: stable}`)
	require.Contains(t, waitStalled(c, "UnsupportedVersion"), "go back from Kudu 1.18 to 1.17")
	c.Patch(`image: {tag: edge}`)
	require.Equal(t, "1.18.1", c.WaitReady().Version)
	c.RequireNoRestartSince(others)
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

// The two versions at hand are one minor apart, so the newer one goes by a later tag.
func TestSkippedMinorIsRefusedUntilItIsAllowed(t *testing.T) {
	t.Parallel()
	harness.TagImage(t, "1.18.1", "1.19.0-ubuntu")
	c := harness.NewCluster(t, harness.Masters(1), harness.Version("1.17.1"))
	writer := c.StartWriter()
	replaced := watchReplacements(t, c)

	c.Patch(`image: {tag: 1.19.0-ubuntu}`)
	require.Contains(t, waitStalled(c, "UnsupportedVersion"), "Upgrade to 1.18 first")
	require.Empty(t, replaced())
	c.Patch(`image: {allowUnsupportedVersionChange: true}`)
	require.Equal(t, "1.18.1", c.WaitReady().Version)
	require.Equal(t, []string{"demo-tserver-2", "demo-tserver-1", "demo-tserver-0", "demo-master-0"}, replaced())
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}
