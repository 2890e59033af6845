package plan

import (
	"cmp"
	"fmt"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// A request is a KuduOperation. It has no steps of its own: once its status says that it runs, it makes
// the operation wanted that a change of the spec would, and it ends when that has nothing left to do.
type request = v1alpha1.KuduOperation

// Verdict is how a KuduOperation stands after a pass.
type Verdict struct {
	Operation *v1alpha1.KuduOperation
	Phase     v1alpha1.OperationPhase
	Message   string
	// Steps and Targets replace the recorded ones unless they are nil.
	Steps   []v1alpha1.Step
	Targets []v1alpha1.OperationTarget
}

func verdict(r *request, phase v1alpha1.OperationPhase, format string, args ...any) *Verdict {
	return &Verdict{Operation: r, Phase: phase, Message: fmt.Sprintf(format, args...)}
}

func askedBy(r *request) string { return "KuduOperation " + r.Name + " asks for it" }

// runningRequests returns those of a type that have started. One that is cancelled still counts.
func (v *view) runningRequests(kind v1alpha1.OperationType) []*request {
	return filter(v.Operations, func(r *request) bool { return r.Spec.Type == kind && r.Status.Phase == v1alpha1.OperationRunning })
}

// requestScope changes when a request starts or is withdrawn, which ends the mover's run for it.
func (v *view) requestScope() string {
	replaced := filter(v.everyRunning(), func(s cluster.Server) bool { return v.replacementOf(s) != nil })
	return fmt.Sprint(v.rebalanceRequested(), len(replaced))
}

// judgeRequests follows those that run, and then starts the oldest of the others if its turn has come.
// acting says that this pass was free to change the cluster.
func (v *view) judgeRequests(acting bool) {
	ahead := ""
	for _, r := range v.Operations {
		if r.Status.Phase == v1alpha1.OperationRunning {
			ahead = cmp.Or(ahead, r.Name)
			v.addVerdict(v.follow(r, acting))
		}
	}
	for _, r := range v.Operations {
		if r.Status.Phase == v1alpha1.OperationRunning {
			continue
		}
		next := v.admit(r, acting, ahead)
		if v.addVerdict(next); next == nil || !next.Phase.Finished() {
			ahead = cmp.Or(ahead, r.Name)
		}
	}
}

func (v *view) addVerdict(next *Verdict) {
	if next != nil {
		v.Verdicts = append(v.Verdicts, *next)
	}
}

// admit judges a request that has not started. It returns nil while the reading is too old to say.
func (v *view) admit(r *request, acting bool, ahead string) *Verdict {
	switch {
	case r.Spec.Cancel:
		return verdict(r, v1alpha1.OperationCancelled, "Cancelled before it started")
	case !v.Fresh:
		return nil
	case !acting:
		return verdict(r, v1alpha1.OperationPending, "%s", v.whyNotActing())
	// Whatever runs may be waiting for the very server that is to be repaired.
	case r.Spec.Type == v1alpha1.OperationReplace && v.repairs(r):
	case ahead != "":
		return verdict(r, v1alpha1.OperationPending, "Waiting for KuduOperation %s", ahead)
	case v.Plan != nil || v.Unsettled != "":
		return verdict(r, v1alpha1.OperationPending, "%s", v.whatGoesFirst())
	}
	switch r.Spec.Type {
	case v1alpha1.OperationRestart:
		return v.startRestart(r)
	case v1alpha1.OperationReplace:
		return v.startReplace(r)
	}
	return verdict(r, v1alpha1.OperationRunning, "Starting")
}

// follow judges a request that runs. Those that run as a Job are followed by their own controller.
func (v *view) follow(r *request, acting bool) *Verdict {
	switch {
	case r.Spec.Type.RunsAsJob():
		return nil
	case r.Spec.Cancel && (r.Spec.Type != v1alpha1.OperationReplace || !v.disksGivenUp(r)):
		return verdict(r, v1alpha1.OperationCancelled, "Cancelled. What it had done stays done")
	case !acting:
		return verdict(r, v1alpha1.OperationRunning, "%s", v.whyNotActing())
	case !v.Fresh && v.Mover == nil:
		return nil
	case r.Spec.Type == v1alpha1.OperationRestart:
		return v.followRestart(r)
	case r.Spec.Type == v1alpha1.OperationReplace:
		return v.followReplace(r)
	}
	return v.followRebalance(r)
}

// progress describes the running plan, which is the request's own if it has one of the given names. It is nil if none runs.
func (v *view) progress(r *request, own ...string) *Verdict {
	switch {
	case !v.Fresh && v.Plan == nil:
		return verdict(r, v1alpha1.OperationRunning, "%s", r.Status.Message)
	case v.Plan == nil && v.Unsettled == "":
		return nil
	case v.Plan == nil || !slices.Contains(own, v.Plan.Operation):
		return verdict(r, v1alpha1.OperationRunning, "%s", v.whatGoesFirst())
	}
	step := v.Plan.CurrentStep()
	now := verdict(r, v1alpha1.OperationRunning, "%s: %s%s", step.Name, step.Message, v.stallNote())
	now.Steps = v.Plan.Steps
	return now
}

// awaitTargets is nil once every server that a request has worked on is well again.
func (v *view) awaitTargets(r *request) *Verdict {
	for _, server := range v.everyRunning() {
		targeted := slices.ContainsFunc(r.Status.Targets, func(t v1alpha1.OperationTarget) bool { return t.Server == server.Name })
		if trouble := v.podTrouble(server); targeted && trouble != "" && !v.isSuspended(server) {
			return verdict(r, v1alpha1.OperationRunning, "%s%s", trouble, v.stallNote())
		}
	}
	return nil
}

func (v *view) whyNotActing() string {
	switch {
	case v.Stall != nil:
		return "Waiting" + v.stallNote()
	case v.Spec.Paused:
		return "Waiting, because the cluster's spec.paused is set"
	}
	return "Waiting for the cluster's Helm release"
}

func (v *view) whatGoesFirst() string {
	switch {
	case v.Spec.Hibernated:
		return "Waiting, because the cluster's spec.hibernated is set"
	case v.Plan != nil:
		return "Waiting for the cluster's " + v.Plan.Operation + v.stallNote()
	}
	return "Waiting for the cluster: " + v.Unsettled + v.stallNote()
}

func (v *view) stallNote() string {
	if v.Stall == nil {
		return ""
	}
	return ". The cluster is stalled: " + v.Stall.Message
}
