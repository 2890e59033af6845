//go:build e2e && full

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

const (
	opPending, opRunning               = v1alpha1.OperationPending, v1alpha1.OperationRunning
	opSucceeded, opFailed, opCancelled = v1alpha1.OperationSucceeded, v1alpha1.OperationFailed, v1alpha1.OperationCancelled
)

func replaceSpec(uuid string) string {
	return fmt.Sprintf(`{type: Replace, replace: {uuid: %q}}`, uuid)
}

// podsMade counts, by name, the pods that the scheduler has ever placed.
func podsMade(c interface{ Kubectl(...string) string }) map[string]int {
	counts := map[string]int{}
	for name := range strings.FieldsSeq(c.Kubectl("get", "events", "--field-selector=reason=Scheduled", "--output=jsonpath={.items[*].involvedObject.name}")) {
		counts[name]++
	}
	return counts
}

func TestOperationsRebalanceRestartAndReplaceUnderWrites(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1), harness.Spec(`rebalance: {enabled: false}`))
	writer := c.StartWriter()

	c.Scale(4)
	c.Ask("even", `type: Rebalance`)
	c.WaitForOperation("even", opSucceeded, "are even")
	requireEvenOver(t, c, 4)

	made := podsMade(c)
	c.Ask("a-one", `{type: Restart, restart: {server: demo-tserver-1}}`)
	c.Ask("b-never", `{type: Restart, cancel: true}`)
	c.Ask("c-check", `type: Check`)
	restart := c.WaitForOperation("a-one", opSucceeded, "Restarted demo-tserver-1")
	c.WaitForOperation("b-never", opCancelled, "before it started")
	check := c.WaitForOperation("c-check", opSucceeded, "1 tables with 12 tablets, and the replicas' checksums agree")
	require.False(t, check.StartedAt.Before(restart.FinishedAt))
	made["demo-tserver-1"]++
	require.Subset(t, podsMade(c), made)

	c.Ask("master", replaceSpec(uuidOf(t, c, "demo-master-0")))
	c.WaitForOperation("master", opFailed, "no other master")
	old, before := uuidOf(t, c, "demo-tserver-2"), c.Claims()
	c.Ask("disk", replaceSpec(old))
	done := c.WaitForOperation("disk", opSucceeded, "demo-tserver-2 has new disks")
	require.Contains(t, done.Message, uuidOf(t, c, "demo-tserver-2"))
	for name, claim := range c.Claims() {
		require.Equal(t, name == "data-0-demo-tserver-2", claim.UID != before[name].UID, name)
	}

	// GitOps creates again what was deleted.
	runs := c.PodRuns()
	c.Kubectl("delete", "kuduop", "disk")
	c.Ask("disk", replaceSpec(old))
	c.WaitForOperation("disk", opSucceeded, "Nothing was done")
	c.RequireNoRestartSince(runs)
	requireNoMaintenance(t, c)
	c.RequireKsckClean()
	writer.RequireEveryAcknowledgedRow()
}

func TestOperationsRunJobsOnce(t *testing.T) {
	t.Parallel()
	c := harness.CreateCluster(t, small()...)
	c.Ask("early", `type: Check`)
	c.WaitForOperation("early", opPending, "Waiting for the cluster's Create")
	c.WaitForOperation("early", opSucceeded, "no fault in 0 tables")
	writeSomeRows(c, harness.Table{Name: "events", Replicas: 1, Tablets: 2})

	c.Ask("copy", `{type: Job, job: {command: [kudu, table, copy, $(KUDU_MASTERS), events, $(KUDU_MASTERS), --dst_table=copy]}}`)
	c.Ask("fails", `{type: Job, job: {command: [bash, -c, 'echo "$WORD" >/dev/termination-log; exit 3'], env: [{name: WORD, value: no luck}]}}`)
	c.Ask("logs", `{type: Job, job: {command: [bash, -c, 'echo private; exit 4']}}`)
	c.Ask("host", `{type: Job, job: {command: ["true"], volumes: [{name: disk, hostPath: {path: /nonexistent}}]}}`)
	c.Ask("invalid", `{type: Job, job: {command: ["true"], volumeMounts: [{name: none, mountPath: /none}]}}`)
	c.Ask("no-server", `{type: Restart, restart: {server: demo-tserver-7}}`)
	c.Ask("no-table", `{type: Check, check: {tables: ["even*", "$(TABLES) x"], checksums: false}}`)
	copied := c.WaitForOperation("copy", opSucceeded, "")
	count := func(table string) string {
		_, total, _ := strings.Cut(c.CLI("table", "scan", table, "--row_count_only"), "Total count ")
		return strings.Fields(total)[0]
	}
	require.Equal(t, count("events"), count("copy"))
	c.WaitForOperation("fails", opFailed, "Exit code 3 (Error): no luck")
	c.WaitForOperation("logs", opFailed, "Exit code 4 (Error): See kubectl logs job/")
	c.WaitForOperation("host", opFailed, "baseline Pod Security")
	c.WaitForOperation("invalid", opFailed, "volumeMounts")
	c.WaitForOperation("no-server", opFailed, "no server of this cluster")
	c.WaitForOperation("no-table", opFailed, "No table matches $(TABLES) x")

	applyText(t, c, `{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, max: {memory: 2Gi}}]}}`)
	c.Ask("large", `{type: Job, job: {command: ["true"], resources: {requests: {memory: 64Mi}, limits: {memory: 3Gi}}}}`)
	c.WaitForOperation("large", opRunning, "Kubernetes refuses to create its pod")
	c.Kubectl("delete", "limitrange", "small")
	c.WaitForOperation("large", opSucceeded, "")

	podsOf := func(job string) string {
		return c.Kubectl("get", "pods", "--selector=job-name="+job, "--output=jsonpath={.items[*].status.phase}")
	}
	for name, end := range map[string]func(job string){
		"cancelled": func(string) { c.Cancel("cancelled"); c.WaitForOperation("cancelled", opCancelled, "has stopped") },
		"job-deleted": func(job string) {
			c.Kubectl("delete", "job", job)
			c.WaitForOperation("job-deleted", opFailed, "not run again")
		},
		"pod-deleted": func(job string) {
			c.Kubectl("delete", "pods", "--selector=job-name="+job)
			c.WaitForOperation("pod-deleted", opFailed, "")
		},
	} {
		c.Ask(name, `{type: Job, job: {command: [bash, -c, 'trap "exit 1" TERM; sleep 300 & wait']}}`)
		job := c.WaitForOperation(name, opRunning, "Running Job").Job
		waitUntil(t, "its pod to run", func() bool { return podsOf(job) == "Running" })
		end(job)
		waitUntil(t, "no pod to be left", func() bool { return podsOf(job) == "" })
	}

	require.Equal(t, "Succeeded", podsOf(copied.Job), "the record and its log stay")
	c.Kubectl("patch", "kuduop", "copy", "--type=merge", `--patch={"spec": {"ttlSecondsAfterFinished": 0}}`)
	c.Kubectl("wait", "--for=delete", "kuduop/copy", "job/"+copied.Job)

	c.Patch(`suspend: demo-tserver-0`)
	c.WaitForStatus("the old pod to be gone", func(status v1alpha1.KuduClusterStatus) bool { return status.Servers[1].State == "Suspended" })
	c.Ask("faulty", `{type: Check, check: {checksums: false}}`)
	c.WaitForOperation("faulty", opFailed, "ksck finds faults")
}

func TestOperationsSurviveTheOperatorAndALostNode(t *testing.T) {
	c := harness.NewCluster(t, harness.Masters(3))
	writer := writeSomeRows(c, harness.Table{Name: "events", Replicas: 3, Tablets: 4})
	c.Ask("restart", `{type: Restart, restart: {role: tserver}}`)
	waitUntil(t, "the first restart", func() bool { return podsMade(c)["demo-tserver-2"] > 1 })
	harness.KillOperator(t)
	c.WaitForOperation("restart", opSucceeded, "Restarted 3 servers")
	require.Equal(t, map[string]int{
		"demo-master-0": 1, "demo-master-1": 1, "demo-master-2": 1, "demo-tserver-0": 2, "demo-tserver-1": 2, "demo-tserver-2": 2,
	}, podsMade(c))

	node, lost := c.Pods()["demo-tserver-0"].Spec.NodeName, map[string]string{}
	for name, pod := range c.Pods() {
		if pod.Spec.NodeName == node {
			lost[name] = uuidOf(t, c, name)
		}
	}
	harness.StopOperator(t)
	harness.DeleteNode(t, node)
	for name := range lost {
		c.KillServer(name)
		c.Kubectl("delete", "pod", name, "--force")
	}
	harness.StartOperator(t)
	for name, uuid := range lost {
		c.WaitForStatus("the dead server's UUID", func(status v1alpha1.KuduClusterStatus) bool {
			return slices.ContainsFunc(status.Servers, func(s v1alpha1.ServerStatus) bool { return s.State == "Down" && s.UUID == uuid })
		})
		c.Ask(name, replaceSpec(uuid))
	}
	for name := range lost {
		c.WaitForOperation(name, opSucceeded, "has new disks")
		require.NotEqual(t, node, c.Pods()[name].Spec.NodeName)
	}
	c.RequireKsckClean()
	writer.RequireEveryAcknowledgedRow()

	t.Log("A Job that ends while no operator runs is not run again.")
	c.Ask("once", `{type: Job, job: {command: [bash, -c, 'until kudu table describe "$KUDU_MASTERS" signal; do sleep 1; done']}}`)
	job := c.WaitForOperation("once", opRunning, "Running Job").Job
	harness.StopOperator(t)
	c.CreateTable(harness.Table{Name: "signal", Replicas: 1, Tablets: 2})
	c.Kubectl("wait", "--for=condition=Complete", "job/"+job, "--timeout=5m")
	harness.StartOperator(t)
	c.WaitForOperation("once", opSucceeded, "")
	require.Len(t, strings.Fields(c.Kubectl("get", "pods", "--selector=job-name", "--output=name")), 1)
}
