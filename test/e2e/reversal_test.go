//go:build e2e && full

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestReversedEditsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	for _, reverse := range []func(*testing.T, *harness.Cluster){reverseAFlagThatWasRead, reverseAnUpgradeThatBrokeOff, reverseANewPool} {
		reverse(t, c)
	}
}

func reverseAFlagThatWasRead(t *testing.T, c *harness.Cluster) {
	const pod, flag = "demo-tserver-0", "maintenance_manager_num_threads"
	original := flagOf(t, c, pod, flag)
	// Kubernetes evicts no pod that has two budgets.
	c.Kubectl("create", "poddisruptionbudget", "hold", "--selector=app.kubernetes.io/component=tserver", "--min-available=1")
	c.Patch(`tserver: {flags: {` + flag + `: 7}}`)
	c.WaitForStep("RestartTServers")
	c.Patch(`paused: true`)
	c.WaitForStatus("the pause", func(status v1alpha1.KuduClusterStatus) bool { return status.ObservedGeneration == c.Get().Generation })
	// A change of the pod makes the kubelet update its files.
	c.Kubectl("annotate", "pod/"+pod, "files=new")
	waitUntil(t, "the pod to see the edit", func() bool {
		return strings.Contains(c.Kubectl("exec", pod, "--", "cat", "/etc/kudu/tserver.flags"), flag)
	})
	c.KillServer(pod)
	c.Kubectl("wait", "--for=jsonpath={.status.containerStatuses[0].restartCount}=1", "--timeout=5m", "pod/"+pod)
	c.Kubectl("wait", "--for=condition=ContainersReady", "--timeout=5m", "pod/"+pod)
	require.Equal(t, "7", flagOf(t, c, pod, flag))

	c.Kubectl("delete", "poddisruptionbudget", "hold")
	c.Patch(`{paused: false, tserver: {flags: {` + flag + `: null}}}`)
	c.WaitReady()
	require.Equal(t, original, flagOf(t, c, pod, flag))
}

func reverseAnUpgradeThatBrokeOff(t *testing.T, c *harness.Cluster) {
	services := c.Kubectl("get", "services", "--output=name")
	// Each new Service passes the dry run, and only the first is created.
	c.Kubectl("create", "quota", "ports", "--hard=services.nodeports=1")
	c.Kubectl("wait", "--for=jsonpath={.status.used}", "--timeout=2m", "quota/ports")
	c.Patch(`{commonAnnotations: {half: done}, external: {type: NodePort, allowUnauthenticated: true}}`)
	require.Contains(t, waitStalled(c, "ReleaseFailed"), "quota")
	require.Contains(t, c.Kubectl("get", "services", "--output=name"), cluster.OutsideSuffix)
	require.Contains(t, c.Kubectl("get", "configmap/demo-config", "--output=jsonpath={.metadata.annotations}"), "half")

	c.Patch(`{commonAnnotations: null, external: null}`)
	c.WaitReady()
	require.Equal(t, services, c.Kubectl("get", "services", "--output=name"))
	require.NotContains(t, c.Kubectl("get", "configmap/demo-config", "--output=jsonpath={.metadata.annotations}"), "half")
}

func reverseANewPool(t *testing.T, c *harness.Cluster) {
	c.Patch(`tserver: {pools: {brief: {replicas: 0}}}`)
	c.WaitReady()
	var set appsv1.StatefulSet
	c.Read("demo-tserver-brief", &set)
	require.NotEmpty(t, set.Spec.VolumeClaimTemplates[0].Annotations[cluster.NotePool])

	c.Patch(`tserver: {pools: {brief: {replicas: 1, flags: {v: 0}}}}`)
	c.Kubectl("wait", "--for=create", "--timeout=5m", "pvc/data-0-demo-tserver-brief-0")
	c.Edit(func(spec *v1alpha1.KuduClusterSpec) { spec.TServer.Pools = nil })
	c.WaitReady()
	require.Len(t, c.Claims(), 2)
}
