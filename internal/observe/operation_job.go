package observe

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/jobs"
)

// OperationJob says how a KuduOperation's Job stands, and whether it has a pod. It reads no cache, since an outcome is recorded for good.
func (k *Kubernetes) OperationJob(ctx context.Context, job *batchv1.Job) (run *cluster.Job, hasPod bool, err error) {
	var pods corev1.PodList
	if err := k.Live.List(ctx, &pods, client.InNamespace(job.Namespace), client.MatchingLabels{batchv1.ControllerUidLabel: string(job.UID)}); err != nil {
		return nil, false, err
	}
	read := jobs.Read(job, pods.Items, cluster.ContainerName)
	if run = summarize(read); run.State == v1alpha1.OperationFailed {
		run.Message = cmp.Or(whyJobFailed(job, read), run.Message)
	} else if !run.State.Finished() && read.Container.Terminated != nil {
		// Its last words are the outcome, which comes with the Job's end.
		run.Message = ""
	}
	if read.Pod != nil || run.State.Finished() {
		return run, read.Pod != nil, nil
	}
	refusal, err := k.podRefusal(ctx, job)
	if refusal != nil {
		run.Message = "Kubernetes refuses to create its pod: " + refusal.Message
	}
	return run, false, err
}

func whyJobFailed(job *batchv1.Job, read jobs.Reading) string {
	switch ended := read.Container.Terminated; {
	case read.TimedOut():
		return "It was stopped, because it ran for longer than activeDeadlineSeconds"
	case read.Pod == nil:
		return "Its pod was deleted, and is not run again"
	case ended != nil:
		return fmt.Sprintf("Exit code %d (%s): %s", ended.ExitCode, ended.Reason, cmp.Or(strings.TrimSpace(ended.Message), read.Pod.Status.Message, "See kubectl logs job/"+job.Name))
	}
	return read.Pod.Status.Message
}
