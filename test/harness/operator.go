package harness

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// OperatorNamespace is where `make deploy` puts the operator.
const OperatorNamespace = "kudu-operator-system"

const (
	operatorDeployment = "deployment/kudu-operator"
	operatorLogLines   = 60
)

// OperatorPods returns the operator's pods.
func OperatorPods(t *testing.T) []corev1.Pod {
	t.Helper()
	pods := &corev1.PodList{}
	require.NoError(t, Client(t).List(context.Background(), pods,
		client.InNamespace(OperatorNamespace), client.MatchingLabels{"app.kubernetes.io/name": "kudu-operator"}))
	return pods.Items
}

// KillOperator kills the operator as a crash would, and waits until it runs
// again. It then has to sit out its old lease before it acts.
func KillOperator(t *testing.T) {
	t.Helper()
	pods := OperatorPods(t)
	require.Len(t, pods, 1)
	killed := pods[0]
	killContainers(t, killed)
	Eventually(t, "the operator to start again", func() error {
		if pod := OperatorPods(t)[0]; restarts(pod) == restarts(killed) || pod.Status.ContainerStatuses[0].State.Running == nil {
			return fmt.Errorf("its container is %s", &pod.Status.ContainerStatuses[0].State)
		}
		return nil
	})
}

// StopOperator stops the operator until StartOperator or the end of the test.
func StopOperator(t *testing.T) {
	t.Helper()
	t.Cleanup(func() { StartOperator(t) })
	operatorKubectl(t, "scale", operatorDeployment, "--replicas=0")
	Eventually(t, "the operator to stop", func() error {
		if pods := OperatorPods(t); len(pods) > 0 {
			return fmt.Errorf("pod %s is left", pods[0].Name)
		}
		return nil
	})
}

// StartOperator undoes StopOperator.
func StartOperator(t *testing.T) {
	t.Helper()
	ScaleOperator(t, 1)
}

// ScaleOperator sets the number of the operator's pods, and waits until they run.
func ScaleOperator(t *testing.T, replicas int) {
	t.Helper()
	operatorKubectl(t, "scale", operatorDeployment, fmt.Sprint("--replicas=", replicas))
	operatorKubectl(t, "rollout", "status", operatorDeployment)
}

// RunOperatorOutside replaces the operator's pod, for the rest of the test, with
// a process like that of `make run`.
func RunOperatorOutside(t *testing.T, flags ...string) {
	t.Helper()
	StopOperator(t)
	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), RepoPath("bin/linux/kudu-operator"), flags...)
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = patience
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		if err := cmd.Wait(); t.Failed() {
			t.Logf("the operator outside (%v):\n%s", err, lastLines(strings.Split(output.String(), "\n"), operatorLogLines))
		}
	})
}

func operatorKubectl(t *testing.T, args ...string) {
	t.Helper()
	Run(t, "kubectl", append(args, "--namespace", OperatorNamespace)...)
}

// reportOperatorLog logs what the operator said about a namespace, and why it last crashed.
func reportOperatorLog(t *testing.T, namespace string) {
	for _, pod := range OperatorPods(t) {
		log, err := Try("kubectl", "logs", "--namespace", OperatorNamespace, pod.Name)
		lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return !strings.Contains(line, namespace) })
		t.Logf("the operator's log (error: %v):\n%s", err, lastLines(lines, operatorLogLines))
		if restarts(pod) > 0 {
			report(t, "kubectl", "logs", "--namespace", OperatorNamespace, pod.Name, "--previous", "--tail=30")
		}
	}
}

func lastLines(lines []string, count int) string {
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
