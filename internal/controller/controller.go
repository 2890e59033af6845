// Package controller watches KuduClusters, and runs a pass for each change.
package controller

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"kuduoperator.io/kudu-operator/internal/hook"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/release"
	"kuduoperator.io/kudu-operator/internal/status"
)

// Options configures the controller.
type Options struct {
	Watch release.Watch
	// Namespace is the operator's own, which each NetworkPolicy lets in. It is empty outside the cluster.
	Namespace string
	DialPods  observe.PodDialer
	// RelatedImages holds the RELATED_IMAGE_ variables.
	RelatedImages map[string]string
}

type reconciler struct {
	Options
	manager  ctrl.Manager
	releaser *release.Releaser
	recorder events.EventRecorder
	// life ends with the controller, and with it every watcher and mover.
	life  context.Context
	queue workqueue.TypedRateLimitingInterface[ctrl.Request]

	mu       sync.Mutex
	clusters map[types.NamespacedName]*tracked
}

// tracked is what is kept of a cluster between passes. All of it can be read again.
type tracked struct {
	uid        types.UID
	life       context.Context
	end        context.CancelFunc
	kubernetes *observe.Kubernetes
	watcher    *observe.Watcher
	hook       *hook.Hook
	release    release.Memory
	detail     observe.Detail
	evening    plan.Evening
	// applied says that this operator has looked at the release.
	applied bool
	// acting is set while tasks run beside the workers, and missed once a pass has been left out for that.
	acting, missed atomic.Bool
	wake           func()
	// generation is the spec's, and generationSeen when it was first seen.
	generation     int64
	generationSeen time.Time
}

// Add adds the controller to a manager.
func Add(ctx context.Context, manager ctrl.Manager, options Options) error {
	releaser, err := release.New(manager, options.Watch)
	if err != nil {
		return err
	}
	r := &reconciler{
		Options:  options,
		manager:  manager,
		releaser: releaser,
		recorder: manager.GetEventRecorder("kudu-operator"),
		clusters: map[types.NamespacedName]*tracked{},
	}
	build := ctrl.NewControllerManagedBy(manager).
		For(r.newObject()).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: *options.Watch.MaxConcurrentReconciles,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](250*time.Millisecond, time.Minute),
		}).
		WatchesRawSource(source.Func(func(life context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			r.life, r.queue = life, queue
			return nil
		})).
		Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(r.everyCluster), builder.WithPredicates(predicate.Funcs{UpdateFunc: cordonChanged}))
	for _, kind := range observe.Watched() {
		if err := manager.GetFieldIndexer().IndexField(ctx, kind, observe.IndexCluster, observe.ClustersOf); err != nil {
			return err
		}
		build.Watches(kind, handler.EnqueueRequestsFromMapFunc(owners))
	}
	if err := r.addOperations(ctx, build); err != nil {
		return err
	}
	return r.completeWithBackups(build)
}

func owners(_ context.Context, object client.Object) []ctrl.Request {
	var requests []ctrl.Request
	for _, name := range observe.ClustersOf(object) {
		requests = append(requests, ctrl.Request{NamespacedName: types.NamespacedName{Namespace: object.GetNamespace(), Name: name}})
	}
	return requests
}

func cordonChanged(change event.UpdateEvent) bool {
	return change.ObjectOld.(*corev1.Node).Spec.Unschedulable != change.ObjectNew.(*corev1.Node).Spec.Unschedulable
}

func (r *reconciler) everyCluster(context.Context, client.Object) []ctrl.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	var requests []ctrl.Request
	for key := range r.clusters {
		requests = append(requests, ctrl.Request{NamespacedName: key})
	}
	return requests
}

// The object is untyped so that the chart gets the spec just as it was written.
func (r *reconciler) newObject() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(r.Watch.GroupVersionKind)
	return object
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object := r.newObject()
	err := r.manager.GetCache().Get(ctx, request.NamespacedName, object)
	if err != nil || !r.Watch.Selects.Matches(labels.Set(object.GetLabels())) {
		r.forget(request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return r.pass(ctx, object, r.track(ctx, request, object.GetUID()))
}

func (r *reconciler) track(ctx context.Context, request ctrl.Request, uid types.UID) *tracked {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.clusters[request.NamespacedName]
	if t != nil && t.uid == uid {
		return t
	} else if t != nil {
		t.end()
	}
	t = &tracked{uid: uid, kubernetes: &observe.Kubernetes{Cache: r.manager.GetCache(), Live: r.manager.GetAPIReader()}}
	t.life, t.end = context.WithCancel(ctrl.LoggerInto(r.life, ctrl.LoggerFrom(ctx)))
	t.wake = func() { r.queue.Add(request) }
	t.watcher = observe.NewWatcher(t.life, r.DialPods, t.wake)
	t.hook = &hook.Hook{Namespace: request.Namespace, Kubernetes: r.manager.GetClient(), Kudu: t.watcher.Client, Writes: t.kubernetes, Acted: t.watcher.Poke, Wake: t.wake}
	r.clusters[request.NamespacedName] = t
	return t
}

func (r *reconciler) forget(key types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.clusters[key]; t != nil {
		t.end()
		delete(r.clusters, key)
		status.Forget(key)
	}
}
