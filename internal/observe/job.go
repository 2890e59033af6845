package observe

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/jobs"
)

const annotationRun = "kuduoperator.io/run"

func (k *Kubernetes) addRebalancer(ctx context.Context, s *cluster.Snapshot, kuduCluster *v1alpha1.KuduCluster, pods []corev1.Pod) error {
	var list batchv1.JobList
	if err := k.list(ctx, kuduCluster, &list); err != nil || s.Status.Rebalancer == nil {
		return err
	}
	for _, job := range list.Items {
		if metav1.IsControlledBy(&job, kuduCluster) && job.Annotations[annotationRun] == fmt.Sprint(s.Status.Rebalancer.Number) && job.DeletionTimestamp == nil {
			s.Rebalancer = summarize(jobs.Read(&job, pods, cluster.ContainerName))
		}
	}
	return nil
}

// summarize gives a Job's last words, or else what is wrong with its pod.
func summarize(read jobs.Reading) *cluster.Job {
	job := &cluster.Job{State: read.Phase}
	if ended := read.Container.Terminated; ended != nil {
		job.Message = strings.TrimRight(ended.Message, ".\n")
	} else if read.Pod != nil {
		job.Message = cmp.Or(readPod(read.Pod, false).Fault, &cluster.Fault{}).Message
	}
	if read.Phase == v1alpha1.OperationFailed {
		job.Message = cmp.Or(job.Message, read.End.Message)
	}
	return job
}

// podRefusal returns the latest event of a Job or StatefulSet if it says that a pod could not be created, and else nil.
func (k *Kubernetes) podRefusal(ctx context.Context, owner client.Object) (*corev1.Event, error) {
	var events corev1.EventList
	err := k.Live.List(ctx, &events, client.InNamespace(owner.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(owner.GetUID())})
	var latest corev1.Event
	for _, event := range events.Items {
		if !event.LastTimestamp.Before(&latest.LastTimestamp) {
			latest = event
		}
	}
	if latest.Reason != "FailedCreate" {
		return nil, err
	}
	return &latest, err
}
