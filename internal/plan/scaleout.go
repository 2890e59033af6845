package plan

import (
	"cmp"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// New pods come with the release, whatever else is going on. These operations wait for them and finish up.
var (
	create = operation{
		name:   "Create",
		wanted: func(v *view) bool { return v.SettledTServers == 0 },
		steps:  settle,
	}
	scaleOut = operation{
		name:   "ScaleOut",
		wanted: func(v *view) bool { return v.wanted > v.SettledTServers && v.atWantedCounts() },
		steps:  settle,
	}
	rebalance = operation{
		name: "Rebalance",
		wanted: func(v *view) bool {
			unrefused := v.atWantedCounts()
			return unrefused && (v.SettledTServers != v.count || v.rebalanceRequested()) || v.EvenOutPending && (unrefused && v.evensOut() || v.movesInFlight() > 0)
		},
		steps: settle,
	}

	settle = always(startServers, evenOutReplicas, evenOutLeaders)
)

const (
	evenOutReplicasName = "EvenOutReplicas"
	evenOutLeadersName  = "EvenOutLeaders"
)

func (v *view) evensOut() bool {
	return v.Spec.Rebalance.Enabled == nil || *v.Spec.Rebalance.Enabled || v.rebalanceRequested()
}

var startServers = step{"StartServers", func(v *view) *turn {
	if v.SettledTServers != v.count {
		v.EvenOutPending = true
	}
	if !v.Fresh {
		return readingAgain()
	}
	if trouble := cmp.Or(v.masterTrouble(), v.tserverTrouble()); trouble != "" {
		return waiting("%s", trouble)
	}
	v.SettledTServers = v.count
	return nil
}}

var evenOutReplicas = step{evenOutReplicasName, func(v *view) *turn {
	if !v.EvenOutPending && !v.rebalanceRequested() || !v.evensOut() && v.rebalancerIsAtWork() {
		return v.finishWithdrawnMoves()
	}
	if v.runningRebalancer() > 0 {
		return v.followRebalancer()
	}
	if now := v.snapshotIsComplete(); now != nil {
		return now
	}
	// The planner would take our own maintenance mode for a person's, and leave that server empty.
	if server, found := cluster.First(v.running(cluster.TServerRole), func(s cluster.Server) bool { return s.Note(cluster.NoteMaintenance) != "" }); found {
		return waiting("Taking %s out of maintenance mode", server.Name)
	}
	var moves []placement.Move
	if v.evensOut() && v.atWantedCounts() {
		if now := v.tabletsAreHealthy(); now != nil {
			return now
		}
		if v.usesKudusRebalancer() {
			return v.startRebalancer()
		}
		var err error
		if moves, err = placement.Rebalance(v.layout(nil)); err != nil {
			return waiting("Cannot plan the moves: %v", err)
		}
	}
	// Even with evening out turned off, a move that has begun is finished.
	if len(moves)+v.movesInFlight() == 0 {
		return nil
	}
	return v.moving(moves)
}}

var evenOutLeaders = step{evenOutLeadersName, func(v *view) *turn {
	now := v.spreadLeaders()
	if now == nil && v.evensOut() && v.atWantedCounts() {
		v.EvenOutPending = false
	}
	return now
}}

func (v *view) spreadLeaders() *turn {
	if !v.evensOut() || !v.atWantedCounts() {
		return nil
	}
	if now := v.tabletsAreHealthy(); now != nil {
		return now
	}
	return handingOff("Handing leaders off", Handoffs(v.Kudu))
}

func (v *view) moving(moves []placement.Move) *turn {
	now := &turn{message: "Moving replicas", run: &Run{Moves: moves, Limits: cluster.LimitsOf(v.Spec.Rebalance)}, left: len(moves) + v.movesInFlight()}
	for _, move := range moves {
		now.bytesLeft += move.Bytes
	}
	return now
}

// handingOff returns nil if there is nothing to hand off.
func handingOff(message string, handoffs []placement.Handoff) *turn {
	if len(handoffs) == 0 {
		return nil
	}
	return &turn{message: message, run: &Run{Handoffs: handoffs}, left: len(handoffs)}
}

func (v *view) movesInFlight() int {
	return len(filter(v.Kudu.Tablets, func(t cluster.Tablet) bool {
		_, leaving := cluster.First(t.Members, func(m cluster.Member) bool { return m.Leaving })
		return leaving
	}))
}
