package controller

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/panics"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/release"
	"kuduoperator.io/kudu-operator/internal/status"
)

// pass observes, releases what is safe, decides, reports and acts.
func (r *reconciler) pass(ctx context.Context, object *unstructured.Unstructured, t *tracked) (ctrl.Result, error) {
	if t.busy() || t.kubernetes.Behind(object) {
		return ctrl.Result{}, nil
	}
	spec, kuduCluster, err := r.Watch.Parse(object)
	if err != nil {
		return ctrl.Result{}, err
	}
	s, err := t.kubernetes.Snapshot(ctx, kuduCluster)
	if errors.Is(err, observe.ErrBehind) {
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	if s.Deleting && plan.DeletionRefusal(s) == nil {
		return ctrl.Result{}, r.finalize(ctx, object, s, t)
	}
	t.addKudu(s)

	// A first reading may show a server that the claims do not, and takes only a moment.
	if s.Kudu.ReadAt.IsZero() {
		return ctrl.Result{}, nil
	}
	planner := plan.New(s).Remembering(&t.evening)
	held, stall := planner.Hold()
	if stall == nil && !s.Spec.Paused {
		if stall, err = r.apply(ctx, object, spec, s, held, t); err != nil {
			return ctrl.Result{}, err
		}
	}

	decision := planner.Decide(stall)
	if decision.Fresh || decision.WantLag || len(decision.WantFlags) > 0 {
		t.detail = observe.Detail{Lag: decision.WantLag, Flags: decision.WantFlags}
		t.watcher.Aim(s, t.detail)
	}
	if !r.recordVerdicts(ctx, s, decision.Verdicts, t) {
		return ctrl.Result{}, nil
	}
	// Status goes first. What it records must outlast a crash, and a conflict shows that the spec has moved on.
	if err := r.report(ctx, object, s, held, decision, t); apierrors.IsConflict(err) {
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	t.act(decision, func() { status.Record(r.recorder, object, t.hook.Carry(t.life, t.life, s.Kudu, decision)) })
	return ctrl.Result{RequeueAfter: max(0, time.Until(t.release.Due()))}, nil
}

// act carries a decision out. A task may wait for a server that has fallen silent,
// so it holds up the next pass of its own cluster, and no worker.
func (t *tracked) act(decision plan.Decision, carry func()) {
	if len(decision.Tasks) == 0 {
		carry()
		return
	}
	t.acting.Store(true)
	go func() {
		// It is logged, and the next reading starts another pass.
		_ = panics.Catch(func() error { carry(); return nil })
		if t.acting.Store(false); t.missed.Swap(false) {
			t.wake()
		}
	}()
}

// busy says that tasks are running. Their end then starts a pass.
func (t *tracked) busy() bool {
	t.missed.Store(true)
	if t.acting.Load() {
		return true
	}
	t.missed.Store(false)
	return false
}

func (t *tracked) addKudu(s *cluster.Snapshot) {
	t.watcher.Aim(s, t.detail)
	t.hook.Describe(s)
	reading := t.watcher.Latest()
	s.Kudu, s.AskedFlags, s.TroubledSince, s.MembersSince = reading.Kudu, reading.AskedFlags, reading.TroubledSince, reading.MembersSince
	// A new spec is judged by a reading that is newer still.
	if t.generation != s.Generation {
		t.generation, t.generationSeen = s.Generation, s.Now
		t.watcher.Poke()
	}
	if t.generationSeen.After(s.ActedAt) {
		s.ActedAt = t.generationSeen
	}
}

func (r *reconciler) report(ctx context.Context, object *unstructured.Unstructured, s *cluster.Snapshot, held cluster.Held, decision plan.Decision, t *tracked) error {
	// The reading that is on its way will say more, and say it in a moment.
	if !decision.Fresh && s.Mover == nil && s.Status.ObservedGeneration == s.Generation {
		return nil
	}
	receipt := s.Status.Release
	if t.applied {
		receipt = t.release.Receipt()
	}
	next, changed := status.Next(s, held, decision, r.backupsIn(ctx, s.Namespace), receipt)
	status.Export(client.ObjectKeyFromObject(object), next)
	if !changed {
		return nil
	}
	var err error
	if object.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&next); err != nil {
		return err
	}
	if err := r.manager.GetClient().Status().Update(ctx, object); err != nil {
		return err
	}
	t.kubernetes.Wrote(object)
	status.Record(r.recorder, object, status.Changes(s.Status, next))
	return nil
}

func (r *reconciler) finalize(ctx context.Context, object *unstructured.Unstructured, s *cluster.Snapshot, t *tracked) error {
	t.end()
	if !controllerutil.ContainsFinalizer(object, release.Finalizer) {
		return nil
	}
	err := r.releaser.Uninstall(ctx, object, func() error { return t.hook.DeleteClaims(ctx, plan.ClaimsToDelete(s)) })
	t.kubernetes.Wrote(object)
	return client.IgnoreNotFound(err)
}
