package backup

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Refuse reports a spec that cannot be run.
func (t *Task) Refuse(cause error) { t.report(v1alpha1.OperationFailed, "Refused", cause.Error()) }

func (t *Task) report(phase v1alpha1.OperationPhase, reason, message string) {
	t.Status.ObservedGeneration, t.Status.Phase, t.Status.Message = t.Owner.GetGeneration(), phase, message
	set := func(kind string, holds bool) {
		status := metav1.ConditionFalse
		if holds {
			status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&t.Status.Conditions, metav1.Condition{Type: kind, Status: status, Reason: reason, Message: message, ObservedGeneration: t.Owner.GetGeneration()})
	}
	set(v1alpha1.ConditionReady, phase == v1alpha1.OperationSucceeded)
	set(v1alpha1.ConditionReconciling, !phase.Finished() && reason != "Suspended")
	set(v1alpha1.ConditionStalled, phase == v1alpha1.OperationFailed)
}

func (t *Task) summarize(status *v1alpha1.KuduBackupStatus, next time.Time) {
	if last := t.latest(); last.State == v1alpha1.OperationSucceeded {
		status.LastSuccess = &last
	}
	status.NextTime = nil
	if !next.IsZero() {
		status.NextTime = &metav1.Time{Time: next}
	}
}
