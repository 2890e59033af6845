package status

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// An election, or a table that is being created, passes within this time and is not worth an alert.
const troubleGrace = 10 * time.Second

// The limit of an event's note, which shares a condition's message.
const longestMessage = 1000

func setConditions(s *cluster.Snapshot, d plan.Decision, next *v1alpha1.KuduClusterStatus) {
	for _, condition := range slices.Concat(progressConditions(s, d), availability(s, d), balance(s, d), faultTolerance(d)) {
		condition.Message, condition.ObservedGeneration = shorten(condition.Message, longestMessage), s.Generation
		meta.SetStatusCondition(&next.Conditions, condition)
	}
}

func holds(kind, reason, message string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: metav1.ConditionTrue, Reason: reason, Message: message}
}

func fails(kind, reason, message string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: reason, Message: message}
}

func troubleMayPass(s *cluster.Snapshot) bool {
	return !s.TroubledSince.IsZero() && s.Now.Sub(s.TroubledSince) < troubleGrace
}

// progressConditions returns Ready, Reconciling and Stalled.
func progressConditions(s *cluster.Snapshot, d plan.Decision) []metav1.Condition {
	reason, message, working := summarize(s, d)
	ready := fails(v1alpha1.ConditionReady, reason, message)
	reconciling := fails(v1alpha1.ConditionReconciling, "Idle", "")
	stalled := fails(v1alpha1.ConditionStalled, "NotStalled", "")
	wasReady := s.Status.ObservedGeneration == s.Generation && meta.IsStatusConditionTrue(s.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case reason == reasonReady || reason == reasonDegraded && wasReady && troubleMayPass(s) && podsAreReady(s):
		ready = holds(v1alpha1.ConditionReady, reasonReady, messageReady)
	case d.Stall != nil && !d.Stall.Passes:
		stalled = holds(v1alpha1.ConditionStalled, reason, message)
	case working:
		reconciling = holds(v1alpha1.ConditionReconciling, reason, message)
	}
	return []metav1.Condition{ready, reconciling, stalled}
}

func availability(s *cluster.Snapshot, d plan.Decision) []metav1.Condition {
	wasAvailable := meta.IsStatusConditionTrue(s.Status.Conditions, v1alpha1.ConditionAvailable)
	if d.Outage == "" || wasAvailable && troubleMayPass(s) && !s.Spec.Hibernated {
		return []metav1.Condition{holds(v1alpha1.ConditionAvailable, "Available", "A master leads, and every tablet has a leader")}
	}
	return []metav1.Condition{fails(v1alpha1.ConditionAvailable, "Unavailable", d.Outage)}
}

// balance returns nothing while the last answer may stand.
func balance(s *cluster.Snapshot, d plan.Decision) []metav1.Condition {
	switch {
	case d.SmallDisks != "":
		return []metav1.Condition{fails(v1alpha1.ConditionBalanced, "DisksTooSmall", d.SmallDisks)}
	case d.UnequalZones != "":
		return []metav1.Condition{holds(v1alpha1.ConditionBalanced, "EvenWithinZones", d.UnequalZones)}
	case d.Imbalance != nil && *d.Imbalance == "":
		return []metav1.Condition{holds(v1alpha1.ConditionBalanced, "Even", "Replicas and leaders are even")}
	case d.Imbalance != nil:
		return []metav1.Condition{fails(v1alpha1.ConditionBalanced, "Uneven", *d.Imbalance)}
	case (troubleMayPass(s) || !d.Fresh) && meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionBalanced) != nil:
		return nil
	}
	return []metav1.Condition{{Type: v1alpha1.ConditionBalanced, Status: metav1.ConditionUnknown, Reason: "Unhealthy", Message: "Not known until every tablet is healthy"}}
}

// faultTolerance returns nothing while the last answer must stand.
func faultTolerance(d plan.Decision) []metav1.Condition {
	switch {
	case d.Exposure == nil:
		return nil
	case d.Exposure.Reason != "":
		return []metav1.Condition{fails(v1alpha1.ConditionFaultTolerant, d.Exposure.Reason, d.Exposure.Message)}
	}
	return []metav1.Condition{holds(v1alpha1.ConditionFaultTolerant, "Spread", "No one node or zone holds a majority of a tablet or of the masters")}
}

const (
	reasonReady    = "Ready"
	messageReady   = "The spec is carried out, and Kudu is healthy"
	reasonDegraded = "Degraded"
	reasonSettling = "Settling"
)

// summarize returns the one thing that most keeps the cluster from being Ready, and whether the operator is working on it.
func summarize(s *cluster.Snapshot, d plan.Decision) (reason, message string, working bool) {
	switch {
	case d.Stall != nil:
		return d.Stall.Reason, d.Stall.Message, d.Stall.Passes
	case s.Spec.Paused:
		return "Paused", "spec.paused is set, so the operator changes nothing", false
	case s.Rendered == nil:
		return reasonSettling, "Applying the Helm release", true
	case d.Plan != nil:
		step := d.Plan.CurrentStep()
		if step.Name == plan.Asleep {
			return plan.Asleep, step.Message, false
		}
		return d.Plan.Operation, step.Name + ": " + step.Message, true
	case d.Unsettled != "":
		return reasonSettling, d.Unsettled, true
	case !d.Fresh:
		return reasonSettling, "Reading Kudu's state", true
	case d.Trouble != "" && s.Spec.Suspend != "":
		return "Suspended", d.Trouble, false
	case d.Trouble != "":
		return reasonDegraded, d.Trouble, false
	}
	return reasonReady, messageReady, false
}

func podsAreReady(s *cluster.Snapshot) bool {
	for _, id := range s.Groups(cluster.Roles...) {
		count := s.Wanted(id)
		if set := s.Group(id).Set; set != nil {
			count = set.Replicas
		}
		for _, server := range s.Servers(id, count) {
			if !server.Pod.Ready() {
				return false
			}
		}
	}
	return true
}

// shorten keeps both ends, since a message ends with the way out.
func shorten(message string, bytes int) string {
	message = strings.TrimSpace(message)
	if len(message) <= bytes {
		return message
	}
	half := bytes/2 - 3
	return strings.ToValidUTF8(message[:half]+" ... "+message[len(message)-half:], "")
}
