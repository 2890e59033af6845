package controller

import (
	"cmp"
	"context"
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/release"
)

// A Job is created suspended, then recorded in its operation's status, and only then started. So
// one that is missing has either never run and is created, or is on record and is not created again.

// Only events say why a Job gets no pod, and those are not watched.
const podlessJobPeriod = 5 * time.Second

func operationOfPod(_ context.Context, pod client.Object) []ctrl.Request {
	if name := pod.GetAnnotations()[release.AnnotationOperation]; name != "" {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: name}}}
	}
	return nil
}

func (r operations) createJob(ctx context.Context, operation *v1alpha1.KuduOperation, object *unstructured.Unstructured) error {
	if operation.Spec.Cancel {
		return r.say(ctx, operation, v1alpha1.OperationCancelled, "Cancelled before it started")
	}
	spec, kuduCluster, err := r.Watch.Parse(object)
	if err != nil {
		return err
	}
	job, err := release.OperationJob(r.Watch.Chart, spec, kuduCluster, operation, r.RelatedImages)
	if err != nil {
		return r.say(ctx, operation, v1alpha1.OperationFailed, "It was not started: %v", err)
	}
	if err = r.manager.GetClient().Create(ctx, job); apierrors.IsAlreadyExists(err) {
		job, err = r.readJob(ctx, operation, job.Name)
	}
	switch {
	case apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		return r.say(ctx, operation, v1alpha1.OperationFailed, "It was not started: %v", err)
	case err != nil:
		return errors.Join(err, r.say(ctx, operation, v1alpha1.OperationRunning, "Its Job cannot be created yet: %v", err))
	case job == nil:
		return r.say(ctx, operation, v1alpha1.OperationFailed, "It was not started, because another Job has the name of its own")
	}
	operation.Status.Job, operation.Status.JobUID = job.Name, string(job.UID)
	return r.manager.GetClient().Status().Update(ctx, operation)
}

// readJob returns nil if the operation has no such Job. The cache may not have a new one yet.
func (r operations) readJob(ctx context.Context, operation *v1alpha1.KuduOperation, name string) (*batchv1.Job, error) {
	job := &batchv1.Job{}
	if err := r.manager.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: operation.Namespace, Name: name}, job); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if uid := string(job.UID); !metav1.IsControlledBy(job, operation) || cmp.Or(operation.Status.JobUID, uid) != uid {
		return nil, nil
	}
	return job, nil
}

func (r operations) followJob(ctx context.Context, operation *v1alpha1.KuduOperation) (ctrl.Result, error) {
	job, err := r.readJob(ctx, operation, operation.Status.Job)
	switch {
	case err != nil:
		return ctrl.Result{}, err
	case job == nil && operation.Spec.Cancel:
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationCancelled, "Cancelled, and its pod has stopped. What it had done stays done")
	case job == nil:
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationFailed, "Job %s was deleted, and is not run again", operation.Status.Job)
	}
	run, hasPod, err := (&observe.Kubernetes{Live: r.manager.GetAPIReader()}).OperationJob(ctx, job)
	switch {
	case err != nil:
		return ctrl.Result{}, err
	case run.State == v1alpha1.OperationSucceeded:
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationSucceeded, "%s", cmp.Or(run.Message, "It has ended with success"))
	case run.State == v1alpha1.OperationFailed:
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationFailed, "%s", run.Message)
	case job.DeletionTimestamp != nil:
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationRunning, "Waiting for its pod to stop")
	case operation.Spec.Cancel:
		return ctrl.Result{}, r.manager.GetClient().Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationForeground), client.Preconditions{UID: &job.UID})
	// A person who suspends it later ends its pod, and resuming it would run another.
	case ptr.Deref(job.Spec.Suspend, false) && job.Annotations[annotationStarted] != "":
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationFailed, "Job %s was suspended, and is not run again", job.Name)
	case ptr.Deref(job.Spec.Suspend, false):
		job.Spec.Suspend = new(false)
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, annotationStarted, "true")
		return ctrl.Result{}, r.manager.GetClient().Update(ctx, job)
	}
	result := ctrl.Result{}
	if !hasPod {
		result.RequeueAfter = podlessJobPeriod
	}
	return result, r.say(ctx, operation, v1alpha1.OperationRunning, "%s", cmp.Or(run.Message, "Running Job "+job.Name))
}

const annotationStarted = "kuduoperator.io/started"
