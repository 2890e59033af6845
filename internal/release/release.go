// Package release keeps a cluster's Helm release in line with its values,
// through helm-operator-plugins' reconciler.
package release

import (
	"context"
	"time"

	helmclient "github.com/operator-framework/helm-operator-plugins/pkg/client"
	"github.com/operator-framework/helm-operator-plugins/pkg/reconciler"
	"github.com/operator-framework/helm-operator-plugins/pkg/values"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/postrender"
)

// Every pass of the library decodes every stored revision.
const keptRevisions = 3

// Releaser installs, upgrades, repairs and uninstalls releases.
type Releaser struct {
	library *reconciler.Reconciler
	actions *actionGetter
	chart   *chart.Chart
	period  time.Duration
	// renderer is a digest of the chart and of this program.
	renderer string
}

// New wires the library for one watch.
func New(mgr ctrl.Manager, watch Watch) (*Releaser, error) {
	actions, err := newActionGetter(mgr, valuesCheck(watch.Chart))
	if err != nil {
		return nil, err
	}
	renderer, err := rendererDigest(watch.Chart)
	if err != nil {
		return nil, err
	}
	// The actions check the values.
	unchecked := *watch.Chart
	unchecked.Schema = nil
	library, err := reconciler.New(
		reconciler.WithGroupVersionKind(watch.GroupVersionKind),
		reconciler.WithChart(unchecked),
		reconciler.WithClient(libraryClient{mgr.GetClient()}),
		reconciler.WithActionClientGetter(helmclient.ActionClientGetterFunc(actions.actionsFor)),
		reconciler.WithLog(mgr.GetLogger().WithName("helm")),
		reconciler.WithValueTranslator(values.TranslatorFunc(translate)),
		reconciler.WithValueMapper(values.MapperFunc(func(v chartutil.Values) chartutil.Values { return v })), //nolint:staticcheck // The library panics without one.
		reconciler.WithMaxReleaseHistory(keptRevisions),
		reconciler.WithWaitForDeletionTimeout(time.Second),
	)
	return &Releaser{library: library, actions: actions, chart: watch.Chart, period: watch.ReconcilePeriod.Duration, renderer: renderer}, err
}

// Request is one cluster's wanted release.
type Request struct {
	// Object is the KuduCluster. A change of its finalizers is written back into it.
	Object     *unstructured.Unstructured
	Values     map[string]any
	PostRender postrender.Input
	// Live holds the cached objects with the cluster's labels, of the kinds that the chart renders.
	Live []metav1.Object
}

// Apply makes the release match the request. It does nothing while neither the values
// nor the live objects have changed, and repeats a failure's error until the next retry is due.
func (r *Releaser) Apply(ctx context.Context, request Request, memory *Memory) error {
	inputs, err := postrender.Digest([]any{r.renderer, request.Values, request.PostRender, request.Object.GetUID()})
	if err != nil {
		return err
	}
	run := &libraryRun{Request: request, versions: versions{}}
	for _, object := range request.Live {
		run.versions.note(object)
	}
	if now := (v1alpha1.ReleaseReceipt{Inputs: inputs, Objects: run.versions.digest()}); !memory.answers(now) {
		memory.keep(now, run, r.run(ctx, run), r.period)
	}
	return memory.err
}

// Uninstall removes the release of an object that is being deleted, calls
// cleanUp unless the release is someone else's, and then removes the finalizer.
func (r *Releaser) Uninstall(ctx context.Context, object *unstructured.Unstructured, cleanUp func() error) error {
	return r.run(ctx, &libraryRun{Request: Request{Object: object}, cleanUp: cleanUp})
}

// libraryRun is one call of the library. It reaches our seams through the context.
type libraryRun struct {
	Request
	discovery discovery.ServerResourcesInterface
	rendered  cluster.Rendered
	unserved  []string
	// versions are those of the live objects, with Helm's writes laid over them.
	versions versions
	cleanUp  func() error
	// endRender gives the turn to render away.
	endRender func()
	// cause is an error of ours, which the library would bury in words of its own.
	cause error
}

type runKey struct{}

func runOf(ctx context.Context) *libraryRun {
	return ctx.Value(runKey{}).(*libraryRun)
}

func (r *Releaser) run(ctx context.Context, run *libraryRun) error {
	_, err := r.library.Reconcile(context.WithValue(ctx, runKey{}, run), ctrl.Request{NamespacedName: client.ObjectKeyFromObject(run.Object)})
	if err != nil && run.cause != nil {
		return run.cause
	}
	return err
}

func translate(ctx context.Context, _ *unstructured.Unstructured) (chartutil.Values, error) {
	return runOf(ctx).Values, nil
}
