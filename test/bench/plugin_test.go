//go:build e2e

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

// TestPlugin times the whole command, with kubectl's own start. The change needs a render, a plan and the servers' flags.
func TestPlugin(t *testing.T) {
	const tabletsPerTable = 30
	harness.PluginPath(t)
	for _, load := range []struct {
		clusterSize
		tables int
	}{{clusterSize{1, 3}, 1}, {clusterSize{3, 9}, 5}} {
		c, tablets := harness.NewCluster(t, append(load.options(), harness.Spec(`flags: {raft_heartbeat_interval_ms: 2000}`))...), load.tables*tabletsPerTable
		for i := range load.tables {
			c.CreateTable(harness.Table{Name: fmt.Sprint("table", i), Replicas: 3, Tablets: tabletsPerTable})
		}
		c.WaitForStatus("the tablets", func(status v1alpha1.KuduClusterStatus) bool {
			return status.Tablets != nil && int(status.Tablets.Healthy) == tablets
		})
		change := filepath.Join(t.TempDir(), "change.yaml")
		require.NoError(t, os.WriteFile(change, fmt.Appendf(nil, "{apiVersion: kuduoperator.io/v1alpha1, kind: KuduCluster, metadata: {name: demo},\n"+
			"spec: {tserver: {replicas: %d, flags: {flush_threshold_mb: 512}}}}", load.tservers+3), 0o600))
		results := alternate(t, contender{operator, func(t *testing.T) figures {
			measured := figures{}
			measured.time("status", func() { require.Contains(t, c.Plugin("status"), fmt.Sprint(tablets, " healthy")) })
			measured.time("diff", func() { require.Regexp(t, `(?s)Sets live.*Moves +\d+ replicas`, c.Plugin("diff", "-f", change)) })
			return measured
		}})
		for _, command := range []string{"status", "diff"} {
			report(t, row{work: fmt.Sprintf("kubectl kudu %s, %v, %d tablets", command, load.clusterSize, tablets), unit: "seconds", ours: results.of(operator, command), goal: atMost(1)})
		}
		removeServers(t, c.Kudu)
	}
}
