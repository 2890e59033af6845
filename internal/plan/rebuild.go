package plan

import (
	"cmp"
	"fmt"
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// rebuild gives one server at a time new, empty disks: because its claim was deleted, because
// its volume is tied to a node that it can no longer use, or because a KuduOperation asks for it.
var rebuild = operation{
	name: "Rebuild",
	wanted: func(v *view) bool {
		// A master outside the list uses up the disruption budget until ChangeMasters has dealt with it.
		due := v.nextToRebuild()
		return len(due) > 0 && !slices.ContainsFunc(v.running(due[0].Role), v.isUnlisted)
	},
	refusal: (*view).rebuildRefusal,
	steps:   always(emptyServer, replaceDisks, startServers, evenOutReplicas, evenOutLeaders),
}

// rebuildDown is rebuild for a server that is down, which a scale-in may be waiting for.
var rebuildDown = operation{
	name: rebuild.name,
	wanted: func(v *view) bool {
		return slices.ContainsFunc(v.nextToRebuild(), func(s cluster.Server) bool { return !s.Pod.Serves() })
	},
	refusal: rebuild.refusal,
	steps:   rebuild.steps,
}

func hasDeletedClaim(server cluster.Server) bool {
	return slices.ContainsFunc(server.Claims, func(c cluster.Claim) bool { return c.Deleting })
}

// stranded says why a server's pod could not be scheduled again, or is empty.
func stranded(server cluster.Server) string {
	claim, _ := cluster.First(server.Claims, func(c cluster.Claim) bool { return c.Stranded != "" })
	return claim.Stranded
}

// whyRetireDisks says why the operator is to delete a server's claims, or is empty.
func (v *view) whyRetireDisks(server cluster.Server) string {
	if r := v.replacementOf(server); r != nil {
		return askedBy(r)
	}
	if v.Spec.RebuildOnLostNode && !v.departs(server) {
		return stranded(server)
	}
	return ""
}

// nextToRebuild returns at most one server. One that is down goes first, since it holds up the others.
func (v *view) nextToRebuild() []cluster.Server {
	due := filter(v.everyRunning(), func(s cluster.Server) bool {
		return hasDeletedClaim(s) || v.whyRetireDisks(s) != ""
	})
	for _, urgent := range []func(cluster.Server) bool{
		func(s cluster.Server) bool { return !s.Pod.Serves() && hasDeletedClaim(s) },
		func(s cluster.Server) bool { return !s.Pod.Serves() },
		hasDeletedClaim,
		func(s cluster.Server) bool { return s.Note(cluster.NoteMaintenance) != "" },
	} {
		if server, found := cluster.First(due, urgent); found {
			return []cluster.Server{server}
		}
	}
	return due[:min(1, len(due))]
}

// rebuildRefusal keeps the only copy of anything from being given up.
func (v *view) rebuildRefusal() *Stall {
	victim := v.nextToRebuild()[0]
	return v.refusalToRebuild(victim, cmp.Or(v.whyRetireDisks(victim), stranded(victim), "its claim was deleted, and goes as soon as its pod does"))
}

func (v *view) refusalToRebuild(victim cluster.Server, why string) *Stall {
	if victim.Pod == nil || victim.Pod.Deleting {
		return nil
	}
	if victim.Role == cluster.MasterRole {
		if len(v.held.MasterList) < 3 {
			return stalled("OnlyCopy", "%s needs a new disk, because %s, but no other master could take over. Do not delete its pod. Raise spec.master.replicas to 3.", victim.Name, why)
		}
		return nil
	}
	for _, tablet := range v.tabletsOn(victim) {
		switch {
		case tablet.ReplicationFactor >= 3:
		case !victim.Pod.Up:
			return stalled("OnlyCopy", "%s needs a new disk, because %s, but table %q has no other copy. Bring the node back, or drop the table.", victim.Name, why, tablet.TableName)
		case tablet.ReplicationFactor >= v.count:
			return stalled("OnlyCopy", "%s needs a new disk, because %s, but no other tserver could take table %q. Do not delete its pod. Raise spec.tserver.replicas.", victim.Name, why, tablet.TableName)
		}
	}
	return nil
}

// emptyServer moves off what other servers can take, so that those tablets never lack a replica.
var emptyServer = step{"MoveReplicasOff", func(v *view) *turn {
	due := v.nextToRebuild()
	if len(due) == 0 || due[0].Role == cluster.MasterRole || !due[0].Pod.Serves() || v.replacementOf(due[0]) != nil && v.isTheTrouble(due[0]) {
		return nil
	}
	if now := cmp.Or(v.tabletsAreHealthy(), v.enterMaintenance(due)); now != nil {
		return now
	}
	v.EvenOutPending = true
	servers, tablets := v.layout(due)
	takers := len(filter(servers, func(s placement.Server) bool { return !s.Draining && !s.Fixed }))
	moves, err := placement.Drain(servers, filter(tablets, func(t placement.Tablet) bool { return len(t.Replicas) <= takers }))
	if err != nil {
		// With too little room, Raft rebuilds the replicated tablets afterwards.
		if moves, err = placement.Drain(servers, filter(tablets, func(t placement.Tablet) bool { return len(t.Replicas) < 3 })); err != nil {
			return blocked(ruleTabletsKeep, "%s holds the only copy of some tablets: %v", due[0].Name, err)
		}
	}
	if len(moves)+v.movesInFlight() == 0 {
		return nil
	}
	return v.moving(moves)
}}

var replaceDisks = step{"ReplaceDisks", func(v *view) *turn {
	due := v.nextToRebuild()
	if len(due) == 0 {
		return nil
	}
	victim := due[0]
	if victim.Pod == nil || victim.Pod.Deleting {
		return waiting("Waiting for the old pod and claims of %s to go", victim.Name)
	}
	v.WantLag = true
	if !v.led() || !v.Kudu.LagKnown {
		return cmp.Or(v.snapshotIsComplete(), readingAgain())
	}
	if danger, outage := v.dangerOfStopping(victim); danger != nil || outage != "" {
		return cmp.Or(danger, blocked(ruleTabletsKeep, "%s holds the only copy of some data", victim.Name))
	}
	// A claim that was deleted takes no other with it. The start script sets the remains aside.
	deletions := []Action{}
	if v.whyRetireDisks(victim) != "" {
		deletions = append(deletions, deleteClaimsOf(victim)...)
	}
	done := Event{true, "Rebuilding", fmt.Sprintf("Giving %s new disks, because %s", victim.Name, cmp.Or(v.whyRetireDisks(victim), "its claim was deleted"))}
	if !v.isBroken(victim) {
		return v.stopServer(victim, append([]Action{EvictPod{Server: victim, DryRun: true}}, deletions...), done)
	}
	return cmp.Or(v.oneServerAtATime(victim), doing("Replacing the disks of "+victim.Name, append(deletions, DeletePod{victim}), done))
}}
