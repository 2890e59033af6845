package plan

import (
	"cmp"
	"fmt"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// A server of either role goes in the same order: its claims are marked, its pod stops, and the claims are deleted.

// stillRuns overlooks a dead server's pod that is being deleted. On a dead node, that never ends.
func stillRuns(server cluster.Server) bool {
	return server.Pod != nil && (!server.Pod.Deleting || server.Retired() != cluster.RetiredUnseen)
}

// awaitStop waits until no group of a role has more pods than its count.
func (v *view) awaitStop(role cluster.Role, counts map[cluster.GroupID]int) *turn {
	for _, server := range v.Existing(role) {
		if server.Ordinal >= counts[server.Group] && stillRuns(server) {
			return waiting("Waiting for %s to stop", server.Name)
		}
	}
	for _, id := range v.Groups(role) {
		if set := v.Group(id).Set; set != nil && (set.Replicas > counts[id] || !set.Observed) {
			return waiting("Waiting for StatefulSet %s to shrink", v.SetName(id))
		}
	}
	return nil
}

// deleteRetiredClaims is for servers that are proven unneeded, marked and stopped.
func (v *view) deleteRetiredClaims(servers []cluster.Server) *turn {
	if len(servers) == 0 {
		return nil
	}
	var actions []Action
	var events []Event
	for _, server := range servers {
		deletions := deleteClaimsOf(server)
		if len(deletions) > 0 {
			events = append(events, Event{Reason: "ServerRemoved", Message: fmt.Sprintf("Removed %s and deleted its claims", server.Name)})
		}
		actions = append(actions, deletions...)
	}
	return cmp.Or(doing("Deleting the retired claims", actions, events...), waiting("Waiting for the claims of %s to go", servers[0].Name))
}

func deleteClaimsOf(server cluster.Server) []Action {
	var actions []Action
	for _, claim := range server.Claims {
		if !claim.Deleting {
			actions = append(actions, DeleteClaim{claim})
		}
	}
	return actions
}

// unfinishedRetirements returns the tservers above the count of which more is left than a dead one's claims.
func (v *view) unfinishedRetirements() []cluster.Server {
	return filter(v.Existing(cluster.TServerRole), func(server cluster.Server) bool {
		return v.isBeyondCount(server) && server.Retired() != "" &&
			(server.Retired() == cluster.RetiredEmpty || stillRuns(server) || v.isKnownToKudu(server) || server.Note(cluster.NoteMaintenance) != "")
	})
}

// unretire takes the mark off a server that is needed after all.
func (v *view) unretire() {
	task := Task{Name: "Unretire"}
	for _, server := range v.everyRunning() {
		// A mark on only some claims of a departing server is a retirement that was interrupted.
		if !v.departs(server) || server.Retired() != "" {
			task.Actions = append(task.Actions, noteClaims(server, cluster.NoteRetired, "")...)
		}
	}
	v.schedule(task)
}
