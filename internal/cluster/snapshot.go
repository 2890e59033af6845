package cluster

import (
	"time"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Snapshot is all that a decision may depend on.
type Snapshot struct {
	Now       time.Time
	Name      string
	Namespace string
	Created   time.Time
	Deleting  bool
	// Generation is that of Spec. Status is as last written, perhaps for an older one.
	Generation int64
	Spec       v1alpha1.KuduClusterSpec
	Status     v1alpha1.KuduClusterStatus

	// Masters and TServers are the groups that every cluster has. Pools holds, by name, the others of which anything exists.
	Masters  Group
	TServers Group
	Pools    map[string]*Group

	// Operations are the KuduOperations that have not finished, oldest first.
	Operations []*v1alpha1.KuduOperation

	Credentials Credentials

	// Rebalancer is the Job of the run that status names, or nil.
	Rebalancer *Job

	// Rendered is nil unless the release of this generation has been applied.
	Rendered Rendered
	// Unserved names the objects that the release lacks, because their CRD is not installed.
	Unserved []string
	// Outside holds the Services for outside clients, by pod name.
	Outside map[string]Outside

	Kudu Kudu
	// AskedFlags names the flags that the reading asked each server for.
	AskedFlags []string
	// ActedAt is when the operator last changed something. An older reading permits no action.
	ActedAt time.Time
	// TroubledSince is when the unbroken run of unhealthy readings began, or zero.
	TroubledSince time.Time
	// MembersSince says when each master was first read as the voter or non-voter that it now is.
	MembersSince map[Membership]time.Time
	// Mover is nil unless replicas or leaders are being moved.
	Mover *Mover
	// Failures holds, by name, why a task or a run of the mover last failed.
	Failures map[string]string
}

// Membership is a master's UUID, and whether it votes.
type Membership struct {
	UUID  string
	Voter bool
}

// StatefulSet is a group's live StatefulSet.
type StatefulSet struct {
	Replicas int
	// Start is what its template gives a new pod, once Observed says that its controller has seen it.
	Start    Start
	Observed bool
	// Sizes holds the size of each claim template, by name.
	Sizes map[string]string
	// Problem is why it cannot create a pod, such as an exceeded quota.
	Problem string
}

// References sums up some Secrets and ConfigMaps.
type References struct {
	// Digest changes with their content.
	Digest string
	// Missing names one that is required and does not exist.
	Missing string
}

// Job is how a Job stands, and its last words.
type Job struct {
	State   v1alpha1.OperationPhase
	Message string
}

// Mover is a run of the replica mover.
type Mover struct {
	// Goal identifies the step and the counts that the run was started for.
	Goal Goal
	// Targets are the UUIDs that it copies to.
	Targets []string
	MoverProgress
}

// Goal is what a run of the mover serves. A run whose goal no longer holds is stopped.
type Goal struct {
	Operation string
	Step      string
	// Scope differs whenever the moves would have to be planned anew.
	Scope string
}

// Settings returns the part of the spec that both roles have.
func (s *Snapshot) Settings(role Role) v1alpha1.Server {
	if role == MasterRole {
		return s.Spec.Master.Server
	}
	return s.Spec.TServer.Server
}
