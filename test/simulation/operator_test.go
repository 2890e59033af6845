package simulation

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/status"
)

// operator is all that a crash loses.
type operator struct {
	crashed    bool
	cache      cache
	applied    *files
	seen       *cluster.Snapshot
	evening    plan.Evening
	generation int64
	actedAt    time.Time
	failures   map[string]string
	mover      *mover

	// The model keeps these for itself, to judge by.
	changedBeforePass time.Time
	readingIsPartial  bool
	unheard           *instance

	wantLag               bool
	wantFlags, askedFlags []string
	reading               cluster.Kudu
	troubledSince         time.Time
	membersSince          map[cluster.Membership]time.Time
}

func newOperator() *operator { return &operator{failures: map[string]string{}} }

// call makes one write. The operator may crash before it, and it may fail before or after it has taken effect.
func (w *world) call(write func() bool) bool {
	if w.operator.crashed = w.operator.crashed || w.unlucky(1); w.operator.crashed {
		return false
	}
	return !w.unlucky(2) && write() && !w.unlucky(2)
}

func (w *world) runOperator() {
	if w.operator.crashed {
		w.say("the operator crashed")
		w.counts["operator crashes"]++
		w.operator = newOperator()
	}
	w.runMover()
	if !w.unlucky(20) {
		w.watchKudu()
	}
	// An event in Kubernetes starts a pass, whether or not there is a new reading.
	for again := !w.operator.reading.ReadAt.IsZero(); again && !w.operator.crashed; again = w.unlucky(20) {
		w.counts["passes"]++
		w.pass()
	}
}

func (w *world) watchKudu() {
	o := w.operator
	o.reading, o.askedFlags = w.readKudu(), o.wantFlags
	if o.reading.Problem == "" && !slices.ContainsFunc(o.reading.Tablets, func(t cluster.Tablet) bool { return t.Health != cluster.Healthy }) {
		o.troubledSince = time.Time{}
	} else if o.troubledSince.IsZero() {
		o.troubledSince = w.now
	}
	if o.membersSince == nil {
		o.membersSince = map[cluster.Membership]time.Time{}
	}
	for _, m := range o.reading.MasterConfig {
		if key := (cluster.Membership{UUID: m.UUID, Voter: m.Voter}); o.membersSince[key].IsZero() {
			o.membersSince[key] = w.now
		}
	}
}

// pass follows that of internal/controller.
func (w *world) pass() {
	o := w.operator
	w.refresh(&o.cache)
	s := w.snapshot(&o.cache)
	if o.generation != s.Generation {
		o.generation, o.actedAt, o.failures = s.Generation, s.Now, map[string]string{}
	}
	s.Kudu, s.AskedFlags, s.TroubledSince, s.MembersSince, s.ActedAt, s.Failures = o.reading, o.askedFlags, o.troubledSince, o.membersSince, o.actedAt, o.failures
	if o.mover != nil {
		s.Mover = new(o.mover.Mover)
	}
	o.seen, o.changedBeforePass = s, o.actedAt
	planner := plan.New(s).Remembering(&o.evening)
	held, stall := planner.Hold()
	if stall == nil && !s.Spec.Paused {
		s.Rendered = w.release(held)
	}
	decision := planner.Decide(stall)
	if decision.Fresh || decision.WantLag || len(decision.WantFlags) > 0 {
		o.wantLag, o.wantFlags = decision.WantLag, decision.WantFlags
	}
	if w.log != nil {
		w.say("pass: fresh=%t problem=%q stall=%v plan=%s", decision.Fresh, s.Kudu.Problem, decision.Stall, describePlan(decision.Plan))
	}
	if w.recordVerdicts(decision.Verdicts) && w.report(s, held, decision) {
		w.carry(decision)
	}
}

func describePlan(plan *v1alpha1.Plan) string {
	if plan == nil {
		return "none"
	}
	return plan.Summary + ": " + plan.CurrentStep().Message
}

// recordVerdicts returns false after a conflict. Any other failure lets the pass go on.
func (w *world) recordVerdicts(verdicts []plan.Verdict) bool {
	for _, verdict := range verdicts {
		last := verdict.Operation
		if last.Status.Phase == verdict.Phase && last.Status.Message == verdict.Message {
			continue
		}
		if verdict.Phase == v1alpha1.OperationRunning && last.Status.Phase != verdict.Phase {
			w.operator.actedAt = w.moment()
		}
		i := slices.Index(w.requests, last)
		if i < 0 {
			return false
		}
		w.call(func() bool {
			w.requests[i], w.operator.cache.requests = new(*last), nil
			w.requests[i].Status, _ = status.OfOperation(verdict)
			w.say("%s is %s: %s", last.Name, verdict.Phase, verdict.Message)
			return true
		})
	}
	return true
}

func (w *world) report(s *cluster.Snapshot, held cluster.Held, decision plan.Decision) bool {
	if !decision.Fresh && s.Mover == nil && s.Status.ObservedGeneration == s.Generation {
		return true
	}
	next, changed := status.Next(s, held, decision, nil, nil)
	for i, condition := range next.Conditions {
		if !meta.IsStatusConditionPresentAndEqual(s.Status.Conditions, condition.Type, condition.Status) {
			next.Conditions[i].LastTransitionTime.Time = w.now
		}
	}
	return !changed || s.Generation == w.generation && w.call(func() bool { w.status = next; return true })
}
