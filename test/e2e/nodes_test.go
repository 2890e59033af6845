//go:build e2e && full

package e2e

import (
	"bufio"
	"io"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/test/harness"
)

func tryEvict(t *testing.T, c *harness.Cluster, name string) error {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: name}}
	return harness.Client(t).SubResource("eviction").Create(t.Context(), pod, &policyv1.Eviction{}, client.DryRunAll)
}

func TestDrainTakesOneServerUntilItHasCaughtUp(t *testing.T) {
	c := harness.NewCluster(t)
	sole := harness.NewCluster(t, small()...)
	writer := c.StartWriter()
	node := c.Pods()["demo-tserver-0"].Spec.NodeName
	c.CLI("tablet", "leader_step_down", c.Ksck().Tablets[0].ID, "--new_leader_uuid="+uuidOf(t, c, "demo-tserver-0"))
	waitUntil(t, "the server to lead a tablet", func() bool { return c.Ksck().LeadersByPod()["demo-tserver-0"] > 0 })
	logs := exec.CommandContext(t.Context(), "kubectl", "logs", "--follow", "--namespace", c.Namespace, "demo-tserver-0")
	stream, err := logs.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, logs.Start())
	log := bufio.NewReader(stream)
	_, err = log.Peek(1)
	require.NoError(t, err)
	lastWords := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(log)
		lastWords <- text
	}()

	require.NoError(t, harness.Drain(t, node, "--timeout=5m", "--pod-selector=app.kubernetes.io/name=kudu"))
	require.Regexp(t, `Instructing follower \w+ to start an election`, string(<-lastWords))
	require.NoError(t, logs.Wait())
	require.True(t, apierrors.IsTooManyRequests(tryEvict(t, c, "demo-tserver-1")))
	require.Contains(t, waitStalled(c, "NodeLost"), node+", which is cordoned")

	// With no operator to ask Raft, a pod that passes its probes still holds the budget.
	harness.StopOperator(t)
	harness.RestoreNode(t, node)
	c.Kubectl("wait", "--for=condition=ContainersReady", "--timeout=5m", "pod/demo-tserver-0")
	require.True(t, apierrors.IsTooManyRequests(tryEvict(t, c, "demo-tserver-1")))
	harness.StartOperator(t)
	c.WaitReady()
	harness.Eventually(t, "the budget to allow the next eviction", func() error { return tryEvict(t, c, "demo-tserver-1") })
	writer.RequireEveryAcknowledgedRow()

	for _, pod := range []string{"demo-master-0", "demo-tserver-0"} {
		harness.Eventually(t, "a one-server cluster to allow an eviction", func() error { return tryEvict(t, sole, pod) })
	}
}

func TestDrainDuringOurRestartTakesNoMajority(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1))
	writer := c.StartWriter()
	replaced := watchReplacements(t, c)
	victim := c.Pods()["demo-tserver-0"]

	c.Patch(`tserver: {podAnnotations: {restart: now}}`)
	waitUntil(t, "the first restart", func() bool { return len(replaced()) > 0 })
	harness.Eventually(t, "an eviction to be allowed", func() error {
		eviction := &policyv1.Eviction{DeleteOptions: metav1.NewPreconditionDeleteOptions(string(victim.UID))}
		if err := harness.Client(t).SubResource("eviction").Create(t.Context(), &victim, eviction); apierrors.IsTooManyRequests(err) {
			return err
		}
		return nil
	})
	c.WaitReady()
	require.Len(t, replaced(), 3)
	writer.RequireEveryAcknowledgedRow()
}

func TestEveryNodeIsReplaced(t *testing.T) {
	c := harness.NewCluster(t, harness.Spec(`rebuildOnLostNode: true`))
	writer := c.StartWriter()
	original := c.Claims()

	for i, node := range harness.Nodes {
		old := map[string]string{}
		for name, pod := range c.Pods() {
			if pod.Spec.NodeName == node {
				old[name] = uuidOf(t, c, name)
			}
		}
		require.NotEmpty(t, old)
		if i == 0 {
			// The first node goes without warning, and Kubernetes collects its pods.
			harness.StopOperator(t)
			harness.DeleteNode(t, node)
			for name := range old {
				c.KillServer(name)
				c.Kubectl("delete", "pod", name, "--force")
			}
			harness.StartOperator(t)
		} else {
			harness.Cordon(t, node)
		}
		for name, uuid := range old {
			waitRecovered(t, c, name, uuid)
			require.NotEqual(t, node, c.Pods()[name].Spec.NodeName)
		}
		c.RequireKsckClean()
		harness.RestoreNode(t, node)
	}
	for name, claim := range c.Claims() {
		require.NotEqual(t, original[name].UID, claim.UID, name)
	}
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
}
