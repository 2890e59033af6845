package backup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/jobs"
)

// result is the driver's termination message.
type result struct {
	Message       string `json:"message"`
	PointInTimeMs int64  `json:"pointInTimeMs"`
}

// recordOf returns the run that a Job was created for, with the number 0 if it does not say.
func recordOf(job *batchv1.Job) (run v1alpha1.SparkRun) {
	if json.Unmarshal([]byte(job.Annotations[annotationRecord]), &run) != nil || run.Job != job.Name {
		return v1alpha1.SparkRun{}
	}
	return run
}

func (t *Task) runOf(job *batchv1.Job) v1alpha1.SparkRun {
	if !metav1.IsControlledBy(job, t.Owner) {
		return v1alpha1.SparkRun{}
	}
	return recordOf(job)
}

// updateRun updates a running run, and says whether any of its attempts has started.
func updateRun(run *v1alpha1.SparkRun, job *batchv1.Job, pods []corev1.Pod, now time.Time) (working bool) {
	if job == nil {
		run.State, run.EndTime, run.Message = v1alpha1.OperationFailed, &metav1.Time{Time: now}, "The Job was deleted before it ended"
		return false
	}
	read := jobs.Read(job, pods, ContainerName)
	said := result{Message: "The Job has no pod. See: kubectl describe job " + job.Name}
	if read.Pod != nil {
		said = resultOf(read.Pod, read.Container)
	}
	if run.State, run.Message = read.Phase, said.Message; !read.Phase.Finished() {
		return job.Status.Failed > 0 || read.Pod != nil && read.Pod.Status.Phase != corev1.PodPending
	}
	run.EndTime = &read.End.LastTransitionTime
	switch {
	case read.TimedOut():
		run.Message = "It took longer than spark.timeout"
	case read.Phase == v1alpha1.OperationFailed:
	case said.PointInTimeMs <= 0 || time.UnixMilli(said.PointInTimeMs).UTC().Year() > 9999:
		run.Message = "The Job has succeeded. Its pod is gone, so the exact point in time is unknown"
	default:
		run.PointInTime = &metav1.Time{Time: time.Unix(said.PointInTimeMs/1000, 0)}
	}
	return true
}

func resultOf(pod *corev1.Pod, spark corev1.ContainerState) (said result) {
	switch ended, waiting := spark.Terminated, spark.Waiting; {
	case ended != nil && json.Unmarshal([]byte(ended.Message), &said) == nil:
		return said
	case ended != nil && ended.Reason == "OOMKilled":
		return result{Message: "Spark ran out of memory. Raise the memory in spark.resources, or lower spark.tasks"}
	case ended != nil:
		return result{Message: strings.TrimSpace(fmt.Sprintf("Pod %s ended with exit code %d. %.500s", pod.Name, ended.ExitCode, ended.Message))}
	case waiting != nil:
		return result{Message: fmt.Sprintf("Pod %s has not started: %s", pod.Name, cmp.Or(waiting.Message, waiting.Reason))}
	case spark.Running != nil:
		return result{Message: "Spark is running. See: kubectl logs " + pod.Name}
	}
	said.Message = fmt.Sprintf("Pod %s has not started", pod.Name)
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Message != "" {
			said.Message += ": " + condition.Message
		}
	}
	return said
}
