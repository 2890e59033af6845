//go:build e2e && full

package e2e

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

// injectLatency sets one of Kudu's flags for tests on every tserver.
func injectLatency(t *testing.T, c *harness.Cluster, flag string, milliseconds int) {
	for pod := range listed(t, c, "tserver", "state") {
		harness.Run(t, "kudu", "tserver", "set_flag", c.Host(pod), flag, fmt.Sprint(milliseconds), "--force")
	}
}

// onDisk returns one of a replica's metadata files, as Kudu's tool shows it.
func onDisk(c *harness.Cluster, pod, kind, tablet string) (string, error) {
	return harness.Try("kudu", "pbc", "dump", filepath.Join(c.ClaimFolder("data-0-"+pod), "wal", kind, tablet))
}

// hasReplaceMark reads the leaders' Raft configs from their disks, since no other tool shows the mark.
func hasReplaceMark(t *testing.T, c *harness.Cluster) bool {
	for _, tablet := range c.Ksck().Tablets {
		for _, replica := range tablet.Replicas {
			if pod, _, _ := strings.Cut(replica.Address, "."); replica.Leader {
				config, err := onDisk(c, pod, "consensus-meta", tablet.ID)
				require.NoError(t, err)
				if strings.Contains(config, "replace: true") {
					return true
				}
			}
		}
	}
	return false
}

func isQuiescing(t *testing.T, c *harness.Cluster, pod string) bool {
	return strings.HasPrefix(harness.Run(t, "kudu", "tserver", "quiesce", "status", c.Host(pod), "--format=csv"), "true,")
}

// tabletOn returns a tablet of the table that the pod holds.
func tabletOn(t *testing.T, c *harness.Cluster, table, pod string) string {
	for _, tablet := range c.Ksck().Tablets {
		if tablet.Table == table && slices.ContainsFunc(tablet.Replicas, func(r harness.KsckReplica) bool { return strings.HasPrefix(r.Address, pod+".") }) {
			return tablet.ID
		}
	}
	require.FailNow(t, pod+" holds no tablet of "+table)
	return ""
}

// leaveScanOpen starts a scan of several batches and reads only its first row. A restart of that server waits for it.
func leaveScanOpen(t *testing.T, c *harness.Cluster, table, pod string) {
	dump := exec.CommandContext(t.Context(), "kudu", "remote_replica", "dump", c.Host(pod), tabletOn(t, c, table, pod))
	rows, err := dump.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, dump.Start())
	t.Cleanup(func() { _ = dump.Wait() })
	_, err = bufio.NewReader(rows).ReadString('\n')
	require.NoError(t, err)
}

// requireNothingLeftBehind looks once the cluster says that it is ready, and does not wait for more.
func requireNothingLeftBehind(t *testing.T, c *harness.Cluster) {
	t.Helper()
	c.WaitReady()
	requireNoMaintenance(t, c)
	require.False(t, hasReplaceMark(t, c), "a replica is still marked for replacement")
	for pod := range listed(t, c, "tserver", "state") {
		require.False(t, isQuiescing(t, c, pod), "%s is still quiesced", pod)
	}
	c.RequireKsckClean()
}

func TestOperationsCancelledMidwayLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	const copyLatency = "tablet_copy_download_file_inject_latency_ms"
	c := harness.NewCluster(t, harness.Masters(1), harness.Spec(`{rebalance: {enabled: false, maxMovesPerServer: 1}, tserver: {flags: {scanner_ttl_ms: 600000}}}`))
	writer := c.StartWriter()
	c.Scale(4)
	c.WaitReady()
	cancelWhileMoving := func(name, spec string, meanwhile func()) {
		injectLatency(t, c, copyLatency, 8000)
		c.Ask(name, spec)
		waitUntil(t, "a move in flight", func() bool { return hasReplaceMark(t, c) })
		meanwhile()
		c.Cancel(name)
		c.WaitForOperation(name, opCancelled, "What it had done stays done")
		injectLatency(t, c, copyLatency, 0)
		requireNothingLeftBehind(t, c)
	}

	t.Log("A Rebalance ends its move in flight, and begins no other.")
	cancelWhileMoving("even", `type: Rebalance`, func() {})
	moved := c.Ksck().ReplicasByPod()["demo-tserver-3"]
	require.True(t, 0 < moved && moved < 9, "%d of 9 replicas have moved", moved)
	c.Patch(`rebalance: {engine: kudu}`)
	cancelWhileMoving("by-kudu", `type: Rebalance`, func() {})
	require.Equal(t, opCancelled, c.Get().Status.Rebalancer.State)
	require.Empty(t, c.Kubectl("get", "jobs", "--output=name"))
	c.Patch(`rebalance: {enabled: true, engine: operator}`)
	c.WaitReady()

	t.Log("A Replace leaves its server the disks, and gives its replicas back.")
	uuid, claims, runs := uuidOf(t, c, "demo-tserver-0"), c.Claims(), c.PodRuns()
	cancelWhileMoving("disk", replaceSpec(uuid), func() {
		require.Equal(t, "MAINTENANCE_MODE", listed(t, c, "tserver", "state")["demo-tserver-0"])
	})
	require.Equal(t, uuid, uuidOf(t, c, "demo-tserver-0"))
	for name, claim := range c.Claims() {
		require.Equal(t, claims[name].UID, claim.UID, name)
		require.Nil(t, claim.DeletionTimestamp, name)
	}
	c.RequireNoRestartSince(runs)
	requireEvenOver(t, c, 4)

	t.Log("A Restart that is cancelled or deleted spares the server that it has already quiesced.")
	c.CreateTable(harness.Table{Name: "wide", Replicas: 3, Tablets: 2})
	c.CLI("perf", "loadgen", "--table_name=wide", "--num_threads=1", "--num_rows_per_thread=3000", "--use_random_non_pk", "--string_len=2000")
	holders := slices.DeleteFunc([]string{"demo-tserver-2", "demo-tserver-1"}, func(pod string) bool {
		return !strings.Contains(harness.Run(t, "kudu", "remote_replica", "list", c.Host(pod)), "Table name: wide")
	})
	held, made := holders[0], podsMade(c)
	leaveScanOpen(t, c, "wide", held)
	c.Ask("all", `type: Restart`)
	waitUntil(t, held+" to be quiesced", func() bool { return isQuiescing(t, c, held) })
	c.Cancel("all")
	c.WaitForOperation("all", opCancelled, "What it had done stays done")
	requireNothingLeftBehind(t, c)
	c.Ask("one", `{type: Restart, restart: {server: `+held+`}}`)
	waitUntil(t, held+" to be quiesced", func() bool { return isQuiescing(t, c, held) })
	c.Kubectl("delete", "kuduop", "one")
	requireNothingLeftBehind(t, c)
	for pod := range made {
		// Tservers restart from the highest ordinal down.
		if strings.HasPrefix(pod, "demo-tserver-") && pod > held {
			made[pod]++
		}
	}
	require.Subset(t, podsMade(c), made)
	writer.RequireEveryAcknowledgedRow()
}
