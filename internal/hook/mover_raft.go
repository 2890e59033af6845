package hook

import (
	"context"
	"errors"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu"
)

// raftGroup follows one tablet's leader.
type raftGroup struct {
	*mover
	tablet string
	// leader is who to ask first, and voters are the last ones known.
	leader string
	voters []kudu.Server
	// deadline is when a wait is given up. Progress moves it on.
	deadline time.Time
	// nextTransfer keeps failing hand-offs apart, since each pauses writes.
	nextTransfer time.Time
	// transfers counts the hand-offs tried with each successor.
	transfers map[string]int
}

// departure is a difference from the plan that no wait will mend.
type departure struct{ error }

// drive calls step with each new view of the tablet's leader until it returns
// nil. Any other result but a departure is the reason to wait and try again.
func (g *raftGroup) drive(ctx context.Context, step func(kudu.Consensus) error) error {
	if len(g.voters) == 0 {
		return errors.New("it is not in the reading")
	}
	g.deadline = time.Now().Add(moverPatience)
	for began := time.Now(); ; {
		// All long waits end at the same moments, so that one call to each server serves them.
		if now := time.Now(); now.Sub(began) > longWait {
			time.Sleep(time.Until(now.Truncate(slowPollInterval).Add(slowPollInterval)))
		}
		state, err := g.read(ctx)
		if err == nil {
			err = step(state)
		}
		_, departed := errors.AsType[departure](err)
		if err == nil || departed || errors.Is(err, errTabletDropped) || ctx.Err() != nil {
			return err
		}
		if time.Now().After(g.deadline) {
			return g.giveUp(err)
		}
	}
}

func (m *mover) follow(task *moverTask) *raftGroup {
	group := &raftGroup{mover: m, tablet: task.tablet, leader: task.leader, transfers: map[string]int{}}
	for _, member := range m.tablets[task.tablet].Members {
		if member.Voter {
			group.voters = append(group.voters, m.server(member.UUID))
		}
	}
	for _, uuid := range task.members {
		group.voters = append(group.voters, m.server(uuid))
	}
	return group
}

// read returns the leader's own, fresh view. It asks other servers only if the last leader no longer leads.
func (g *raftGroup) read(ctx context.Context) (kudu.Consensus, error) {
	queue := slices.Clone(g.voters)
	askFirst := func(uuid string) {
		if i := slices.IndexFunc(queue, func(server kudu.Server) bool { return server.UUID == uuid }); i > 0 {
			queue[0], queue[i] = queue[i], queue[0]
		}
	}
	askFirst(g.leader)
	asked := map[string]bool{}
	verdict := errTabletDropped
	for len(queue) > 0 {
		server := queue[0]
		queue = queue[1:]
		if asked[server.UUID] {
			continue
		}
		asked[server.UUID] = true
		states, err := g.raft.poll(ctx, server, g.tablet)
		state, held := states[g.tablet]
		switch {
		case err != nil:
			verdict = err
		case held && state.Leader == server.UUID:
			g.leader, g.voters = server.UUID, votersOf(state)
			return state, nil
		case held:
			if errors.Is(verdict, errTabletDropped) {
				verdict = errors.New("it has no leader")
			}
			queue = append(queue, votersOf(state)...)
			askFirst(state.Leader)
		}
	}
	return kudu.Consensus{}, verdict
}

func votersOf(state kudu.Consensus) []kudu.Server {
	var voters []kudu.Server
	for _, peer := range state.Peers {
		if peer.Voter {
			voters = append(voters, peer.Server)
		}
	}
	return voters
}
