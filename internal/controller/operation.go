package controller

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/status"
)

// +kubebuilder:rbac:groups=kuduoperator.io,resources=kuduoperations,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=kuduoperator.io,resources=kuduoperations/status;kuduoperations/finalizers,verbs=update

// A cluster's pass starts its KuduOperations, and follows those that are plans. The
// controller here does the rest: Jobs, operations without a cluster, and clean-up.

// addOperations adds that controller, and makes an operation wake its cluster.
func (r *reconciler) addOperations(ctx context.Context, clusters *builder.Builder) error {
	clusterOf := func(object client.Object) []string { return []string{object.(*v1alpha1.KuduOperation).Spec.Cluster} }
	if err := r.manager.GetFieldIndexer().IndexField(ctx, &v1alpha1.KuduOperation{}, observe.IndexCluster, clusterOf); err != nil {
		return err
	}
	clusters.Watches(&v1alpha1.KuduOperation{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: clusterOf(object)[0]}}}
	}))
	return ctrl.NewControllerManagedBy(r.manager).
		For(&v1alpha1.KuduOperation{}).
		Owns(&batchv1.Job{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(operationOfPod)).
		Watches(r.newObject(), handler.EnqueueRequestsFromMapFunc(r.operationsOf), builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Complete(reconcile.AsReconciler(r.manager.GetClient(), operations{r}))
}

func (r *reconciler) operationsOf(ctx context.Context, kuduCluster client.Object) []ctrl.Request {
	var list v1alpha1.KuduOperationList
	if err := r.manager.GetCache().List(ctx, &list, client.InNamespace(kuduCluster.GetNamespace()), client.MatchingFields{observe.IndexCluster: kuduCluster.GetName()}); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list a cluster's operations")
	}
	var requests []ctrl.Request
	for _, operation := range list.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&operation)})
	}
	return requests
}

type operations struct{ *reconciler }

func (r operations) Reconcile(ctx context.Context, operation *v1alpha1.KuduOperation) (ctrl.Result, error) {
	result, err := r.advance(ctx, operation)
	// The object has changed or gone, and that starts another round.
	if apierrors.IsConflict(err) {
		return ctrl.Result{}, nil
	}
	return result, client.IgnoreNotFound(err)
}

func (r operations) advance(ctx context.Context, operation *v1alpha1.KuduOperation) (ctrl.Result, error) {
	kuduCluster := r.newObject()
	err := r.manager.GetCache().Get(ctx, client.ObjectKey{Namespace: operation.Namespace, Name: operation.Spec.Cluster}, kuduCluster)
	running := operation.Status.Phase == v1alpha1.OperationRunning
	switch {
	case client.IgnoreNotFound(err) != nil:
		return ctrl.Result{}, err
	case operation.DeletionTimestamp != nil, err == nil && !r.Watch.Selects.Matches(labels.Set(kuduCluster.GetLabels())):
	case operation.Status.Phase.Finished():
		return r.keepRecord(ctx, operation)
	case running && operation.Status.JobUID != "":
		return r.followJob(ctx, operation)
	case running && operation.Status.ClusterUID != string(kuduCluster.GetUID()):
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationFailed, "KuduCluster %s was deleted", operation.Spec.Cluster)
	case running && operation.Spec.Type.RunsAsJob():
		return ctrl.Result{}, r.createJob(ctx, operation, kuduCluster)
	case err != nil && operation.Spec.Cancel:
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationCancelled, "Cancelled before it started")
	case err != nil:
		return ctrl.Result{}, r.say(ctx, operation, v1alpha1.OperationPending, "Waiting for KuduCluster %s, which does not exist in this namespace", operation.Spec.Cluster)
	}
	return ctrl.Result{}, nil
}

// keepRecord acknowledges edits of a finished operation, and deletes it if that was asked for.
func (r operations) keepRecord(ctx context.Context, operation *v1alpha1.KuduOperation) (ctrl.Result, error) {
	if err := r.say(ctx, operation, operation.Status.Phase, "%s", operation.Status.Message); err != nil || operation.Spec.TTLSecondsAfterFinished == nil {
		return ctrl.Result{}, err
	}
	if left := time.Until(operation.Status.FinishedAt.Add(time.Duration(*operation.Spec.TTLSecondsAfterFinished) * time.Second)); left > 0 {
		return ctrl.Result{RequeueAfter: left}, nil
	}
	return ctrl.Result{}, r.manager.GetClient().Delete(ctx, operation, client.Preconditions{UID: &operation.UID, ResourceVersion: &operation.ResourceVersion})
}

func (r *reconciler) say(ctx context.Context, operation *v1alpha1.KuduOperation, phase v1alpha1.OperationPhase, format string, args ...any) error {
	return r.record(ctx, plan.Verdict{Operation: operation, Phase: phase, Message: fmt.Sprintf(format, args...)})
}

// record writes a verdict into its operation, unless that has changed since it was read.
func (r *reconciler) record(ctx context.Context, verdict plan.Verdict) error {
	operation := verdict.Operation
	next, events := status.OfOperation(verdict)
	if equality.Semantic.DeepEqual(operation.Status, next) {
		return nil
	}
	operation.Status = next
	if err := r.manager.GetClient().Status().Update(ctx, operation); err != nil {
		return err
	}
	status.Record(r.recorder, operation, events)
	return nil
}

// recordVerdicts comes before a pass acts. It returns false if an operation has moved on, perhaps by being
// cancelled, which starts another pass. Any other failure is not worth holding the cluster up for.
func (r *reconciler) recordVerdicts(ctx context.Context, s *cluster.Snapshot, verdicts []plan.Verdict, t *tracked) bool {
	for _, verdict := range verdicts {
		verdict.Operation = verdict.Operation.DeepCopy()
		if verdict.Phase == v1alpha1.OperationRunning && verdict.Operation.Status.Phase != v1alpha1.OperationRunning {
			verdict.Operation.Status.ClusterUID = string(t.uid)
			// Like a new spec, it is carried out by a reading that is newer still.
			t.generationSeen = s.Now
			t.watcher.Poke()
		}
		if err := r.record(ctx, verdict); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return false
		} else if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot write a KuduOperation's status", "operation", verdict.Operation.Name)
		}
		t.kubernetes.Wrote(verdict.Operation)
	}
	return true
}
