package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

const annotationRun = "kuduoperator.io/run"

func (k *Kubernetes) addRebalancer(ctx context.Context, s *cluster.Snapshot, kuduCluster *v1alpha1.KuduCluster, pods []corev1.Pod) error {
	var jobs batchv1.JobList
	if err := k.list(ctx, kuduCluster, &jobs); err != nil || s.Status.Rebalancer == nil {
		return err
	}
	for _, job := range jobs.Items {
		if metav1.IsControlledBy(&job, kuduCluster) && job.Annotations[annotationRun] == fmt.Sprint(s.Status.Rebalancer.Number) && job.DeletionTimestamp == nil {
			s.Rebalancer = readJob(&job, pods)
		}
	}
	return nil
}

func readJob(job *batchv1.Job, pods []corev1.Pod) *cluster.Job {
	read := &cluster.Job{State: v1alpha1.OperationRunning}
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, job) })
	if len(pods) > 0 {
		latest := slices.MaxFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		read.Message = cmp.Or(readPod(&latest, false).Fault, &cluster.Fault{}).Message
		for _, container := range latest.Status.ContainerStatuses {
			if ended := container.State.Terminated; ended != nil && container.Name == cluster.ContainerName {
				read.Message = strings.TrimRight(ended.Message, ".\n")
			}
		}
	}
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			read.State = v1alpha1.OperationSucceeded
		case condition.Type == batchv1.JobFailed:
			read.State, read.Message = v1alpha1.OperationFailed, cmp.Or(read.Message, condition.Message)
		}
	}
	return read
}
