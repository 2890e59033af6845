package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

const waitPeriod = 400 * time.Millisecond

// anyStatus holds what waiting needs of the status of any of our kinds.
type anyStatus struct {
	ObservedGeneration int64                   `json:"observedGeneration"`
	Conditions         []metav1.Condition      `json:"conditions"`
	Plan               *v1alpha1.Plan          `json:"plan"`
	Phase              v1alpha1.OperationPhase `json:"phase"`
	Message            string                  `json:"message"`
	Steps              []v1alpha1.Step         `json:"steps"`
	Job                string                  `json:"job"`
	Runs               []v1alpha1.SparkRun     `json:"runs"`
}

func statusOf(object *unstructured.Unstructured) (status anyStatus, err error) {
	written, _ := object.Object["status"].(fields)
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(written, &status)
	return status, err
}

// standing is how the work stands.
type standing struct {
	done, failed bool
	message      string
	progress     *tally
	// job names a Job whose log has the progress.
	job string
}

// judge reads a status that describes the current spec.
type judge func(anyStatus) standing

// untilReason waits for the reason of the condition Ready. Only a person can end a stall or a pause, so those end the wait.
func untilReason(reason string) judge {
	return func(status anyStatus) standing {
		ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
		if ready == nil {
			return standing{message: "Waiting for the operator"}
		}
		now := standing{message: ready.Message, done: ready.Reason == reason}
		if status.Plan != nil {
			now.progress = tallyOf(status.Plan.CurrentStep())
		}
		atRest := ready.Reason == "Paused" || ready.Reason == "Hibernated" || ready.Reason == "Suspended"
		if !now.done && (atRest || meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled)) {
			now.done, now.failed, now.message = true, true, ready.Reason+": "+ready.Message
		}
		return now
	}
}

// untilPhase waits for an operation to end, and takes any other end for a failure.
func untilPhase(phase v1alpha1.OperationPhase) judge {
	return func(status anyStatus) standing {
		now := standing{done: status.Phase.Finished(), failed: status.Phase != phase, message: status.Message}
		// Work that is being cancelled makes no progress worth a bar.
		if phase == v1alpha1.OperationSucceeded {
			now.progress, now.job = tallyOf((&v1alpha1.Plan{Steps: status.Steps}).CurrentStep()), status.Job
		}
		if now.done && now.failed {
			now.message = string(status.Phase) + ": " + now.message
		}
		return now
	}
}

// await shows the progress of an object until it is done, and leaves it as it then is.
func (s *session) await(ctx context.Context, object *unstructured.Unstructured, judge judge) (string, error) {
	var now standing
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	meter, log, uid := &meter{screen: s.errOut}, &jobLog{session: s}, object.GetUID()
	defer meter.clear()
	err := s.poll(ctx, waitPeriod, func(ctx context.Context) (bool, error) {
		if err := s.client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return false, err
		} else if object.GetUID() != uid {
			return true, fmt.Errorf("%s was deleted, and another has its name", object.GetName())
		}
		status, err := statusOf(object)
		if err != nil {
			return true, err
		}
		if now = (standing{message: "Waiting for the operator"}); status.ObservedGeneration == object.GetGeneration() {
			now = judge(status)
		}
		if !now.done {
			if now.job != "" {
				now.progress = log.progress(ctx, now.job)
			}
			meter.show(now, time.Now())
		}
		return now.done, nil
	})
	if err == nil && now.failed {
		err = errors.New(now.message)
	}
	return now.message, err
}
