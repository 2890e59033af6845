package plan

import (
	"slices"
	"strconv"
	"strings"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Kudu starts a master only if its address list is its Raft config, or that and
// one more. So the list is recorded on the claims, and changes by one at a time.

const maxMasters = 5

func (v *view) recordedMasters() ([]int, bool) {
	var ordinals []int
	for field := range strings.SplitSeq(v.note(cluster.NoteMasters), ",") {
		ordinal, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || ordinal < 0 || ordinal >= maxMasters {
			return nil, false
		}
		ordinals = append(ordinals, ordinal)
	}
	slices.Sort(ordinals)
	return slices.Compact(ordinals), true
}

func formatOrdinals(ordinals []int) string {
	fields := make([]string, len(ordinals))
	for i, ordinal := range ordinals {
		fields[i] = strconv.Itoa(ordinal)
	}
	return strings.Join(fields, ",")
}

// masterList returns the ordinals in the masters' own address list.
func (v *view) masterList() []int {
	list, recorded := v.recordedMasters()
	if !recorded {
		list = nil
		for ordinal := range v.firstMasterCount() {
			list = append(list, ordinal)
		}
	}
	// A restored volume or a person may have left a list that Kudu would refuse.
	if members := v.members(); v.led() && members != nil && (len(without(members, list)) > 0 || len(without(list, members)) > 1) {
		return members
	}
	return list
}

// firstMasterCount is the count of a cluster of which nothing is recorded yet. It
// stays as it was first rendered, since empty masters added later could outvote the first.
func (v *view) firstMasterCount() int {
	if masters := filter(v.inherited(), func(s cluster.Server) bool { return s.Role == cluster.MasterRole }); len(masters) > 0 {
		return min(maxMasters, (masters[len(masters)-1].Ordinal+1)|1)
	}
	if set := v.Masters.Set; set != nil && set.Replicas > 0 {
		return min(maxMasters, set.Replicas)
	}
	return int(v.Spec.Master.Replicas)
}

// members returns the ordinals in the masters' Raft config, or nil if that is unknown or has a stranger in it.
func (v *view) members() []int {
	var ordinals []int
	for _, server := range v.Snapshot.Servers(cluster.MasterGroup, maxMasters) {
		if _, member := v.Kudu.MemberAt(server.Address); member {
			ordinals = append(ordinals, server.Ordinal)
		}
	}
	if len(ordinals) != len(v.Kudu.MasterConfig) {
		return nil
	}
	return ordinals
}

// masterCount also keeps the pod of a wanted master that waits outside the list for its turn to join.
func (v *view) masterCount(list []int) int {
	count := list[len(list)-1] + 1
	// One that joined just as it was taken off the list may be needed for a majority.
	next := v.Server(cluster.MasterGroup, count)
	if _, member := v.Kudu.MemberAt(next.Address); member || v.Kudu.ClusterID == "" && next.Note(cluster.NoteClusterID) != "" && next.Retired() == "" {
		count++
	}
	for count < int(v.Spec.Master.Replicas) {
		next = v.Server(cluster.MasterGroup, count)
		if next.Pod == nil || next.Pod.Deleting || next.Retired() != "" || v.Masters.Set == nil || v.Masters.Set.Replicas <= count {
			break
		}
		count++
	}
	return count
}

// isUnlisted says that a master waits outside the list. One that was a member cannot start until it is back in it.
func (v *view) isUnlisted(server cluster.Server) bool {
	return server.Role == cluster.MasterRole && !slices.Contains(v.held.MasterList, server.Ordinal)
}

// joiningMaster returns the one listed and wanted master that is not a voter yet.
func (v *view) joiningMaster(list []int) int {
	if v.Kudu.ClusterID == "" || v.foreignCatalog() != nil || v.members() == nil {
		return cluster.NoMaster
	}
	outside := filter(list, func(ordinal int) bool {
		member, _ := v.Kudu.MemberAt(v.Server(cluster.MasterGroup, ordinal).Address)
		return !member.Voter
	})
	if len(outside) != 1 || outside[0] >= int(v.Spec.Master.Replicas) {
		return cluster.NoMaster
	}
	return outside[0]
}

// recordMasters writes a new list on one claim, the first that is read. The next pass copies it to the others.
func (v *view) recordMasters(list []int) []Action {
	for _, server := range v.Existing(cluster.Roles...) {
		for _, claim := range server.Claims {
			if claim.Notes[cluster.NoteMasters] != "" {
				return []Action{NoteClaim{claim, map[string]string{cluster.NoteMasters: formatOrdinals(slices.Sorted(slices.Values(list)))}}}
			}
		}
	}
	return nil
}

// shortenMasterList takes one that is no member off the list. A member that missed its removal
// has the longer config on its disk, and Kudu would never start it with the shorter list.
func (v *view) shortenMasterList() *turn {
	lost := v.lostMasters()
	for _, ordinal := range v.members() {
		server := v.Server(cluster.MasterGroup, ordinal)
		if member, _ := v.Kudu.MemberAt(server.Address); member.Voter && member.Lagging && !slices.ContainsFunc(lost, func(s cluster.Server) bool { return s.Name == server.Name }) {
			return blocked(ruleMastersKeep, "Waiting for %s to be up and to catch up", server.Name)
		}
	}
	return doing("Shortening the masters' list", v.recordMasters(v.members()))
}

// settleListedMaster has a listed master that is no member join, or leave the list. Any operation may be waiting for that.
func (v *view) settleListedMaster() {
	outside := without(v.held.MasterList, v.members())
	if !v.led() || v.members() == nil || len(outside) != 1 {
		return
	}
	switch server := v.Server(cluster.MasterGroup, outside[0]); {
	case server.Ordinal >= int(v.Spec.Master.Replicas):
		if now := v.shortenMasterList(); now != nil {
			v.schedule(Task{Name: "ShortenMasterList", Actions: now.task.Actions})
		}
	case server.Ordinal == v.held.MayJoin && server.Pod.Serves() && v.Now.Sub(server.Pod.Since) > joinPatience:
		v.schedule(Task{Name: "RestartUnjoinedMaster", Actions: []Action{DeletePod{server}}})
	}
}

func without(ordinals, others []int) []int {
	return filter(ordinals, func(ordinal int) bool { return !slices.Contains(others, ordinal) })
}
