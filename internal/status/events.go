package status

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// The API server counts bytes, of which a letter of a table's name may have four.
const longestAction = 128

// Changes returns the events that tell how one status became the next.
func Changes(last, next v1alpha1.KuduClusterStatus) []plan.Event {
	var changes []plan.Event
	if p := next.Plan; p != nil && (last.Plan == nil || last.Plan.Operation != p.Operation || last.Plan.TServers != p.TServers) {
		changes = append(changes, plan.Event{Reason: p.Operation, Message: fmt.Sprintf("Began %s, for %d tservers", p.Operation, p.TServers)})
	}
	became := func(kind string, status metav1.ConditionStatus) *metav1.Condition {
		before, now := meta.FindStatusCondition(last.Conditions, kind), meta.FindStatusCondition(next.Conditions, kind)
		if now.Status != status || before != nil && before.Status == status && before.Reason == now.Reason {
			return nil
		}
		return now
	}
	if stall := became(v1alpha1.ConditionStalled, metav1.ConditionTrue); stall != nil {
		changes = append(changes, plan.Event{Warning: true, Reason: stall.Reason, Message: stall.Message})
	}
	if ready := became(v1alpha1.ConditionReady, metav1.ConditionTrue); ready != nil {
		changes = append(changes, plan.Event{Reason: ready.Reason, Message: ready.Message})
	}
	if unready := became(v1alpha1.ConditionReady, metav1.ConditionFalse); unready != nil && unready.Reason == reasonDegraded {
		changes = append(changes, plan.Event{Warning: true, Reason: unready.Reason, Message: unready.Message})
	}
	if outage := became(v1alpha1.ConditionAvailable, metav1.ConditionFalse); outage != nil && meta.IsStatusConditionTrue(last.Conditions, v1alpha1.ConditionAvailable) {
		changes = append(changes, plan.Event{Warning: true, Reason: outage.Reason, Message: outage.Message})
	}
	return changes
}

// Record publishes events on a KuduCluster.
func Record(recorder events.EventRecorder, object runtime.Object, list []plan.Event) {
	for _, event := range list {
		kind := corev1.EventTypeNormal
		if event.Warning {
			kind = corev1.EventTypeWarning
		}
		// The recorder folds events with equal reasons and actions into one, whatever their notes say.
		action := shorten(event.Message, longestAction)
		recorder.Eventf(object, nil, kind, event.Reason, action, "%s", shorten(event.Message, longestMessage))
	}
}
