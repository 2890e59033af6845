package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Role is master or tserver.
type Role string

// The roles, as they appear in names and labels.
const (
	MasterRole  Role = "master"
	TServerRole Role = "tserver"
)

// Roles lists both roles.
var Roles = []Role{MasterRole, TServerRole}

// GroupID names the servers of one StatefulSet, by what follows the cluster's name in that of the StatefulSet.
type GroupID string

// The groups that every cluster has. The base group holds the tservers that are in no pool.
const (
	MasterGroup GroupID = "master"
	BaseGroup   GroupID = "tserver"
)

// PoolGroup returns the group of a pool.
func PoolGroup(pool string) GroupID {
	return BaseGroup + GroupID("-"+pool)
}

// Role returns what the group's servers are.
func (id GroupID) Role() Role {
	role, _, _ := strings.Cut(string(id), "-")
	return Role(role)
}

// Pool returns the pool's name, and is empty for the masters and the base group.
func (id GroupID) Pool() string {
	_, pool, _ := strings.Cut(string(id), "-")
	return pool
}

// Path returns where the group is in the spec, for messages.
func (id GroupID) Path() string {
	return "spec." + strings.Replace(string(id), "-", ".pools.", 1)
}

// Group is what exists in Kubernetes for one group.
type Group struct {
	// Set is nil while the StatefulSet does not exist.
	Set *StatefulSet
	// Services is the highest ordinal that has a Service, plus one.
	Services int
	// References describes the Secrets and ConfigMaps that the spec gives these pods. Pools use the base group's.
	References References
	// Recorded is a pool's settings as its StatefulSet or else its claims have them, with no replicas, or nil.
	Recorded *v1alpha1.Pool
	// ClaimsRecord is the NotePool in the claim templates of the group's StatefulSet, whoever owns that, or nil if there is none.
	ClaimsRecord *string
	// Servers holds, by ordinal, those with a pod or a claim.
	Servers map[int]Server
}

// Ordinals returns the highest ordinal that has a pod, a claim or a Service, plus one.
func (g *Group) Ordinals() int {
	count := g.Services
	for ordinal := range g.Servers {
		count = max(count, ordinal+1)
	}
	return count
}

// Server is one ordinal of a group. Name identifies it within the cluster.
type Server struct {
	Role    Role
	Group   GroupID
	Ordinal int
	Name    string
	// Address is the RPC address that Kudu stores for it.
	Address string
	Pod     *Pod
	Claims  []Claim
}

// Group returns a group's objects.
func (s *Snapshot) Group(id GroupID) *Group {
	switch id {
	case MasterGroup:
		return &s.Masters
	case BaseGroup:
		return &s.TServers
	}
	return cmp.Or(s.Pools[id.Pool()], &Group{})
}

// Groups returns the groups of the given roles that are wanted or of which anything exists, in order.
func (s *Snapshot) Groups(roles ...Role) []GroupID {
	var ids []GroupID
	for _, role := range roles {
		if ids = append(ids, GroupID(role)); role == TServerRole {
			pools := slices.AppendSeq(slices.Collect(maps.Keys(s.Pools)), maps.Keys(s.Spec.TServer.Pools))
			slices.Sort(pools)
			for _, pool := range slices.Compact(pools) {
				ids = append(ids, PoolGroup(pool))
			}
		}
	}
	return ids
}

// Wanted returns the number of servers that the spec asks of a group.
func (s *Snapshot) Wanted(id GroupID) int {
	switch id {
	case MasterGroup:
		return int(s.Spec.Master.Replicas)
	case BaseGroup:
		return int(s.Spec.TServer.Replicas)
	}
	return int(s.Spec.TServer.Pools[id.Pool()].Replicas)
}

// Existing returns the servers of the given roles that have a pod or a claim, in order.
func (s *Snapshot) Existing(roles ...Role) []Server {
	var servers []Server
	for _, id := range s.Groups(roles...) {
		for _, ordinal := range slices.Sorted(maps.Keys(s.Group(id).Servers)) {
			servers = append(servers, s.Server(id, ordinal))
		}
	}
	return servers
}

// Server returns an ordinal of a group, whether or not anything of it exists.
func (s *Snapshot) Server(id GroupID, ordinal int) Server {
	server := s.Group(id).Servers[ordinal]
	port := s.Spec.TServer.Ports.RPC
	if id == MasterGroup {
		port = s.Spec.Master.Ports.RPC
	}
	server.Role, server.Group, server.Ordinal = id.Role(), id, ordinal
	server.Name = fmt.Sprintf("%s-%d", s.SetName(id), ordinal)
	server.Address = fmt.Sprintf("%s.%s.svc.%s:%d", server.Name, s.Namespace, s.Spec.ClusterDomain, port)
	return server
}

// Servers returns the first count ordinals of a group.
func (s *Snapshot) Servers(id GroupID, count int) []Server {
	servers := make([]Server, count)
	for ordinal := range servers {
		servers[ordinal] = s.Server(id, ordinal)
	}
	return servers
}

// SetName returns the name of a group's StatefulSet.
func (s *Snapshot) SetName(id GroupID) string {
	return s.Name + "-" + string(id)
}
