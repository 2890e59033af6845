//go:build e2e && full

package e2e

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestOperationsCheckShowsProgressAndFindsAReplicaThatLacksRows(t *testing.T) {
	t.Parallel()
	const odd = "demo-tserver-2"
	c := harness.NewCluster(t, harness.Masters(1), harness.Spec(`tserver: {flags: {flush_threshold_secs: 1, enable_rowset_compaction: false}}`))
	c.CreateTable(harness.Table{Name: "events", Replicas: 3, Tablets: 2})
	upsert(t, c, "events", 0, "first")
	rows, tablet := rowsOf(t, c, "events"), tabletOn(t, c, "events", odd)

	var rowset []string
	harness.Eventually(t, "rows on disk", func() error {
		metadata, err := onDisk(c, odd, "tablet-meta", tablet)
		if rowset = regexp.MustCompile(`rowsets \{\s+id: (\d+)`).FindStringSubmatch(metadata); err == nil && rowset == nil {
			return errors.New("none are flushed")
		}
		return err
	})
	c.Patch(`suspend: ` + odd)
	harness.Eventually(t, "Kudu to stop", func() error {
		_, err := harness.Try("kubectl", "--namespace", c.Namespace, "exec", odd, "--", "test", "-e", "/tmp/dirs.flags")
		return err
	})
	c.Kubectl("exec", odd, "--", "kudu", "local_replica", "tmeta", "delete_rowsets", tablet, rowset[1], "--flagfile=/tmp/dirs.flags")
	c.Patch(`suspend: null`)
	c.WaitReady()
	c.RequireKsckClean()

	failed := c.TryPlugin("check", "demo", "--wait")
	assert.Equal(t, 1, failed.Code)
	assert.Contains(t, failed.Err, "1 tablet(s) had checksum mismatches")
	assert.Contains(t, failed.Err, "Mismatch found in table events tablet "+tablet)

	t.Log("The way out in the manual: Kudu copies a deleted replica again.")
	c.Plugin("cli", "demo", "--", "remote_replica", "delete", c.Host(odd), tablet, "checksum differs")
	waitUntil(t, "the replica to be back", func() bool {
		return strings.Count(harness.Run(t, "kudu", "remote_replica", "list", c.Host(odd)), "TABLET_DATA_READY") == 2
	})
	c.RequireKsckClean()
	require.Equal(t, rows, rowsOf(t, c, "events"))

	// ksck reports every five seconds.
	injectLatency(t, c, "scanner_inject_latency_on_each_batch_ms", 8000)
	check := c.PluginInTerminal("check", "demo", "--wait")
	require.Zero(t, check.End(), check.Shown())
	assert.Regexp(t, `[█░]{16} \d/6 replicas, \S+ read from disk`, check.Shown())
	assert.Contains(t, check.Shown(), "the replicas' checksums agree")
}
