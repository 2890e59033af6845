package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// KuduOperationStatus is how far an operation has come, and afterwards its record.
type KuduOperationStatus struct {
	// The generation of the spec that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Pending or Running, and then for good Succeeded, Failed or Cancelled.
	Phase OperationPhase `json:"phase,omitempty"`
	// What it waits for, what it is doing, or how it ended.
	Message string `json:"message,omitempty"`
	// Ready: it has succeeded. Reconciling: it waits or runs. Stalled: it has failed.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// When it left the queue.
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// When it ended.
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	// Its steps, in order, as they last stood.
	// +listType=atomic
	Steps []Step `json:"steps,omitempty"`
	// The servers that it works on, as they were when it started.
	// +listType=atomic
	Targets []OperationTarget `json:"targets,omitempty"`
	// The Job of a Check or a Job. Its log is kept for as long as the KuduOperation.
	Job string `json:"job,omitempty"`
	// That Job's UID. Once it is recorded, no other Job is created.
	JobUID string `json:"jobUID,omitempty"`
	// The UID of the KuduCluster that it started on. It does not carry on with another of that name.
	ClusterUID string `json:"clusterUID,omitempty"`
}

// OperationTarget is a server as an operation found it.
type OperationTarget struct {
	// The name of the server's pod.
	Server string `json:"server"`
	// The pod that a Restart replaces. A later one is left alone.
	PodUID string `json:"podUID,omitempty"`
}

// OperationPhase says where an operation is in its life, and likewise a backup, a restore or the run of a Job.
type OperationPhase string

// The phases. The last three are final.
const (
	OperationPending   OperationPhase = "Pending"
	OperationRunning   OperationPhase = "Running"
	OperationSucceeded OperationPhase = "Succeeded"
	OperationFailed    OperationPhase = "Failed"
	OperationCancelled OperationPhase = "Cancelled"
)

// Finished says that nothing more will be done.
func (p OperationPhase) Finished() bool {
	return p == OperationSucceeded || p == OperationFailed || p == OperationCancelled
}

// CurrentStep returns the first step that is not done.
func (p *Plan) CurrentStep() Step {
	for _, step := range p.Steps {
		if step.State != StepDone {
			return step
		}
	}
	return Step{}
}
