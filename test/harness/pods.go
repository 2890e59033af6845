package harness

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (k *Kudu) list(into client.ObjectList) {
	k.t.Helper()
	require.NoError(k.t, k.kube.List(k.t.Context(), into, client.InNamespace(k.Namespace),
		client.MatchingLabels{"app.kubernetes.io/name": "kudu", "app.kubernetes.io/instance": k.Name}))
}

// Pods returns the pods of the masters and tservers by name.
func (k *Kudu) Pods() map[string]corev1.Pod {
	k.t.Helper()
	list := &corev1.PodList{}
	k.list(list)
	pods := map[string]corev1.Pod{}
	for _, pod := range list.Items {
		if role := pod.Labels["app.kubernetes.io/component"]; role == "master" || role == "tserver" {
			pods[pod.Name] = pod
		}
	}
	return pods
}

// PodRun differs whenever a pod has been replaced or has restarted a container.
type PodRun struct {
	UID      types.UID
	Restarts int32
}

// PodRuns returns the current run of each pod by name.
func (k *Kudu) PodRuns() map[string]PodRun {
	k.t.Helper()
	runs := map[string]PodRun{}
	for name, pod := range k.Pods() {
		runs[name] = PodRun{UID: pod.UID, Restarts: restarts(pod)}
	}
	return runs
}

// RequireNoRestartSince requires that each of those pods is still in the same run.
func (k *Kudu) RequireNoRestartSince(before map[string]PodRun) {
	k.t.Helper()
	require.NotEmpty(k.t, before)
	require.Subset(k.t, k.PodRuns(), before, "a pod has restarted or is gone")
}

func restarts(pod corev1.Pod) (count int32) {
	for _, container := range pod.Status.ContainerStatuses {
		count += container.RestartCount
	}
	return count
}

// KillServer kills a server as a crash would. Its pod stays, and starts it again.
func (k *Kudu) KillServer(name string) {
	k.t.Helper()
	pod := corev1.Pod{}
	k.Read(name, &pod)
	killContainers(k.t, pod)
}

// FreezeServer leaves a server's connections open and silent until the test ends.
func (k *Kudu) FreezeServer(name string) {
	k.t.Helper()
	pod := corev1.Pod{}
	k.Read(name, &pod)
	signalContainers(k.t, pod, "STOP")
	k.t.Cleanup(func() { signalContainers(k.t, pod, "CONT") })
}

func killContainers(t *testing.T, pod corev1.Pod) { signalContainers(t, pod, "KILL") }

func signalContainers(t *testing.T, pod corev1.Pod, signal string) {
	t.Helper()
	require.NotEmpty(t, pod.Status.ContainerStatuses, "pod %s has not started", pod.Name)
	for _, container := range pod.Status.ContainerStatuses {
		Ctr(t, pod.Spec.NodeName, "tasks", "kill", "--all", "--signal", signal, strings.TrimPrefix(container.ContainerID, "containerd://"))
	}
}

// WaitForEvent waits for an event with the reason in the cluster's namespace, and returns its message.
func (k *Kudu) WaitForEvent(reason string) string {
	k.t.Helper()
	events := &corev1.EventList{}
	Eventually(k.t, "an event", func() error {
		require.NoError(k.t, k.kube.List(k.t.Context(), events, client.InNamespace(k.Namespace), client.MatchingFields{"reason": reason}))
		if len(events.Items) == 0 {
			return fmt.Errorf("none has the reason %s", reason)
		}
		return nil
	})
	return events.Items[len(events.Items)-1].Message
}
