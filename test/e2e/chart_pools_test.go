//go:build e2e && full

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestTheChartAloneRollsOnePoolAtATimeAndDrainsARemovedOne(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, harness.Masters(1),
		harness.Spec("tserver: {replicas: 0, pools: {a: {replicas: 1, zone: zone-1}, b: {replicas: 1, zone: zone-2}}}"))
	const (
		old  = "--set=tserver.pools.old.replicas=1,tserver.pools.old.zone=zone-3"
		next = "--set=tserver.pools.new.replicas=1,tserver.pools.new.zone=zone-3,tserver.pools.new.storage.storageClassName=no-expansion"
		flag = "--set=tserver.flags.scanner_ttl_ms=61000"
	)
	require.NoError(t, c.Release("install", old))
	require.Equal(t, map[string]string{"demo-tserver-a-0": "/zone-1", "demo-tserver-b-0": "/zone-2", "demo-tserver-old-0": "/zone-3"}, c.Locations())
	writer := c.StartWriter()
	runs := c.PodRuns()

	require.ErrorContains(t, c.Release("upgrade", next), "prepare")
	_, err := c.FinishHook("prepare")
	require.ErrorContains(t, err, "Add the new tservers in one upgrade")

	require.NoError(t, c.Release("upgrade", old, next, flag, "--set=tserver.rollingPool=a"))
	require.NotEqual(t, runs["demo-tserver-a-0"], c.PodRuns()["demo-tserver-a-0"])
	delete(runs, "demo-tserver-a-0")
	c.RequireNoRestartSince(runs)

	require.NoError(t, c.Release("upgrade", next, flag))
	require.Equal(t, map[string]int{"demo-tserver-a-0": 12, "demo-tserver-b-0": 12, "demo-tserver-new-0": 12}, c.Ksck().ReplicasByPod())
	writer.RequireEveryAcknowledgedRow()
	c.RequireSpreadOverZones()
}

func TestAdoptingPoolsRestartsNothing(t *testing.T) {
	t.Parallel()
	pools := small(harness.Spec("tserver: {zonesFromNodes: true, pools: {a: {replicas: 1, zone: zone-2}, b: {replicas: 1}}}"))
	k := harness.InstallChart(t, pools...)
	runs := k.PodRuns()
	c := harness.NewCluster(t, append(pools, harness.InNamespace(k.Namespace), harness.Spec("adopt: true"))...)
	c.RequireNoRestartSince(runs)

	// The operator needs no turns.
	c.Patch("tserver: {podAnnotations: {changed: again}}")
	c.WaitReady()
	for _, pod := range []string{"demo-tserver-0", "demo-tserver-a-0", "demo-tserver-b-0"} {
		require.NotEqual(t, runs[pod], c.PodRuns()[pod], pod)
	}
	c.RequireKsckClean()
}
