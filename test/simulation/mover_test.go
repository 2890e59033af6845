package simulation

import (
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// The real mover waits 20 seconds for anything but a copy.
const moverPatience = 4

// mover stands in for that of internal/hook, which is tested on real Kudu.
type mover struct {
	cluster.Mover
	plan.Run
	plannedFrom     time.Time
	idle            int
	stopped, failed bool
}

func (w *world) steerMover(decision plan.Decision) {
	switch o := w.operator; {
	case o.mover != nil:
		o.mover.stopped = o.mover.stopped || o.mover.Goal != decision.Goal
	case decision.Run != nil && !o.crashed:
		o.mover = &mover{Mover: cluster.Mover{Goal: decision.Goal}, Run: *decision.Run, plannedFrom: o.reading.ReadAt}
		o.mover.MovesLeft, o.mover.HandoffsLeft = len(decision.Run.Moves), len(decision.Run.Handoffs)
		w.say("  mover: %v %v", decision.Run.Moves, decision.Run.Handoffs)
	}
}

func (w *world) tablet(name string) *raft {
	found, _ := cluster.First(w.tablets, func(r *raft) bool { return r.name == name })
	return found
}

func (w *world) runMover() {
	o := w.operator
	m := o.mover
	if m == nil || !w.prompt() {
		return
	}
	if !m.stopped {
		for _, handoff := range m.Handoffs {
			m.failed = !w.call(func() bool { return handOff(w.tablet(handoff.Tablet), w.instance(handoff.To)) }) || m.failed
		}
		if len(m.Handoffs) == 0 && w.moveReplicas(m) {
			if m.idle++; m.idle <= moverPatience {
				return
			}
			m.failed = true
		}
		if delete(o.failures, plan.MoverTask); m.failed {
			o.failures[plan.MoverTask] = "failed"
		}
	}
	o.mover, o.actedAt = nil, w.moment()
}

// moveReplicas returns whether any work is left.
func (w *world) moveReplicas(m *mover) (busy bool) {
	m.Moves = filter(m.Moves, func(move placement.Move) bool { return !w.call(func() bool { return w.startMove(m, move) }) })
	for _, r := range w.tablets {
		busy = busy || slices.ContainsFunc(r.members, func(m *member) bool { return m.leaving })
		if r.leader == nil || !r.member(r.leader).leaving {
			continue
		}
		if next, found := cluster.First(r.members, func(m *member) bool { return m.voter && m.running && !m.leaving }); found {
			handOff(r, next.instance)
		}
	}
	return busy || len(m.Moves) > 0
}

func (w *world) startMove(m *mover, move placement.Move) bool {
	r, from, to := w.tablet(move.Tablet), w.instance(move.From), w.instance(move.To)
	healthy := r.voters(func(m *member) bool { return m.running && !m.leaving })
	if r.leader == nil || r.member(from) == nil || r.member(to) != nil || !to.running || healthy < max(r.factor, len(r.members)) {
		return false
	}
	w.require(to.fullSince.IsZero() || to.fullSince.After(m.plannedFrom), "NoMoveFillsADisk", "%s is moved to %s", r.name, to.server.name)
	r.member(from).leaving, r.members, m.idle = true, append(r.members, &member{instance: to}), 0
	w.counts["replica moves"]++
	return true
}
