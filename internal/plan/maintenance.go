package plan

import (
	"fmt"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// What we set in Kudu, we unset. Maintenance mode is noted on the claims before
// it is set, and one without a note is a person's.

// kuduPatience is how long Kudu waits by default before it replaces a server's replicas.
const kuduPatience = 5 * time.Minute

// enterMaintenance keeps new tablets off those of the servers that answer.
func (v *view) enterMaintenance(servers []cluster.Server) *turn {
	if !v.led() || v.needsHealing() {
		return nil
	}
	var actions []Action
	for _, server := range servers {
		tserver, answers := v.Kudu.TServerAt(server.Address)
		if !answers || tserver.Maintenance {
			continue
		}
		// The cache may not have them yet, and a mark without a note would never be lifted.
		if len(server.Claims) == 0 {
			return waiting("Waiting for the claims of %s", server.Name)
		}
		if earlier := server.Note(cluster.NoteMaintenance); earlier != "" && earlier != tserver.UUID {
			actions = append(actions, SetMaintenance{v.leaderAddress(), earlier, false})
		}
		actions = append(actions, noteClaims(server, cluster.NoteMaintenance, tserver.UUID)...)
		actions = append(actions, SetMaintenance{v.leaderAddress(), tserver.UUID, true})
	}
	return doing("Keeping new tablets off the servers that are to be emptied", actions)
}

func (v *view) leaveMaintenance(server cluster.Server) []Action {
	uuid := server.Note(cluster.NoteMaintenance)
	if uuid == "" {
		return nil
	}
	return append([]Action{SetMaintenance{v.leaderAddress(), uuid, false}}, noteClaims(server, cluster.NoteMaintenance, "")...)
}

// needsHealing says that Kudu must be free to copy a dead server's replicas to any other.
func (v *view) needsHealing() bool {
	return slices.ContainsFunc(v.running(cluster.TServerRole), func(server cluster.Server) bool {
		_, named := v.named[server.Address]
		return named && v.downFor(server) >= kuduPatience
	})
}

// liftMaintenance ends the maintenance mode that no running operation needs. A pause keeps it, unless Kudu must heal.
func (v *view) liftMaintenance() {
	mayBeNeeded := v.Spec.Paused || v.Rendered == nil && v.Stall == nil
	if !v.led() || mayBeNeeded && !v.needsHealing() {
		return
	}
	emptied := map[string]bool{}
	if v.Plan != nil && !v.needsHealing() {
		for _, server := range v.beingEmptied(v.Plan.Operation) {
			emptied[server.Name] = v.downFor(server) < kuduPatience
		}
	}
	task := Task{Name: "LiftMaintenance"}
	for _, server := range v.running(cluster.TServerRole) {
		if !emptied[server.Name] {
			task.Actions = append(task.Actions, v.leaveMaintenance(server)...)
		}
	}
	if v.schedule(task) {
		v.Unsettled = "Taking servers out of maintenance mode"
	}
}

func (v *view) beingEmptied(operation string) []cluster.Server {
	switch operation {
	case scaleIn.name:
		return v.departing()
	case rebuild.name:
		return v.nextToRebuild()
	}
	return nil
}

// forget returns the actions that unregister an identity. Each master keeps its own list.
func (v *view) forget(tserver cluster.TServer) []Action {
	var actions []Action
	for _, master := range v.Kudu.Masters {
		if slices.Contains(master.Registered, tserver.UUID) {
			actions = append(actions, Unregister{master.Address, tserver.UUID})
		}
	}
	return actions
}

// forgetWipedTServers unregisters an identity that is gone for good: another
// answers at its address, or its server was removed while a master was out of reach.
func (v *view) forgetWipedTServers() {
	if !v.led() {
		return
	}
	task := Task{Name: "ForgetOldIdentities"}
	var servers []cluster.Server
	for _, id := range v.Groups(cluster.TServerRole) {
		servers = append(servers, v.Snapshot.Servers(id, max(v.counts[id], v.Group(id).Services))...)
	}
	for _, server := range servers {
		current, replaced := v.Kudu.TServerAt(server.Address)
		removed := v.isBeyondCount(server) && server.Pod == nil && len(server.Claims) == 0
		for _, tserver := range v.Kudu.TServers {
			if tserver.Address != server.Address || tserver.UUID == current.UUID || !replaced && !removed {
				continue
			}
			actions := v.forget(tserver)
			// The note of our maintenance mode may have gone with the claim.
			if tserver.Maintenance {
				actions = slices.Insert(actions, 0, Action(SetMaintenance{v.leaderAddress(), tserver.UUID, false}))
			}
			task.Actions = append(task.Actions, actions...)
			if replaced && len(actions) > 0 {
				v.EvenOutPending = true
				task.Events = append(task.Events, Event{true, "ServerReplaced",
					fmt.Sprintf("%s came back with empty disks, as %s. Unregistered its old identity, %s", server.Name, current.UUID, tserver.UUID)})
			}
		}
	}
	for _, tserver := range filter(v.Kudu.TServers, func(t cluster.TServer) bool { return v.isOnlyAMark(t) || v.lostItsNote(t) }) {
		task.Actions = append(task.Actions, SetMaintenance{v.leaderAddress(), tserver.UUID, false})
	}
	if v.schedule(task) {
		v.Unsettled = "Unregistering identities that no longer exist"
	}
}

// isOnlyAMark says that maintenance mode is all that is left of an identity whose disks are gone. A master
// that restarts forgets its address, and keeps the mark.
func (v *view) isOnlyAMark(tserver cluster.TServer) bool {
	return tserver.Maintenance && tserver.Address == "" && v.Kudu.Problem == "" && !slices.ContainsFunc(v.existing, func(s cluster.Server) bool {
		return v.identity(s) == tserver.UUID || v.identity(s) == "" && s.Role == cluster.TServerRole && !v.isBeyondCount(s)
	})
}

// lostItsNote says that an identity in maintenance mode was given new disks, on which no server has
// answered yet. Kudu could not replace its replicas for as long as the new pod does not start.
func (v *view) lostItsNote(tserver cluster.TServer) bool {
	return tserver.Maintenance && slices.ContainsFunc(v.existing, func(s cluster.Server) bool {
		return s.Address == tserver.Address && !v.answers(s) && len(s.Claims) > 0 && !slices.ContainsFunc(s.Claims, func(c cluster.Claim) bool {
			return c.Restored || c.Created.Before(v.Created) || c.Notes[cluster.NoteServerUUID]+c.Notes[cluster.NoteMaintenance] != ""
		})
	})
}
