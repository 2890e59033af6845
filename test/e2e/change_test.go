//go:build e2e && full

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestRuntimeFlagChangesLiveAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	const flag, pod = "flush_threshold_secs", "demo-tserver-0"
	c := harness.NewCluster(t, small()...)
	original, standard := c.PodRuns(), flagOf(t, c, pod, flag)

	c.Patch(`tserver: {flags: {flush_threshold_secs: 77}}`)
	c.WaitReady()
	require.Equal(t, "77", flagOf(t, c, pod, flag))
	c.Patch(`tserver: {flags: {flush_threshold_secs: soon}}`)
	require.Contains(t, waitStalled(c, "FlagRefused"), flag)
	c.Patch(`tserver: {flags: null}`)
	c.WaitReady()
	require.Equal(t, standard, flagOf(t, c, pod, flag))
	c.RequireNoRestartSince(original)

	c.Patch(`tserver: {flags: {flush_threshold_secs: 78}}`)
	c.WaitReady()
	c.CreateTable(harness.Table{Name: "single", Tablets: 2})
	c.Patch(`tserver: {podAnnotations: {restart: now}}`)
	c.WaitReady()
	require.NotEqual(t, original[pod], c.PodRuns()[pod])
	require.Equal(t, "78", flagOf(t, c, pod, flag))
	require.Contains(t, c.WaitForEvent("Outage"), `"single"`)
}

// The sandbox's usual clock unlocks the unsafe flags.
func TestUnsafeRuntimeFlagStopsAtOnePodUntilItIsUnlocked(t *testing.T) {
	t.Parallel()
	const flag = "enable_rowset_compaction"
	c := harness.NewCluster(t, harness.Masters(1), harness.Spec(`clock: {source: builtin, servers: ["`+harness.StartTimeServer(t)+`"]}`))
	writer := c.StartWriter()

	c.Patch(`tserver: {flags: {enable_rowset_compaction: false}}`)
	require.Contains(t, waitStalled(c, "FlagRefused"), "unsafe")
	require.Equal(t, "true", flagOf(t, c, "demo-tserver-0", flag))
	c.Patch(`tserver: {flags: {unlock_unsafe_flags: true}}`)
	c.WaitReady()
	require.Equal(t, "false", flagOf(t, c, "demo-tserver-0", flag))

	unlocked := c.PodRuns()
	c.Patch(`tserver: {flags: {enable_rowset_compaction: true}}`)
	c.WaitReady()
	require.Equal(t, "true", flagOf(t, c, "demo-tserver-0", flag))
	c.RequireNoRestartSince(unlocked)
	writer.RequireEveryAcknowledgedRow()
}

func TestChangedSecretRestartsOnlyItsUsers(t *testing.T) {
	t.Parallel()
	c := harness.CreateCluster(t, small(harness.Spec(`tserver: {extraEnv: [{name: TOKEN, valueFrom: {secretKeyRef: {name: token, key: value}}}]}`))...)
	require.Contains(t, waitStalled(c, "MissingReference"), `Secret "token"`)
	c.Kubectl("create", "secret", "generic", "token", "--from-literal=value=one")
	c.WaitReady()
	replaced := watchReplacements(t, c)

	c.Kubectl("patch", "secret/token", "--patch", `{"stringData": {"value": "two"}}`)
	c.WaitForStep("RestartTServers")
	c.WaitReady()
	require.Equal(t, "two", strings.TrimSpace(c.Kubectl("exec", "demo-tserver-0", "--", "bash", "-c", "echo $TOKEN")))
	require.Equal(t, []string{"demo-tserver-0"}, replaced())
}

func TestBadChangeStopsAtOnePodAndIsRepaired(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1))
	writer := c.StartWriter()
	others := c.PodRuns()
	delete(others, "demo-tserver-2")

	for _, change := range []struct{ bad, good, reason, said string }{
		{`flags: {no_such_flag: 1}`, `flags: {no_such_flag: null}`, "FlagRefused", "unknown command line flag 'no_such_flag'"},
		{`image: {tag: missing}`, `image: {tag: 1.18.1}`, "ImageUnavailable", "kudu:missing"},
		{`tserver: {resources: {requests: {cpu: 9000}}}`, `tserver: {resources: {requests: {cpu: 10m}}}`, "Unschedulable", "Insufficient cpu"},
	} {
		c.Patch(change.bad)
		require.Contains(t, waitStalled(c, change.reason), change.said)
		c.Patch(change.good)
		c.WaitReady()
		c.RequireNoRestartSince(others)
	}
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func TestChangesMadeTogetherRunOneAfterAnother(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1))
	writer := c.StartWriter()
	replaced := watchReplacements(t, c)

	c.Patch(`tserver: {replicas: 4, flags: {rpc_num_service_threads: 7}}`)
	c.WaitReady()
	require.ElementsMatch(t, []string{"demo-tserver-0", "demo-tserver-1", "demo-tserver-2", "demo-tserver-3"}, replaced())
	requireEvenOver(t, c, 4)

	c.Patch(`tserver: {flags: {rpc_num_service_threads: 8}}`)
	waitUntil(t, "two pods to restart", func() bool { return len(replaced()) >= 6 })
	c.Scale(3)
	c.WaitReady()
	require.Len(t, replaced(), 8)
	for pod := range c.Ksck().ReplicasByPod() {
		require.Equal(t, "8", flagOf(t, c, pod, "rpc_num_service_threads"))
	}
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
}

func TestSuspendedServerBlocksRestartsUntilTheRuleIsOverridden(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1))
	writer := writeSomeRows(c, harness.Table{Name: "events", Replicas: 3, Tablets: 4})

	require.Contains(t, followRunbook(t, c, "Look at a server's disks"), "Total live blocks")
	c.WaitForCondition(v1alpha1.ConditionReady, "Suspended")

	// Scaling out needs no health.
	c.Scale(4)
	waitUntil(t, "the new tserver to register", func() bool { return len(c.Ksck().TServers) == 4 })
	replaced := watchReplacements(t, c)
	c.Patch(`tserver: {podAnnotations: {restart: now}}`)
	c.WaitForStatus("a blocked restart", func(status v1alpha1.KuduClusterStatus) bool {
		return status.Plan != nil && slices.ContainsFunc(status.Plan.Steps, func(step v1alpha1.Step) bool { return step.Rule == "ReplicasCaughtUp" })
	})
	require.Empty(t, replaced())

	// The new server holds nothing, and the next one would take a majority with it.
	c.Patch(`overrideRule: ReplicasCaughtUp`)
	require.Contains(t, c.WaitForEvent("RuleOverridden"), "demo-tserver-3")
	c.WaitForStatus("a blocked restart", func(status v1alpha1.KuduClusterStatus) bool {
		return status.Plan != nil && slices.ContainsFunc(status.Plan.Steps, func(step v1alpha1.Step) bool { return step.Rule == "TabletsKeepMajority" })
	})
	require.Equal(t, []string{"demo-tserver-3"}, replaced())

	c.Patch(`{suspend: null, overrideRule: null}`)
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 4)
}
