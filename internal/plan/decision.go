package plan

import (
	"fmt"
	"time"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// Decision is what to do now, and what to report.
type Decision struct {
	// Tasks do not depend on each other.
	Tasks []Task
	// Goal is what the mover should be serving. Any other run must stop.
	Goal cluster.Goal
	// Run is a run of the mover to start.
	Run *Run

	// Plan is nil when no operation is running.
	Plan *v1alpha1.Plan
	// Verdicts say how KuduOperations stand, and are recorded before anything is done.
	Verdicts []Verdict
	// Stall is nil unless only a person can move the cluster on.
	Stall *Stall
	// Trouble says why Kudu is not fully healthy, and Outage why it is not available.
	Trouble, Outage string
	// Unsettled says what else keeps the spec from being carried out.
	Unsettled string
	// Imbalance says what evening out would do. It is nil while that is unknown, and empty when nothing.
	Imbalance *string
	// SmallDisks says whose disks equal counts would overfill, or is empty.
	SmallDisks string
	// UnequalZones says who holds more than others although evening out would do nothing, or is empty.
	UnequalZones string
	// Exposure says which one node or zone holds a majority. It is nil while that is unknown.
	Exposure *Finding
	Servers  []v1alpha1.ServerStatus
	// LostTablets are those that a person can recover now.
	LostTablets []v1alpha1.LostTablet

	// SettledTServers and EvenOutPending are kept in status for later passes.
	SettledTServers int
	EvenOutPending  bool
	// RebalancerRun is the run that a step is following, or nil.
	RebalancerRun *v1alpha1.RebalancerRun

	// Fresh says that the reading was recent enough to act on.
	Fresh bool
	// WantLag and WantFlags are what the next reading must include.
	WantLag   bool
	WantFlags []string
}

// Stall names a cause that only a person can remove, and the way out.
type Stall struct {
	Reason, Message string
	// Passes marks the one cause that needs nobody.
	Passes bool
}

func stalled(reason, format string, args ...any) *Stall {
	return &Stall{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Task is a list of actions that ends at the first failure. Any part of it is safe to repeat.
type Task struct {
	// Name identifies it in Snapshot.Failures.
	Name    string
	Actions []Action
	// Events are recorded once it has succeeded.
	Events []Event
}

// Event is a Kubernetes event on the KuduCluster.
type Event struct {
	Warning         bool
	Reason, Message string
}

// Run is the work of one run of the mover. With no hand-offs, it also finishes the moves in flight.
type Run struct {
	Limits   cluster.MoveLimits
	Moves    []placement.Move
	Handoffs []placement.Handoff
}

// Action is one of the types below.
type Action any

// The actions on Kubernetes.
type (
	// NoteClaim sets annotations on a claim. An empty value removes one.
	NoteClaim struct {
		Claim cluster.Claim
		Notes map[string]string
	}
	// GrowClaim raises a claim's request.
	GrowClaim struct {
		Claim cluster.Claim
		Bytes int64
	}
	// DeleteClaim deletes a claim, unless it has changed since it was read.
	DeleteClaim struct{ Claim cluster.Claim }
	// NotePod sets an annotation on a pod. An empty value removes it.
	NotePod struct {
		Server     cluster.Server
		Key, Value string
	}
	// SetGate sets a pod's readiness gate.
	SetGate struct {
		Server cluster.Server
		Open   bool
	}
	// EvictPod deletes a pod if its disruption budget allows.
	EvictPod struct {
		Server cluster.Server
		DryRun bool
	}
	// DeletePod deletes a pod whatever its budget says.
	DeletePod struct{ Server cluster.Server }
)

// The actions on Kudu. Leader and Master are addresses.
type (
	// SetMaintenance turns a tserver's maintenance mode on or off.
	SetMaintenance struct {
		Leader, UUID string
		On           bool
	}
	// Unregister makes one master forget a tserver.
	Unregister struct{ Master, UUID string }
	// Quiesce starts or stops a tserver's quiescing.
	Quiesce struct {
		Address string
		On      bool
	}
	// KeepReplica takes back the move of a tablet off the member with a UUID.
	KeepReplica struct{ Leader, LeaderUUID, Tablet, UUID string }
	// SetFlag changes a flag on a running server.
	SetFlag struct{ Address, Name, Value string }
	// StepDown hands the masters' leadership to a successor, given by UUID.
	StepDown struct {
		Leader    cluster.Master
		Successor string
	}
	// RemoveMaster takes a member out of the masters' Raft config.
	RemoveMaster struct {
		Leader string
		Member cluster.MasterMember
	}
)

// MoverTask is the mover's name in Snapshot.Failures.
const MoverTask = "Mover"

// An older reading permits nothing, even if we have changed nothing since.
const readingLifetime = time.Minute
