// Package release keeps a cluster's Helm release in line with its values,
// through helm-operator-plugins' reconciler.
package release

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"time"

	helmclient "github.com/operator-framework/helm-operator-plugins/pkg/client"
	"github.com/operator-framework/helm-operator-plugins/pkg/reconciler"
	"github.com/operator-framework/helm-operator-plugins/pkg/values"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/postrender"
)

const (
	// Every pass of the library decodes every stored revision.
	keptRevisions = 3

	firstRetry = 2 * time.Second
	lastRetry  = 5 * time.Minute
)

// Releaser installs, upgrades, repairs and uninstalls releases.
type Releaser struct {
	library *reconciler.Reconciler
	actions *actionGetter
	chart   *chart.Chart
	period  time.Duration
}

// New wires the library for one watch.
func New(mgr ctrl.Manager, watch Watch) (*Releaser, error) {
	actions, err := newActionGetter(mgr)
	if err != nil {
		return nil, err
	}
	library, err := reconciler.New(
		reconciler.WithGroupVersionKind(watch.GroupVersionKind),
		reconciler.WithChart(*watch.Chart),
		reconciler.WithClient(libraryClient{mgr.GetClient()}),
		reconciler.WithActionClientGetter(helmclient.ActionClientGetterFunc(actions.actionsFor)),
		reconciler.WithLog(mgr.GetLogger().WithName("helm")),
		reconciler.WithValueTranslator(values.TranslatorFunc(translate)),
		reconciler.WithValueMapper(values.MapperFunc(func(v chartutil.Values) chartutil.Values { return v })), //nolint:staticcheck // The library panics without one.
		reconciler.WithMaxReleaseHistory(keptRevisions),
		reconciler.WithWaitForDeletionTimeout(time.Second),
	)
	return &Releaser{library: library, actions: actions, chart: watch.Chart, period: watch.ReconcilePeriod.Duration}, err
}

// Request is one cluster's wanted release.
type Request struct {
	// Object is the KuduCluster. A change of its finalizers is written back into it.
	Object     *unstructured.Unstructured
	Values     map[string]any
	PostRender postrender.Input
	// Fingerprint changes whenever one of the release's live objects does.
	Fingerprint string
}

// Memory is what is remembered of a cluster's release between passes. Losing it costs one full pass.
type Memory struct {
	// Rendered is what the last successful pass applied.
	Rendered cluster.Rendered
	// Unserved names the objects that it left out, for lack of their CRD.
	Unserved []string
	// Failures counts the failed passes in a row for the current values.
	Failures int
	// Due is when the next full pass runs even if nothing changes.
	Due time.Time

	inputs      [sha256.Size]byte
	fingerprint string
	err         error
}

// Apply makes the release match the request. It does nothing while neither the values
// nor the live objects have changed, and repeats a failure's error until the next retry is due.
func (r *Releaser) Apply(ctx context.Context, request Request, memory *Memory) error {
	encoded, err := json.Marshal([]any{request.Values, request.PostRender, request.Object.GetUID()})
	if err != nil {
		return err
	}
	inputs := sha256.Sum256(encoded)
	if inputs != memory.inputs {
		memory.Failures = 0
	} else if time.Now().Before(memory.Due) && (memory.err != nil || request.Fingerprint == memory.fingerprint) {
		return memory.err
	}

	run := &libraryRun{Request: request}
	memory.inputs, memory.fingerprint, memory.err = inputs, request.Fingerprint, r.run(ctx, run)
	if memory.err != nil {
		memory.Due = time.Now().Add(min(firstRetry<<min(2*memory.Failures, 10), lastRetry))
		memory.Failures++
		return memory.err
	}
	memory.Rendered, memory.Failures, memory.Due = run.rendered, 0, time.Now().Add(r.period)
	if memory.Unserved = run.unserved; len(run.unserved) > 0 {
		memory.Due = time.Now().Add(min(r.period, unservedRetry))
	}
	return nil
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
	cleanUp   func() error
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
