//go:build e2e

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

const containerRestarts = "container restarts"

// clusterSize is how many servers a new cluster has.
type clusterSize struct{ masters, tservers int }

func (s clusterSize) String() string { return fmt.Sprintf("%d+%d servers", s.masters, s.tservers) }

func (s clusterSize) options() []harness.Option {
	return []harness.Option{sameMemory, harness.Masters(s.masters), harness.TServers(s.tservers)}
}

func TestStartUp(t *testing.T) {
	const bare = "bare manifests"
	size := clusterSize{3, 4}
	from := func(name string, write func(*testing.T, ...harness.Option) harness.Manifest) contender {
		return contender{name, func(t *testing.T) figures {
			manifest := write(t, size.options()...)
			defer removeServers(t, manifest.Kudu)
			start := time.Now()
			manifest.Apply()
			writeFirstTable(t, manifest.Kudu, size)
			measured := figures{"seconds": time.Since(start).Seconds(), containerRestarts: 0}
			manifest.RequireKsckClean()
			for _, run := range manifest.PodRuns() {
				measured[containerRestarts] += float64(run.Restarts)
			}
			return measured
		}}
	}
	results := alternate(t, from(operator, harness.ClusterManifest), from(bare, harness.BareManifest))
	work := fmt.Sprint("From kubectl apply to a written table, ", size)
	report(t, results.versus(bare, "seconds", work, within(1.25)), results.alone(containerRestarts, work, atMost(0)))
}

// writeFirstTable asks for no name until every server's container has begun, since DNS remembers a miss for 30 s.
func writeFirstTable(t *testing.T, k *harness.Kudu, size clusterSize) {
	harness.Eventually(t, "every server's container", func() error {
		running := 0
		for _, pod := range k.Pods() {
			if statuses := pod.Status.ContainerStatuses; len(statuses) > 0 && statuses[0].State.Running != nil {
				running++
			}
		}
		if running < size.masters+size.tservers {
			return fmt.Errorf("%d run", running)
		}
		return nil
	})
	masters := k.MasterAddresses()
	var output string
	harness.Eventually(t, "a written table", func() (err error) {
		output, err = harness.Try("kudu", "perf", "loadgen", masters, "--table_num_replicas=3", "--table_num_hash_partitions=4",
			"--num_threads=1", "--num_rows_per_thread=100", "--keep_auto_table")
		return err
	})
	require.Regexp(t, `rows total\s*: 100\b`, output)
}

// removeServers waits until the servers have gone, so that they take no time from the next run.
func removeServers(t *testing.T, k *harness.Kudu) {
	if t.Failed() {
		return
	}
	k.Kubectl("delete", "kuduclusters,statefulsets", "--all")
	harness.Eventually(t, "the pods to go", func() error {
		if pods := k.Pods(); len(pods) > 0 {
			return fmt.Errorf("%d are left", len(pods))
		}
		return nil
	})
}
