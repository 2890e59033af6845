//go:build e2e

package bench

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/hook"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/test/harness"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

const (
	longestWrite, stalledTime, restartTime = "longest write, seconds", "seconds in writes over 100 ms", "seconds"

	stalledWrite = 100 * time.Millisecond
	// A client finds out about a new leader only when it next writes to that tablet.
	afterRestart = time.Second
)

// sameMemory spells out what the start script would work out, so that bare manifests get the same flags.
var sameMemory = harness.Spec(`flags: {memory_limit_hard_bytes: "805306368", block_cache_capacity_mb: 153}`)

func TestRollingRestart(t *testing.T) {
	const plain, quiesced = "StatefulSet rollout", "Kudu's procedure"
	table := harness.Table{Name: "events", Replicas: 3, Tablets: 24}
	options := []harness.Option{sameMemory, harness.Masters(1), harness.TServers(4)}
	bare := harness.BareManifest(t, options...)
	bare.Apply()
	ours := harness.NewCluster(t, options...)
	bare.Kubectl("rollout", "status", "statefulset")
	for _, k := range []*harness.Kudu{ours.Kudu, bare.Kudu} {
		k.RequireKsckClean()
		k.CreateTable(table)
	}

	underWrites := func(name string, k *harness.Kudu, restart func(*testing.T)) contender {
		return contender{name, func(t *testing.T) figures {
			evenOutLeaders(t, k)
			before, measured := k.PodRuns(), figures{longestWrite: 0, stalledTime: 0}
			writes := k.TimeWrites(t, table.Name, func() {
				start := time.Now()
				restart(t)
				measured[restartTime] = time.Since(start).Seconds()
				k.RequireKsckClean()
				time.Sleep(afterRestart)
			})
			for pod, run := range k.PodRuns() {
				require.Equal(t, pod == k.Name+"-master-0", run == before[pod], "only the tservers restart, and all of them: %s", pod)
			}
			for _, write := range writes {
				measured[longestWrite] = max(measured[longestWrite], write.Took.Seconds())
				if write.Took > stalledWrite {
					t.Logf("the write at %s took %v", write.Began.Format("15:04:05.000"), write.Took)
					measured[stalledTime] += write.Took.Seconds()
				}
			}
			return measured
		}}
	}
	results := alternate(t,
		underWrites(operator, ours.Kudu, func(*testing.T) {
			ours.Patch(restartOfTServers())
			ours.WaitReady()
		}),
		underWrites(plain, bare.Kudu, func(*testing.T) {
			bare.Kubectl("rollout", "restart", "statefulset", bare.Name+"-tserver")
			bare.Kubectl("rollout", "status", "statefulset", bare.Name+"-tserver")
		}),
		underWrites(quiesced, bare.Kudu, func(t *testing.T) { restartByKudusManual(t, bare.Kudu) }))
	const work = "Restart 4 tservers under writes"
	report(t,
		results.versus(plain, longestWrite, work, timesLess(5)), results.versus(quiesced, longestWrite, work, timesLess(5)),
		results.versus(plain, stalledTime, work, timesLess(5)), results.versus(quiesced, stalledTime, work, target{}),
		results.versus(plain, restartTime, work, target{}), results.versus(quiesced, restartTime, work, target{}))
}

func restartOfTServers() string {
	return fmt.Sprintf("tserver: {podAnnotations: {restarted: %q}}", time.Now().Format(time.RFC3339Nano))
}

// restartByKudusManual follows "Orchestrating a rolling restart with no downtime".
func restartByKudusManual(t *testing.T, k *harness.Kudu) {
	masters := k.MasterAddresses()
	tservers := k.Ksck().TServers
	for ordinal := range slices.Backward(tservers) {
		pod := fmt.Sprint(k.Name, "-tserver-", ordinal)
		address := net.JoinHostPort(k.Host(pod), "7050")
		tserver, found := cluster.First(tservers, func(s harness.KsckServer) bool { return s.Address == address })
		require.True(t, found, "ksck does not list %s", address)
		harness.Run(t, "kudu", "tserver", "state", "enter_maintenance", masters, tserver.UUID)
		harness.Eventually(t, pod+" to lead nothing", func() error {
			_, err := harness.Try("kudu", "tserver", "quiesce", "start", address, "--error_if_not_fully_quiesced")
			return err
		})
		k.Kubectl("delete", "pod", pod)
		k.Kubectl("wait", "--for=create", "pod/"+pod)
		k.Kubectl("wait", "--for=condition=Ready", "--timeout=5m", "pod/"+pod)
		k.RequireKsckClean()
		harness.Run(t, "kudu", "tserver", "state", "exit_maintenance", masters, tserver.UUID)
	}
}

// evenOutLeaders gives each contender the same start, whatever the last one left.
func evenOutLeaders(t *testing.T, k *harness.Kudu) {
	client := kudu.NewClient(local.Dial)
	defer client.Close()
	webAddress := func(address string) string {
		host, _, _ := net.SplitHostPort(address)
		return net.JoinHostPort(host, "8050")
	}
	harness.Eventually(t, "even leaders", func() error {
		reading := observe.ReadKudu(t.Context(), client, []string{k.MasterAddresses()}, webAddress, observe.Detail{})
		if reading.Problem != "" {
			return errors.New(reading.Problem)
		}
		if handoffs := plan.Handoffs(reading); len(handoffs) > 0 {
			return errors.Join(errors.New("they were uneven"), hook.HandOffLeaders(t.Context(), client, reading, handoffs, func(cluster.MoverProgress) {}))
		}
		return nil
	})
}
