package plan

import (
	"fmt"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// restart replaces the outdated pods, one at a time, in the order that Kudu asks of an upgrade.
var restart = operation{
	name:   "Restart",
	wanted: func(v *view) bool { return slices.ContainsFunc(v.everyRunning(), v.isOutdated) },
	steps: func(v *view) []step {
		if v.goesBack() {
			return []step{restartMasters, restartTServers, evenOutRestartedLeaders}
		}
		return []step{restartTServers, restartMasters, evenOutRestartedLeaders}
	},
}

// suspend restarts one pod without Kudu, or with it again.
var suspend = operation{
	name:   "Suspend",
	wanted: func(v *view) bool { return slices.ContainsFunc(v.everyRunning(), v.suspensionChanged) },
	steps: always(step{"RestartServer", func(v *view) *turn {
		if server, found := cluster.First(v.everyRunning(), v.suspensionChanged); found {
			return v.restartServer(server)
		}
		return nil
	}}),
}

var (
	restartTServers = step{"RestartTServers", func(v *view) *turn { return v.restartRole(cluster.TServerRole) }}
	restartMasters  = step{"RestartMasters", func(v *view) *turn { return v.restartRole(cluster.MasterRole) }}

	// A restarted tserver leads nothing until it is given leaders.
	evenOutRestartedLeaders = step{evenOutLeadersName, (*view).spreadLeaders}
)

func (v *view) isOutdated(server cluster.Server) bool {
	return v.outdated(server) != ""
}

// isSuspended is false for a pod that has started Kudu by itself, as it does once the suspension ends.
func (v *view) isSuspended(server cluster.Server) bool {
	return server.Pod != nil && !server.Pod.Up && server.Pod.Started.Suspend == server.Name
}

func (v *view) suspensionChanged(server cluster.Server) bool {
	return server.Pod != nil && !server.Pod.Deleting && v.isSuspended(server) != (v.Spec.Suspend == server.Name)
}

func (v *view) restartRole(role cluster.Role) *turn {
	outdated := filter(v.running(role), v.isOutdated)
	if len(outdated) == 0 {
		return v.awaitRestarted(role)
	}
	// From the highest ordinal down, but the leader master last.
	victim := outdated[len(outdated)-1]
	if victim.Address == v.leaderAddress() {
		victim = outdated[max(0, len(outdated)-2)]
	}
	// But first one that is unwell, or the others would wait for it.
	if unwell, found := cluster.First(outdated, func(s cluster.Server) bool { return !s.Pod.Ready() || s.Pod.Fault != nil || !v.answers(s) }); found {
		victim = unwell
	}
	now := v.restartServer(victim)
	now.left = len(outdated)
	return now
}

// awaitRestarted holds a step until its last pod is back, and does not hold it for the other role's sake.
func (v *view) awaitRestarted(role cluster.Role) *turn {
	if last := v.lastStep(v.lastOperation(), restartStepOf(role)); last.Progress == nil || last.State == v1alpha1.StepDone {
		return nil
	}
	if !v.Fresh {
		return readingAgain()
	}
	if now := v.badChangeStops(); now != nil {
		return now
	}
	// Its gate opens in this pass. A step that ended now would leave the cluster Degraded for a moment.
	if last, found := cluster.First(v.running(role), func(s cluster.Server) bool { return s.Pod.Serves() && !s.Pod.Ready() && v.mayOpenGate(s) }); found {
		return waiting("Waiting for %s to be ready", last.Name)
	}
	return v.oneServerAtATime(cluster.Server{Role: role})
}

func restartStepOf(role cluster.Role) string {
	if role == cluster.MasterRole {
		return "RestartMasters"
	}
	return "RestartTServers"
}

func (v *view) restartServer(victim cluster.Server) *turn {
	if !v.templateIsLive(victim) {
		return waiting("Waiting for the %ss' StatefulSet to take the new template", victim.Role)
	}
	if v.isBroken(victim) {
		return waiting("Replacing %s, which is not running", victim.Name)
	}
	if hasDeletedClaim(victim) {
		return blocked(ruleTabletsKeep, "%s would lose its disk, because its claim was deleted", victim.Name)
	}
	if victim.Name != v.Spec.Suspend {
		if now := v.badChangeStops(); now != nil {
			return now
		}
	}
	done := Event{Reason: "Restarted", Message: fmt.Sprintf("Restarted %s, because %s", victim.Name, v.outdated(victim))}
	return v.stopServer(victim, nil, done)
}

// isBroken says that a pod does nothing for the cluster, so that stopping it takes nothing away.
func (v *view) isBroken(server cluster.Server) bool {
	return server.Pod != nil && !server.Pod.Up && !server.Pod.Deleting && !v.answers(server)
}

// replaceBrokenPods puts repair before gates: a broken, outdated pod goes even while the cluster is unhealthy.
func (v *view) replaceBrokenPods() {
	for _, server := range v.everyRunning() {
		if why := v.outdated(server); why != "" && v.Fresh && v.isBroken(server) && v.templateIsLive(server) && !hasDeletedClaim(server) {
			v.schedule(Task{
				Name:    "Replace " + server.Name,
				Actions: []Action{DeletePod{server}},
				Events:  []Event{{Reason: "Restarted", Message: fmt.Sprintf("Restarted %s, which was not running, because %s", server.Name, why)}},
			})
		}
	}
}
