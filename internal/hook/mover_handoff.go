package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu"
)

const (
	// transferInterval is well over the 1.5 s for which a failing hand-off refuses writes.
	transferInterval  = 5 * time.Second
	triesPerSuccessor = 3
)

func (m *mover) handOff(ctx context.Context, task *moverTask, _ func()) error {
	to := task.legs[0].to
	if err := m.checkServers(task.leader, to); err != nil {
		return err
	}
	group := m.follow(task)
	return group.drive(ctx, func(state kudu.Consensus) error {
		successor, _ := state.Peer(to)
		switch {
		case state.Leader == to:
			return nil
		case state.Pending != nil:
			return errConfigPending
		case !successor.Voter || !m.canLead(successor):
			return departure{fmt.Errorf("tserver %s cannot lead it: its replica is gone, failed or leaving, or it is quiescing", to)}
		}
		return group.transfer(ctx, state, successor)
	})
}

func (m *mover) canLead(peer kudu.Peer) bool {
	return !peer.Leaving && !peer.Failed && !m.tservers[peer.UUID].Quiescing
}

// transfer tries to make successor the leader, and returns what is now being waited for.
func (g *raftGroup) transfer(ctx context.Context, state kudu.Consensus, successor kudu.Peer) error {
	if time.Now().After(g.nextTransfer) {
		g.transfers[successor.UUID]++
		leader, _ := state.Peer(state.Leader)
		if err := g.client.TransferLeadership(ctx, g.tablet, leader.Server, successor.Server); err != nil {
			return serverTrouble{successor.UUID, err}
		}
		g.leader, g.nextTransfer = successor.UUID, time.Now().Add(transferInterval)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.leaders[leader.UUID]--
		g.leaders[successor.UUID]++
	}
	return serverTrouble{successor.UUID, errors.New("it does not take over as leader")}
}

// chooseSuccessor picks the member to follow a leaving leader. One that votes
// already can take over while the copy runs; failing that, it is the copy.
func (f *moveInFlight) chooseSuccessor(state kudu.Consensus) (kudu.Peer, bool) {
	candidates := slices.DeleteFunc(slices.Clone(state.Peers), func(peer kudu.Peer) bool { return !f.canLead(peer) })
	if len(candidates) == 0 {
		return kudu.Peer{}, false
	}
	// A member that a later move takes away serves only if those that stay have refused.
	drawbacks := func(peer kudu.Peer) int {
		count := f.transfers[peer.UUID]
		if slices.ContainsFunc(f.task.later, func(later *moverTask) bool { return slices.Contains(later.sources(), peer.UUID) }) {
			count += triesPerSuccessor
		}
		if !peer.Voter {
			count++
		}
		return count
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.MinFunc(candidates, func(a, b kudu.Peer) int {
		return cmp.Or(cmp.Compare(drawbacks(a), drawbacks(b)), cmp.Compare(f.leaders[a.UUID], f.leaders[b.UUID]))
	}), true
}
