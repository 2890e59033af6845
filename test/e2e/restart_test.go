//go:build e2e

package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestUpgradeRestartsEachPodOnceInKudusOrder(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Version("1.17.1"))
	writer := c.StartWriter()
	loadgen := c.StartLoadgen()
	roles := listed(t, c, "master", "role")
	replaced := watchReplacements(t, c)

	c.Patch(`{image: {tag: 1.18.1}, tserver: {podAnnotations: {also: changed}}, flags: {rpc_num_service_threads: 7}}`)
	require.Equal(t, "1.18.1", c.WaitReady().Version)

	order := replaced()
	require.ElementsMatch(t, slices.Collect(maps.Keys(c.Pods())), order)
	require.Equal(t, []string{"demo-tserver-2", "demo-tserver-1", "demo-tserver-0"}, order[:3])
	require.Equal(t, "LEADER", roles[order[5]])
	loadgen.RequireStillWriting()
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
	report := c.Ksck()
	for _, server := range slices.Concat(report.Masters, report.TServers) {
		require.Contains(t, server.Version, "1.18.1", server.Address)
	}
	require.Len(t, report.LeadersByPod(), 3)

	upgraded := c.PodRuns()
	for tag, said := range map[string]string{"1.17.1": "go back from Kudu 1.18", "1.20.0": "Upgrade to 1.19 first", "1.16.0-ubuntu": "1.17 or later"} {
		c.Patch(`image: {tag: ` + tag + `}`)
		require.Contains(t, waitStalled(c, "UnsupportedVersion"), said)
	}
	c.RequireNoRestartSince(upgraded)
}
