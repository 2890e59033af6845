//go:build e2e && full

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestReleaseOfTheChartAloneIsAdoptedWithNoRestart(t *testing.T) {
	t.Parallel()
	theirs := harness.NewChart(t, harness.Helm4, harness.TServers(5))
	require.NoError(t, theirs.Release("install"))
	writer := theirs.StartWriter()
	// This leaves an emptied claim behind.
	require.NoError(t, theirs.Release("upgrade", "--set", "tserver.replicas=4"))
	waitUntil(t, "the fifth tserver to stop", func() bool { return len(theirs.Pods()) == 7 })
	original := theirs.PodRuns()

	c := harness.CreateCluster(t, harness.InNamespace(theirs.Namespace), harness.Spec(`{adopt: true, tserver: {flags: {flush_threshold_secs: 77}}}`))
	said := waitStalled(c, "CannotAdopt")
	require.Contains(t, said, "StatefulSet demo-tserver has spec.replicas 4, not 3")
	require.Contains(t, said, `--flush_threshold_secs unset, not "77"`)
	require.Equal(t, 2, lastRelease(t, c).Version)

	c.Patch(`tserver: {replicas: 4, flags: null}`)
	c.WaitReady()
	c.RequireNoRestartSince(original)
	require.Len(t, c.Claims(), 7)

	c.Scale(3)
	c.WaitReady()
	delete(original, "demo-tserver-3")
	c.RequireNoRestartSince(original)
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
}

func TestKudusOwnRebalancerEvensOutAndTheOperatorDrains(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.Spec(`rebalance: {engine: kudu}`))
	writer := c.StartWriter()

	c.Scale(4)
	run := c.WaitReady().Rebalancer
	require.Equal(t, v1alpha1.OperationSucceeded, run.State)
	require.Regexp(t, `moved [1-9]\d* replicas`, run.Message)
	requireEvenOver(t, c, 4)

	c.Scale(3)
	require.Contains(t, c.WaitReady().Rebalancer.Message, "moved 0 replicas")
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
}

func TestPatchRestartsOnlyWhatItChanges(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	replaced := watchReplacements(t, c)

	c.Patch(`patches: [{target: {kind: StatefulSet}, patch: "spec: {replicas: 0}"}]`)
	require.Contains(t, waitStalled(c, "ReleaseFailed"), "spec.patches[0] changes spec.replicas")
	c.Patch(`patches:
- {target: {kind: StatefulSet, name: demo-tserver}, patch: "spec: {template: {spec: {terminationGracePeriodSeconds: 45}}}"}
- {target: {kind: Service}, patch: "[{op: add, path: /metadata/labels/team, value: analytics}]"}`)
	c.WaitReady()

	require.Equal(t, []string{"demo-tserver-0"}, replaced())
	require.EqualValues(t, 45, *c.Pods()["demo-tserver-0"].Spec.TerminationGracePeriodSeconds)
	require.Contains(t, c.Kubectl("get", "services", "--selector=team=analytics"), "demo-master-ui")
}
