// Package jobs reads how a Job stands from the Job and its pods. It does no I/O.
package jobs

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Reading is how a Job stands.
type Reading struct {
	// Phase is Running, Succeeded or Failed.
	Phase v1alpha1.OperationPhase
	// End is the condition that ended it, and empty while it runs.
	End batchv1.JobCondition
	// Pod is its latest pod, or nil.
	Pod *corev1.Pod
	// Container is the state of that pod's main container, and empty until the kubelet reports one.
	Container corev1.ContainerState
}

// Read reads a Job whose main container has the given name. It passes over the pods of others.
func Read(job *batchv1.Job, pods []corev1.Pod, container string) Reading {
	read := Reading{Phase: v1alpha1.OperationRunning}
	for _, condition := range job.Status.Conditions {
		switch {
		case condition.Status != corev1.ConditionTrue:
		case condition.Type == batchv1.JobComplete:
			read.Phase, read.End = v1alpha1.OperationSucceeded, condition
		case condition.Type == batchv1.JobFailed:
			read.Phase, read.End = v1alpha1.OperationFailed, condition
		}
	}
	for i := range pods {
		if pod := &pods[i]; metav1.IsControlledBy(pod, job) && (read.Pod == nil || read.Pod.CreationTimestamp.Before(&pod.CreationTimestamp)) {
			read.Pod = pod
		}
	}
	if read.Pod != nil {
		for _, status := range read.Pod.Status.ContainerStatuses {
			if status.Name == container {
				read.Container = status.State
			}
		}
	}
	return read
}

// TimedOut says that the Job ran for longer than its activeDeadlineSeconds.
func (r Reading) TimedOut() bool { return r.End.Reason == batchv1.JobReasonDeadlineExceeded }
