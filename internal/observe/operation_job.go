package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// OperationJob says how a KuduOperation's Job stands, and whether it has a pod. It reads no cache, since an outcome is recorded for good.
func (k *Kubernetes) OperationJob(ctx context.Context, job *batchv1.Job) (run *cluster.Job, hasPod bool, err error) {
	var pods corev1.PodList
	if err := k.Live.List(ctx, &pods, client.InNamespace(job.Namespace), client.MatchingLabels{batchv1.ControllerUidLabel: string(job.UID)}); err != nil {
		return nil, false, err
	}
	run = readJob(job, pods.Items)
	if run.State == v1alpha1.OperationFailed {
		run.Message = whyJobFailed(job, pods.Items, run.Message)
	}
	if len(pods.Items) > 0 || run.State != v1alpha1.OperationRunning {
		return run, len(pods.Items) > 0, nil
	}
	var events corev1.EventList
	err = k.Live.List(ctx, &events, client.InNamespace(job.Namespace), client.MatchingFields{"involvedObject.uid": string(job.UID), "reason": "FailedCreate"})
	if len(events.Items) > 0 {
		run.Message = "Kubernetes refuses to create its pod: " + events.Items[len(events.Items)-1].Message
	}
	return run, false, err
}

func whyJobFailed(job *batchv1.Job, pods []corev1.Pod, lastWords string) string {
	if slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Reason == batchv1.JobReasonDeadlineExceeded }) {
		return "It was stopped, because it ran for longer than activeDeadlineSeconds"
	}
	if len(pods) == 0 {
		return "Its pod was deleted, and is not run again"
	}
	pod := pods[0].Status
	for _, container := range pod.ContainerStatuses {
		if ended := container.State.Terminated; ended != nil && container.Name == cluster.ContainerName {
			return fmt.Sprintf("Exit code %d (%s): %s", ended.ExitCode, ended.Reason, cmp.Or(strings.TrimSpace(ended.Message), pod.Message, "See kubectl logs job/"+job.Name))
		}
	}
	return cmp.Or(pod.Message, lastWords)
}
