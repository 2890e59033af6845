package controller

import (
	"context"
	"errors"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/backup"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/postrender"
	"kuduoperator.io/kudu-operator/internal/status"
)

// +kubebuilder:rbac:groups=kuduoperator.io,resources=kudubackups;kudurestores,verbs=get;list;watch
// +kubebuilder:rbac:groups=kuduoperator.io,resources=kudubackups/status;kudurestores/status;kudubackups/finalizers;kudurestores/finalizers,verbs=update

// podPeriod is how often a run's pod is looked at, for why it does not start.
const podPeriod = 30 * time.Second

// backups runs KuduBackups and KuduRestores. It has work only now and then, so it reads past the cache.
type backups struct {
	*reconciler
	live client.Reader
	// turn keeps two runs from both finding a location free.
	turn sync.Mutex
}

// completeWithBackups completes the controller of clusters, and adds those of backups and restores.
func (r *reconciler) completeWithBackups(clusters *builder.Builder) error {
	b := &backups{reconciler: r, live: r.manager.GetAPIReader()}
	return errors.Join(
		clusters.Watches(&v1alpha1.KuduBackup{}, handler.EnqueueRequestsFromMapFunc(backedUpCluster)).Complete(r),
		ctrl.NewControllerManagedBy(r.manager).For(&v1alpha1.KuduBackup{}).Owns(&batchv1.Job{}).Complete(reconcile.Func(b.backUp)),
		ctrl.NewControllerManagedBy(r.manager).For(&v1alpha1.KuduRestore{}).Owns(&batchv1.Job{}).Complete(reconcile.Func(b.restore)),
	)
}

func (b *backups) backUp(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object, err := find[v1alpha1.KuduBackup](ctx, b.live, request.Namespace, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	} else if object == nil {
		status.ForgetBackup(request.NamespacedName)
		return ctrl.Result{}, nil
	}
	defer status.ExportBackup(object)
	return b.run(ctx, object, backup.OfBackup(object))
}

func (b *backups) restore(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object, err := find[v1alpha1.KuduRestore](ctx, b.live, request.Namespace, request.Name)
	if object == nil || object.Status.Phase == v1alpha1.OperationSucceeded && object.Status.ObservedGeneration == object.Generation {
		return ctrl.Result{}, err
	}
	var source *v1alpha1.KuduBackup
	if object.Spec.Backup != "" {
		if source, err = find[v1alpha1.KuduBackup](ctx, b.live, request.Namespace, object.Spec.Backup); err != nil {
			return ctrl.Result{}, err
		}
	}
	return b.run(ctx, object, backup.OfRestore(object, source))
}

// find returns nil for an object that does not exist or is being deleted.
func find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, namespace, name string) (P, error) {
	object := P(new(T))
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object); err != nil || object.GetDeletionTimestamp() != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

func (b *backups) run(ctx context.Context, object client.Object, task *backup.Task) (ctrl.Result, error) {
	b.turn.Lock()
	defer b.turn.Unlock()
	world, err := b.world(ctx, task)
	if err != nil || world.Cluster != nil && !b.Watch.Selects.Matches(labels.Set(world.Cluster.Labels)) {
		return ctrl.Result{}, err
	}
	before := object.DeepCopyObject()
	decision := task.Decide(world)
	if decision.Start != nil {
		if err = b.start(ctx, task, decision.Start, world.Cluster); err != nil {
			task.Refuse(err)
		}
	}
	if !equality.Semantic.DeepEqual(before, object) {
		if err := b.manager.GetClient().Status().Update(ctx, object); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return ctrl.Result{}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	if run := decision.Ended; run != nil {
		status.Record(b.recorder, object, []plan.Event{{Warning: run.State == v1alpha1.OperationFailed, Reason: string(run.State), Message: run.Message}})
	}
	for _, job := range decision.Delete {
		// The Job stays until its pod has gone, and with it the hold on the location.
		err = errors.Join(err, client.IgnoreNotFound(b.manager.GetClient().Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationForeground))))
	}
	switch {
	case err != nil:
		return ctrl.Result{}, err
	case task.Status.Phase == v1alpha1.OperationRunning:
		return ctrl.Result{RequeueAfter: podPeriod}, nil
	case !decision.Wake.IsZero():
		return ctrl.Result{RequeueAfter: decision.Wake.Sub(world.Now)}, nil
	}
	return ctrl.Result{}, nil
}

func (b *backups) world(ctx context.Context, task *backup.Task) (backup.World, error) {
	var jobs batchv1.JobList
	var pods corev1.PodList
	var all v1alpha1.KuduBackupList
	namespace := task.Owner.GetNamespace()
	kuduCluster, err := find[v1alpha1.KuduCluster](ctx, b.live, namespace, task.Cluster)
	err = errors.Join(err, b.live.List(ctx, &all, client.InNamespace(namespace)))
	// Pods are read last, so that those of a Job that has ended have ended too.
	for _, list := range []client.ObjectList{&jobs, &pods} {
		err = errors.Join(err, b.live.List(ctx, list, client.InNamespace(namespace), client.HasLabels{backup.LabelAction}))
	}
	return backup.World{Now: time.Now(), Cluster: kuduCluster, Jobs: jobs.Items, Pods: pods.Items, Backups: all.Items}, err
}

func (b *backups) start(ctx context.Context, task *backup.Task, run *v1alpha1.SparkRun, kuduCluster *v1alpha1.KuduCluster) error {
	var masters appsv1.StatefulSet
	if err := b.live.Get(ctx, client.ObjectKey{Namespace: task.Owner.GetNamespace(), Name: task.Cluster + "-master"}, &masters); err != nil {
		return err
	}
	job, err := task.Job(run, kuduCluster.Spec.Jobs, masters.Spec.Template.Spec)
	if err != nil {
		return err
	}
	if err := postrender.CheckJob(job); err != nil {
		return err
	}
	return b.manager.GetClient().Create(ctx, job)
}

// backupsIn returns the cache's own objects. A failure is not worth holding a cluster up for.
func (r *reconciler) backupsIn(ctx context.Context, namespace string) []v1alpha1.KuduBackup {
	var list v1alpha1.KuduBackupList
	if err := r.manager.GetCache().List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the cluster's backups")
	}
	return list.Items
}

func backedUpCluster(_ context.Context, object client.Object) []ctrl.Request {
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: object.(*v1alpha1.KuduBackup).Spec.Cluster}}}
}
