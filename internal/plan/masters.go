package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

var (
	// repairMasters replaces the members that have lost their catalog.
	repairMasters = operation{
		name: "RepairMasters",
		wanted: func(v *view) bool {
			return len(v.lostMasters()) > 0 || v.lastOperation() == "RepairMasters" && v.held.MayJoin != cluster.NoMaster
		},
		steps: always(removeLostMasters, joinMaster),
	}
	// changeMasters adds or removes one member at a time. Tservers read their list
	// only as they start, so they get the final one before any new master can lead.
	changeMasters = operation{
		name: "ChangeMasters",
		wanted: func(v *view) bool {
			wanted, list := int(v.Spec.Master.Replicas), v.held.MasterList
			return !v.held.MayFound && (len(list) != wanted || list[wanted-1] != wanted-1 || v.held.MayJoin != cluster.NoMaster || len(v.removedMasters()) > 0)
		},
		steps: always(deleteRemovedMasters, restartTServersForMasters, joinMaster, addMaster, removeMaster, evenOutRestartedLeaders),
	}
)

const (
	// A listed master that runs this long without joining has given up trying, which it does only as it starts.
	joinPatience = time.Minute
	// One that has just joined, or just been promoted, is silent for a moment, with the fault of its empty start still on show.
	newMemberGrace = 15 * time.Second
)

// lostMasters returns the members whose identity no longer exists.
func (v *view) lostMasters() []cluster.Server {
	return filter(v.running(cluster.MasterRole), func(server cluster.Server) bool {
		member, isMember := v.Kudu.MemberAt(server.Address)
		if master, answers := v.Kudu.MasterAt(server.Address); !isMember || answers {
			return isMember && master.UUID != member.UUID
		}
		if server.Pod == nil || server.Pod.Fault == nil || v.isSuspended(server) || !v.Kudu.ReadAt.After(server.Pod.Created) {
			return false
		}
		if v.Kudu.ReadAt.Sub(v.MembersSince[cluster.Membership{UUID: member.UUID, Voter: member.Voter}]) < newMemberGrace {
			return false
		}
		fault := server.Pod.Fault
		return member.Voter && lacksCatalog(fault) || !member.Voter && fault.Crashes > 0 && !fault.Retrying
	})
}

func lacksCatalog(fault *cluster.Fault) bool {
	// The second is Kudu's answer to a new identity whose old one is still a member.
	return strings.HasPrefix(fault.Message, "EmptyMaster:") || strings.Contains(fault.Message, "only supports adding one master at a time")
}

var removeLostMasters = step{"RemoveLostMasters", func(v *view) *turn {
	lost := v.lostMasters()
	if len(lost) == 0 {
		return nil
	}
	if !v.led() || v.members() == nil {
		return v.awaitMasters()
	}
	// A master joins only while all that are listed answer, so a second lost one goes first.
	if len(v.held.MasterList) > len(v.members()) {
		return v.shortenMasterList()
	}
	if now := v.awaitMasterFiles(); now != nil {
		return now
	}
	member, _ := v.Kudu.MemberAt(lost[0].Address)
	return doing("Removing the old identity of "+lost[0].Name, []Action{RemoveMaster{v.leaderAddress(), member}},
		Event{true, "ServerReplaced", fmt.Sprintf("%s has lost its catalog, and will copy the others'. Removed its old identity, %s", lost[0].Name, member.UUID)})
}}

var joinMaster = step{"JoinMaster", func(v *view) *turn {
	if !v.led() || v.members() == nil {
		return v.awaitMasters()
	}
	if v.held.MayJoin == cluster.NoMaster {
		return nil
	}
	return waiting("Waiting for %s to copy the catalog and vote", v.Server(cluster.MasterGroup, v.held.MayJoin).Name)
}}

var restartTServersForMasters = step{"RestartTServers", func(v *view) *turn {
	if v.held.PublishedMasters < int(v.Spec.Master.Replicas) {
		return waiting("Waiting for the new masters' Services")
	}
	uninformed := slices.ContainsFunc(v.running(cluster.TServerRole), func(s cluster.Server) bool {
		return s.Pod != nil && s.Pod.Started.Masters < v.held.PublishedMasters
	})
	if uninformed {
		return v.restartRole(cluster.TServerRole)
	}
	return v.awaitRestarted(cluster.TServerRole)
}}

var addMaster = step{"AddMaster", func(v *view) *turn {
	next, missing := cluster.First(v.Snapshot.Servers(cluster.MasterGroup, int(v.Spec.Master.Replicas)), func(s cluster.Server) bool {
		return !slices.Contains(v.held.MasterList, s.Ordinal)
	})
	if !missing {
		return nil
	}
	if len(v.held.MasterList) > len(v.members()) {
		return v.shortenMasterList()
	}
	for _, ordinal := range v.held.MasterList {
		if server := v.Server(cluster.MasterGroup, ordinal); !v.caughtUp(server) {
			return blocked(ruleMastersKeep, "Waiting for %s to be up and to catch up", server.Name)
		}
	}
	return cmp.Or(v.awaitMasterFiles(), doing("Adding "+next.Name, v.recordMasters(append(slices.Clone(v.held.MasterList), next.Ordinal))))
}}

var removeMaster = step{"RemoveMaster", func(v *view) *turn {
	list := v.held.MasterList
	victim := v.Server(cluster.MasterGroup, list[len(list)-1])
	if victim.Ordinal < int(v.Spec.Master.Replicas) {
		return nil
	}
	if len(list) > len(v.members()) {
		return v.shortenMasterList()
	}
	member, _ := v.Kudu.MemberAt(victim.Address)
	others := filter(v.Kudu.MasterConfig, func(m cluster.MasterMember) bool { return m != member && m.Voter })
	if sound := filter(others, func(m cluster.MasterMember) bool { return !m.Lagging }); len(sound) <= len(others)/2 || len(sound) < len(others) && !member.Lagging {
		return blocked(ruleMastersKeep, "%s is needed while only %d of the other %d masters are caught up", victim.Name, len(sound), len(others))
	}
	// One that misses the change would keep the removed one on the list, from where it can add itself back.
	for _, server := range v.Snapshot.Servers(cluster.MasterGroup, int(v.Spec.Master.Replicas)) {
		if !v.caughtUp(server) {
			return blocked(ruleMastersKeep, "Waiting for %s to be up and to catch up", server.Name)
		}
		if len(list) <= 3 && hasDeletedClaim(server) {
			return blocked(ruleMastersKeep, "%s is needed, because the claim of %s was deleted. Set spec.master.replicas to 3 until it is rebuilt", victim.Name, server.Name)
		}
	}
	// It stays up until it is out of the config, since of two masters neither can be spared.
	return cmp.Or(v.awaitMasterFiles(), v.relieveMaster(victim), doing("Removing "+victim.Name, []Action{RemoveMaster{v.leaderAddress(), member}}))
}}

// removedMasters returns those above the count that still have a pod or a claim.
func (v *view) removedMasters() []cluster.Server {
	return filter(v.Existing(cluster.MasterRole), func(s cluster.Server) bool {
		return v.isBeyondCount(s) && (s.Pod != nil || hasOwnClaim(s))
	})
}

// A removed master's disk has a Raft config that is no longer true, so its claim is not kept.
var deleteRemovedMasters = step{"DeleteRemovedMasters", func(v *view) *turn {
	removed := v.removedMasters()
	if len(removed) == 0 {
		return nil
	}
	if !v.led() || v.members() == nil {
		return v.awaitMasters()
	}
	var marks []Action
	for _, server := range removed {
		marks = append(marks, noteClaims(server, cluster.NoteRetired, cluster.RetiredEmpty)...)
	}
	return cmp.Or(doing("Marking the claims of removed masters as retired", marks), v.awaitStop(cluster.MasterRole, v.counts), v.deleteRetiredClaims(removed))
}}

func (v *view) awaitMasters() *turn {
	if !v.Fresh {
		return readingAgain()
	}
	return blocked(ruleSnapshotIsComplete, "The masters' Raft config cannot be read: %s", cmp.Or(v.Kudu.Problem, "it has a member that is not one of this cluster's pods"))
}
