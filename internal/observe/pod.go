package observe

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

func readPod(pod *corev1.Pod, deleting bool) *cluster.Pod {
	read := &cluster.Pod{
		UID:         string(pod.UID),
		Node:        pod.Spec.NodeName,
		IP:          pod.Status.PodIP,
		Created:     pod.CreationTimestamp.Time,
		Since:       pod.CreationTimestamp.Time,
		Deleting:    deleting,
		MasterFiles: pod.Annotations[cluster.PodMasterFiles],
	}
	if pod.DeletionTimestamp != nil {
		read.Overdue = max(0, time.Since(pod.DeletionTimestamp.Time))
	}
	readNote(pod.Annotations[cluster.PodStart], &read.Started)
	readNote(pod.Annotations[cluster.PodLiveFlags], &read.LiveFlags)
	read.QuiescedAt, _ = time.Parse(time.RFC3339, pod.Annotations[cluster.PodQuiesced])
	for _, container := range pod.Status.ContainerStatuses {
		if container.Name == cluster.ContainerName {
			read.Up, read.Restarts = container.Ready, int(container.RestartCount)
			read.Launched = container.ContainerID != ""
			if deleting && container.State.Terminated != nil {
				read.IP = ""
			}
		}
	}
	for _, condition := range pod.Status.Conditions {
		switch {
		case condition.Type == corev1.ContainersReady:
			read.Since = condition.LastTransitionTime.Time
		case condition.Type == corev1.PodReady:
			read.GateUnseen = strings.Contains(condition.Message, cluster.GateCaughtUp)
		case condition.Type == cluster.GateCaughtUp:
			read.GateOpen, read.GateCurrent = condition.Status == corev1.ConditionTrue, condition.Message == cluster.GateMessage(read.Restarts)
		case condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse:
			read.Fault = &cluster.Fault{Reason: condition.Reason, Message: condition.Message}
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if read.Fault == nil && !container.Ready {
			read.Fault = readFault(container)
		}
	}
	return read
}

func readFault(container corev1.ContainerStatus) *cluster.Fault {
	prefix := ""
	if container.Name != cluster.ContainerName {
		prefix = fmt.Sprintf("container %s: ", container.Name)
	}
	state, crashes := container.State, int(container.RestartCount)
	ended := container.LastTerminationState.Terminated
	switch {
	case state.Waiting != nil && !slices.Contains([]string{"", "ContainerCreating", "PodInitializing", "CrashLoopBackOff", "RunContainerError"}, state.Waiting.Reason):
		return &cluster.Fault{Reason: state.Waiting.Reason, Message: prefix + state.Waiting.Message}
	case state.Terminated != nil:
		ended = state.Terminated
		crashes++
	case state.Running == nil:
		crashes++
	// It has started well since, and only fails its readiness probe.
	case container.Started != nil && *container.Started:
		return nil
	}
	if ended == nil || ended.ExitCode == 0 {
		return nil
	}
	return &cluster.Fault{Reason: ended.Reason, Message: prefix + strings.TrimSpace(ended.Message), Crashes: crashes, Retrying: state.Running != nil}
}
