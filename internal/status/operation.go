package status

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// OfOperation returns a KuduOperation's status after a verdict, and the event for a change of phase.
func OfOperation(verdict plan.Verdict) (v1alpha1.KuduOperationStatus, []plan.Event) {
	last, phase, now := verdict.Operation.Status, verdict.Phase, metav1.Now()
	next := *last.DeepCopy()
	next.ObservedGeneration, next.Phase, next.Message = verdict.Operation.Generation, phase, shorten(verdict.Message, longestMessage)
	if verdict.Steps != nil {
		next.Steps = verdict.Steps
	}
	if verdict.Targets != nil {
		next.Targets = verdict.Targets
	}
	if phase == v1alpha1.OperationRunning && next.StartedAt == nil {
		next.StartedAt = &now
	}
	if phase.Finished() && next.FinishedAt == nil {
		next.FinishedAt = &now
	}
	if phase == v1alpha1.OperationSucceeded {
		finishSteps(next.Steps)
	}
	for _, condition := range []metav1.Condition{
		phaseCondition(v1alpha1.ConditionReady, phase == v1alpha1.OperationSucceeded, next),
		phaseCondition(v1alpha1.ConditionReconciling, !phase.Finished(), next),
		phaseCondition(v1alpha1.ConditionStalled, phase == v1alpha1.OperationFailed, next),
	} {
		meta.SetStatusCondition(&next.Conditions, condition)
	}
	if phase == last.Phase || phase == v1alpha1.OperationPending {
		return next, nil
	}
	return next, []plan.Event{{Warning: phase == v1alpha1.OperationFailed, Reason: string(phase), Message: next.Message}}
}

func finishSteps(steps []v1alpha1.Step) {
	for i, step := range steps {
		steps[i] = v1alpha1.Step{Name: step.Name, State: v1alpha1.StepDone}
		if step.Progress != nil {
			steps[i].Progress = &v1alpha1.Progress{Done: step.Progress.Total, Total: step.Progress.Total}
		}
	}
}

func phaseCondition(kind string, isTrue bool, status v1alpha1.KuduOperationStatus) metav1.Condition {
	condition := fails(kind, string(status.Phase), "")
	if isTrue {
		condition = holds(kind, string(status.Phase), status.Message)
	}
	condition.ObservedGeneration = status.ObservedGeneration
	return condition
}
