package hook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu"
)

var errConfigPending = errors.New("a config change is not committed")

// move starts one move unless it is in flight, and follows it until the old replica has left the config.
func (m *mover) move(ctx context.Context, task *moverTask, freeSlot func()) error {
	group := m.follow(task)
	if !task.inFlight {
		if err := m.checkServers(append([]string{task.To}, task.members...)...); err != nil {
			return err
		}
		if err := group.drive(ctx, func(state kudu.Consensus) error { return group.start(ctx, task, state) }); err != nil {
			return err
		}
	}
	flight := &moveInFlight{raftGroup: group, task: task, target: task.To, freeSlot: freeSlot}
	return group.drive(ctx, func(state kudu.Consensus) error { return flight.advance(ctx, state) })
}

func (g *raftGroup) start(ctx context.Context, task *moverTask, state kudu.Consensus) error {
	source, _ := state.Peer(task.From)
	if _, added := state.Peer(task.To); added && source.Leaving {
		// An earlier attempt went through, though its answer was lost.
		return nil
	}
	if err := readyToMove(task, state, g.tablets[g.tablet].ReplicationFactor); err != nil {
		return err
	}
	// Kudu would wait five minutes for a target that is down.
	if err := g.client.CheckIdentity(ctx, g.server(task.To)); err != nil {
		return serverTrouble{task.To, err}
	}
	leader, _ := state.Peer(state.Leader)
	return g.client.StartMove(ctx, leader.Server, g.tablet, state.Index, task.From, g.server(task.To))
}

// readyToMove requires the config that the plan assumed, with every member a healthy voter.
func readyToMove(task *moverTask, state kudu.Consensus, replicationFactor int) error {
	if state.Pending != nil {
		return errConfigPending
	}
	var members []string
	for _, peer := range state.Peers {
		if peer.Leaving {
			return departure{fmt.Errorf("someone else is moving it off tserver %s", peer.UUID)}
		}
		members = append(members, peer.UUID)
	}
	slices.Sort(members)
	if !slices.Equal(members, task.members) || !slices.Contains(members, task.From) || slices.Contains(members, task.To) {
		return departure{fmt.Errorf("its replicas are on %v, which is not what the plan assumed", members)}
	}
	for _, peer := range state.Peers {
		if !peer.Voter {
			return departure{fmt.Errorf("it is still being copied to tserver %s", peer.UUID)}
		}
		if !peer.Healthy {
			return serverTrouble{peer.UUID, errors.New("its replica is not healthy")}
		}
	}
	if len(members) < replicationFactor {
		return departure{fmt.Errorf("it has only %d of %d replicas", len(members), replicationFactor)}
	}
	return nil
}

// moveInFlight follows a move that Kudu is carrying out.
type moveInFlight struct {
	*raftGroup
	task     *moverTask
	target   string
	freeSlot func()
	// index is the config last seen, and copyIndex the first in which the target was a non-voter.
	index, copyIndex int64
	copy             copyWatch
}

func (f *moveInFlight) advance(ctx context.Context, state kudu.Consensus) error {
	if state.Pending != nil {
		return errConfigPending
	}
	if state.Index != f.index {
		f.index, f.deadline = state.Index, time.Now().Add(moverPatience)
	}
	if f.target == "" {
		if i := slices.IndexFunc(state.Peers, func(peer kudu.Peer) bool { return !peer.Voter }); i >= 0 {
			f.target = state.Peers[i].UUID
		}
	}
	target, present := state.Peer(f.target)
	copying := present && !target.Voter
	if copying && f.copyIndex == 0 {
		f.copyIndex = state.Index
	}
	// Kudu drops a failed copy and adds another, perhaps on the same server and for ever.
	if f.target != "" && !present || copying && state.Index != f.copyIndex {
		return departure{fmt.Errorf("its copy to tserver %s failed, or someone else changed its config", f.target)}
	}
	if !copying {
		f.freeSlot()
	}
	if !slices.ContainsFunc(state.Peers, func(peer kudu.Peer) bool { return peer.Leaving }) {
		if _, stayed := state.Peer(f.task.From); stayed {
			return departure{fmt.Errorf("someone else took back its move off tserver %s", f.task.From)}
		}
		return nil
	}

	waitingFor := fmt.Errorf("the master has not replaced its replica on tserver %s", f.task.From)
	// A master never evicts a leader, so a move off the leader would wait for ever.
	if leader, _ := state.Peer(state.Leader); leader.Leaving {
		if successor, found := f.chooseSuccessor(state); found && successor.Voter {
			waitingFor = f.transfer(ctx, state, successor)
		}
	}
	if copying {
		return f.watchCopy(ctx, target.Server)
	}
	return waitingFor
}
