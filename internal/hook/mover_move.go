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

// move starts a task's moves unless they are in flight, and follows them until the old replicas have left the config.
func (m *mover) move(ctx context.Context, task *moverTask, freeSlot func()) error {
	flight := &moveInFlight{raftGroup: m.follow(task), task: task, targets: task.targets(), freeSlot: freeSlot, copies: map[string]*copyWatch{}}
	if !task.inFlight {
		if err := m.checkServers(slices.Concat(flight.targets, task.members)...); err != nil {
			return err
		}
		if err := flight.drive(ctx, func(state kudu.Consensus) error { return flight.start(ctx, state) }); err != nil {
			return err
		}
	}
	return flight.drive(ctx, func(state kudu.Consensus) error { return flight.advance(ctx, state) })
}

// moveInFlight follows moves that Kudu is carrying out.
type moveInFlight struct {
	*raftGroup
	task     *moverTask
	targets  []string
	freeSlot func()
	// seen is the config last seen.
	seen   kudu.Consensus
	copies map[string]*copyWatch
}

func (f *moveInFlight) start(ctx context.Context, state kudu.Consensus) error {
	source, _ := state.Peer(f.task.legs[0].from)
	if _, added := state.Peer(f.targets[0]); added && source.Leaving {
		// An earlier attempt went through, though its answer was lost.
		return nil
	}
	if err := readyToMove(f.task, state, f.tablets[f.tablet].ReplicationFactor); err != nil {
		return err
	}
	var targets []kudu.Server
	for _, uuid := range f.targets {
		// Kudu would wait five minutes for a target that is down.
		if err := f.client.CheckIdentity(ctx, f.server(uuid)); err != nil {
			return serverTrouble{uuid, err}
		}
		targets = append(targets, f.server(uuid))
	}
	leader, _ := state.Peer(state.Leader)
	f.task.ordered = true
	if err := f.client.StartMove(ctx, leader.Server, f.tablet, state.Index, f.task.sources(), targets); err != nil {
		return err
	}
	f.startCopies(ctx, leader.Server, state.Term)
	return nil
}

// startCopies has the chosen senders serve the copies, which also saves a heartbeat.
// Where a target refuses, the leader sends the copy instead.
func (f *moveInFlight) startCopies(ctx context.Context, leader kudu.Server, term int64) {
	leaderStays, begun := !slices.Contains(f.task.sources(), leader.UUID), false
	for _, leg := range f.task.legs {
		if f.task.small() && leaderStays && leg.sender == leader.UUID {
			continue
		}
		begun = f.client.StartCopy(ctx, f.server(leg.to), f.tablet, term, f.server(leg.sender)) == nil || begun
	}
	// The leader has just found the targets empty. It would discard a copy that ends before its next heartbeat.
	if begun {
		_ = f.client.Recontact(ctx, leader, f.tablet, f.task.legs[0].from)
	}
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
	impossible := func(leg moverLeg) bool {
		return !slices.Contains(members, leg.from) || slices.Contains(members, leg.to)
	}
	if !slices.Equal(members, task.members) || slices.ContainsFunc(task.legs, impossible) {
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

func (f *moveInFlight) advance(ctx context.Context, state kudu.Consensus) error {
	if state.Pending != nil {
		return errConfigPending
	}
	copying, err := f.notice(state)
	if err != nil {
		return err
	}
	if len(copying) == 0 {
		f.freeSlot()
	}
	leaving := slices.IndexFunc(state.Peers, func(peer kudu.Peer) bool { return peer.Leaving })
	if leaving < 0 {
		for _, source := range f.task.sources() {
			if _, stayed := state.Peer(source); stayed {
				return departure{fmt.Errorf("someone else took back its move off tserver %s", source)}
			}
		}
		return nil
	}

	waitingFor := fmt.Errorf("the master has not replaced its replica on tserver %s", state.Peers[leaving].UUID)
	// A master never evicts a leader, so a move off the leader would wait for ever.
	// But a successor would not keep the log that a huge copy needs.
	if leader, _ := state.Peer(state.Leader); leader.Leaving && (len(copying) == 0 || !f.task.huge()) {
		if successor, found := f.chooseSuccessor(state); found && successor.Voter {
			waitingFor = f.transfer(ctx, state, successor)
		}
	}
	for _, target := range copying {
		waitingFor = f.watchCopy(ctx, target)
	}
	return waitingFor
}

// notice takes in a committed config, and returns the members that are being copied to.
func (f *moveInFlight) notice(state kudu.Consensus) (copying []kudu.Server, err error) {
	for _, peer := range state.Peers {
		if !peer.Voter {
			copying = append(copying, peer.Server)
			// A move that was found in flight may get its target only now.
			if len(f.targets) < len(f.task.legs) && !slices.Contains(f.targets, peer.UUID) {
				f.targets = append(f.targets, peer.UUID)
			}
		}
	}
	if state.Index == f.seen.Index {
		return copying, nil
	}
	// Kudu drops a failed copy and adds another, perhaps on the same server and for ever.
	sameMembers := slices.EqualFunc(state.Peers, f.seen.Peers, func(a, b kudu.Peer) bool { return a.UUID == b.UUID && a.Voter == b.Voter })
	for _, uuid := range f.targets {
		if target, present := state.Peer(uuid); !present || !target.Voter && sameMembers {
			return nil, departure{fmt.Errorf("its copy to tserver %s failed, or someone else changed its config", uuid)}
		}
	}
	f.seen, f.deadline = state, time.Now().Add(moverPatience)
	return copying, nil
}
