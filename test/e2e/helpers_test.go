//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

// small is one master and one tserver.
func small(options ...harness.Option) []harness.Option {
	return append([]harness.Option{harness.Masters(1), harness.TServers(1)}, options...)
}

func waitStalled(c *harness.Cluster, reason string) string {
	return c.WaitForCondition(v1alpha1.ConditionStalled, reason).Message
}

// waitRecovered is WaitReady after a fault, which leaves the generation, and for a moment Ready, as they were.
func waitRecovered(t *testing.T, c *harness.Cluster, server, oldUUID string) {
	t.Helper()
	c.WaitForStatus(server+" to have a new identity", func(status v1alpha1.KuduClusterStatus) bool {
		return slices.ContainsFunc(status.Servers, func(s v1alpha1.ServerStatus) bool {
			return s.Name == server && s.State == "Running" && s.UUID != oldUUID
		})
	})
	c.WaitReady()
}

// uuidOf asks ksck.
func uuidOf(t *testing.T, c *harness.Cluster, pod string) string {
	t.Helper()
	report := c.Ksck()
	for _, server := range slices.Concat(report.Masters, report.TServers) {
		if strings.HasPrefix(server.Address, pod+".") && server.Health == "HEALTHY" {
			return server.UUID
		}
	}
	require.FailNow(t, "ksck does not see "+pod)
	return ""
}

// listed returns one column of `kudu master list` or `kudu tserver list` by pod.
func listed(t *testing.T, c *harness.Cluster, role, column string) map[string]string {
	t.Helper()
	var rows []map[string]string
	require.NoError(t, json.Unmarshal([]byte(c.CLI(role, "list", "--format=json", "--columns=rpc-addresses,"+column)), &rows))
	values := map[string]string{}
	for _, row := range rows {
		pod, _, _ := strings.Cut(row["rpc-addresses"], ".")
		values[pod] = row[column]
	}
	return values
}

func requireNoMaintenance(t *testing.T, c *harness.Cluster) {
	t.Helper()
	states := listed(t, c, "tserver", "state")
	require.Len(t, states, int(c.Get().Spec.TServer.Replicas))
	for pod, state := range states {
		require.Equal(t, "NONE", state, pod)
	}
}

// flagOf asks the server itself.
func flagOf(t *testing.T, c *harness.Cluster, pod, name string) string {
	t.Helper()
	role := "tserver"
	if !strings.Contains(pod, "-tserver-") {
		role = "master"
	}
	_, value, found := strings.Cut(harness.Run(t, "kudu", role, "get_flags", c.Host(pod), "--flags="+name, "--format=csv"), name+",")
	require.True(t, found, "%s has no flag %s", pod, name)
	value, _, _ = strings.Cut(value, ",")
	return value
}

// requireEvenOver has Kudu's tools confirm that exactly so many tservers share the replicas evenly.
func requireEvenOver(t *testing.T, c *harness.Cluster, tservers int) {
	t.Helper()
	c.RequireKsckClean()
	report := c.Ksck()
	require.Len(t, report.TServers, tservers)
	replicas := slices.Collect(maps.Values(report.ReplicasByPod()))
	require.Len(t, replicas, tservers)
	require.LessOrEqual(t, slices.Max(replicas)-slices.Min(replicas), 1, "replicas: %v", report.ReplicasByPod())
	c.RequireRebalancerMovesNothing()
}

// watchReplacements returns a function that lists, in order, the pods that have been created since.
func watchReplacements(t *testing.T, c *harness.Cluster) func() []string {
	t.Helper()
	pods := harness.Watch(t.Context(), t, c.Namespace, &corev1.PodList{})
	var mutex sync.Mutex
	var created []string
	go func() {
		for event := range pods.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok && event.Type == watch.Added {
				mutex.Lock()
				created = append(created, pod.Name)
				mutex.Unlock()
			}
		}
	}()
	return func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(created)
	}
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	harness.Eventually(t, what, func() error {
		if !holds() {
			return fmt.Errorf("not yet %s", what)
		}
		return nil
	})
}

// writeSomeRows leaves a table of acknowledged rows, with no writer running.
func writeSomeRows(c *harness.Cluster, table harness.Table) *harness.Writer {
	writer := c.StartWriterOn(table)
	writer.WaitForMoreRows()
	writer.Stop()
	return writer
}
