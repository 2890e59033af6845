package cluster

import (
	"fmt"
	"maps"
	"slices"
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

	Masters  Group
	TServers Group

	// Rebalancer is the Job of the run that status names, or nil.
	Rebalancer *Job

	// Rendered is nil unless the release of this generation has been applied.
	Rendered Rendered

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

// Role is master or tserver.
type Role string

// The roles, as they appear in names and labels.
const (
	MasterRole  Role = "master"
	TServerRole Role = "tserver"
)

// Roles lists both roles.
var Roles = []Role{MasterRole, TServerRole}

// Group is what exists in Kubernetes for one role.
type Group struct {
	// Set is nil while the StatefulSet does not exist.
	Set *StatefulSet
	// Services is the highest ordinal that has a Service, plus one.
	Services int
	// References describes the Secrets and ConfigMaps that the spec gives these pods.
	References References
	// Servers holds, by ordinal, those with a pod or a claim.
	Servers map[int]Server
}

// StatefulSet is a role's live StatefulSet.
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

// Server is one ordinal of a role.
type Server struct {
	Role    Role
	Ordinal int
	Name    string
	// Address is the RPC address that Kudu stores for it.
	Address string
	Pod     *Pod
	Claims  []Claim
}

// Job is how a Job stands, and its last words.
type Job struct {
	State   v1alpha1.RunState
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

// Group returns the role's objects.
func (s *Snapshot) Group(role Role) *Group {
	if role == MasterRole {
		return &s.Masters
	}
	return &s.TServers
}

// Settings returns the part of the spec that both roles have.
func (s *Snapshot) Settings(role Role) v1alpha1.Server {
	if role == MasterRole {
		return s.Spec.Master.Server
	}
	return s.Spec.TServer.Server
}

// Existing returns the servers of the given roles that have a pod or a claim, in order.
func (s *Snapshot) Existing(roles ...Role) []Server {
	var servers []Server
	for _, role := range roles {
		for _, ordinal := range slices.Sorted(maps.Keys(s.Group(role).Servers)) {
			servers = append(servers, s.Server(role, ordinal))
		}
	}
	return servers
}

// Server returns an ordinal of a role, whether or not anything of it exists.
func (s *Snapshot) Server(role Role, ordinal int) Server {
	server := s.Group(role).Servers[ordinal]
	port := s.Spec.TServer.Ports.RPC
	if role == MasterRole {
		port = s.Spec.Master.Ports.RPC
	}
	server.Role, server.Ordinal = role, ordinal
	server.Name = fmt.Sprintf("%s-%s-%d", s.Name, role, ordinal)
	server.Address = fmt.Sprintf("%s.%s.svc.%s:%d", server.Name, s.Namespace, s.Spec.ClusterDomain, port)
	return server
}

// Servers returns the first count ordinals of a role.
func (s *Snapshot) Servers(role Role, count int) []Server {
	servers := make([]Server, count)
	for ordinal := range servers {
		servers[ordinal] = s.Server(role, ordinal)
	}
	return servers
}
