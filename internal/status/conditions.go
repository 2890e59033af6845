package status

import (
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
	set := func(kind string, holds bool, reason, message string) {
		status := metav1.ConditionFalse
		if holds {
			status = metav1.ConditionTrue
		}
		meta.SetStatusCondition(&next.Conditions, metav1.Condition{Type: kind, Status: status, Reason: reason, Message: shorten(message), ObservedGeneration: s.Generation})
	}
	passing := !s.TroubledSince.IsZero() && s.Now.Sub(s.TroubledSince) < troubleGrace
	was := func(kind string) bool {
		last := meta.FindStatusCondition(s.Status.Conditions, kind)
		return last != nil && last.Status == metav1.ConditionTrue && (kind != v1alpha1.ConditionReady || last.ObservedGeneration == s.Generation)
	}

	reason, message, working := summarize(s, d)
	if reason == reasonDegraded && passing && was(v1alpha1.ConditionReady) && podsAreReady(s) {
		reason, message = reasonReady, messageReady
	}
	set(v1alpha1.ConditionReady, reason == reasonReady, reason, message)
	if working {
		set(v1alpha1.ConditionReconciling, true, reason, message)
	} else {
		set(v1alpha1.ConditionReconciling, false, "Idle", "")
	}
	if d.Stall != nil {
		set(v1alpha1.ConditionStalled, true, reason, message)
	} else {
		set(v1alpha1.ConditionStalled, false, "NotStalled", "")
	}
	if d.Outage == "" || passing && was(v1alpha1.ConditionAvailable) && !s.Spec.Hibernated {
		set(v1alpha1.ConditionAvailable, true, "Available", "A master leads, and every tablet has a leader")
	} else {
		set(v1alpha1.ConditionAvailable, false, "Unavailable", d.Outage)
	}
	switch {
	case d.Imbalance != nil && *d.Imbalance == "":
		set(v1alpha1.ConditionBalanced, true, "Even", "Replicas and leaders are even")
	case d.Imbalance != nil:
		set(v1alpha1.ConditionBalanced, false, "Uneven", *d.Imbalance)
	case !passing || meta.FindStatusCondition(next.Conditions, v1alpha1.ConditionBalanced) == nil:
		meta.SetStatusCondition(&next.Conditions, metav1.Condition{
			Type: v1alpha1.ConditionBalanced, Status: metav1.ConditionUnknown, Reason: "Unhealthy", Message: "Not known until every tablet is healthy", ObservedGeneration: s.Generation,
		})
	}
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
		return d.Stall.Reason, d.Stall.Message, false
	case s.Spec.Paused:
		return "Paused", "spec.paused is set, so the operator changes nothing", false
	case s.Rendered == nil:
		return reasonSettling, "Applying the Helm release", true
	case d.Plan != nil:
		step := currentStep(d.Plan)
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
	for _, role := range cluster.Roles {
		set := s.Group(role).Set
		if set == nil {
			return false
		}
		for _, server := range s.Servers(role, set.Replicas) {
			if !server.Pod.Ready() {
				return false
			}
		}
	}
	return true
}

func currentStep(p *v1alpha1.Plan) v1alpha1.Step {
	for _, step := range p.Steps {
		if step.State != v1alpha1.StepDone {
			return step
		}
	}
	return v1alpha1.Step{}
}

// shorten keeps both ends, since a message ends with the way out.
func shorten(message string) string {
	message = strings.TrimSpace(message)
	if len(message) <= longestMessage {
		return message
	}
	const half = longestMessage/2 - 3
	return strings.ToValidUTF8(message[:half]+" ... "+message[len(message)-half:], "")
}
