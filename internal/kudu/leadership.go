package kudu

import (
	"context"
	"fmt"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

const (
	catchUpLimit = 250 * time.Millisecond
	catchUpPause = 10 * time.Millisecond

	leadersTurn   = 25 * time.Millisecond
	electionLimit = 300 * time.Millisecond
	// hasteLimit is under the 1.5 s after which a leader that was not replaced takes writes again.
	hasteLimit = time.Second
)

// TransferLeadership asks a tablet's leader to give way to successor. It fails
// without disturbing the tablet if successor lags. Success means that the
// leader has agreed; only a later reading shows who won the election.
func (c *Client) TransferLeadership(ctx context.Context, tablet string, leader, successor Server) error {
	if err := c.awaitCatchUp(ctx, tablet, leader, successor); err != nil {
		return err
	}
	err := c.call(ctx, leader.Address, consensusService, "LeaderStepDown", &wire.LeaderStepDownRequest{
		TabletId:      tablet,
		ServerUuid:    leader.UUID,
		Mode:          wire.LeaderStepDownRequest_GRACEFUL,
		SuccessorUuid: successor.UUID,
	}, &wire.Outcome{})
	if err != nil {
		return err
	}
	c.hastenElection(ctx, tablet, leader, successor)
	return nil
}

// hastenElection shortens the pause in writes that a step-down begins. A leader
// calls the election when it next hears from its successor: at once if a write
// was under way, else at a heartbeat up to half a second later. Two calls at one
// moment spoil each other's votes, so the leader goes first, and an election
// that ends undecided is called again. Should this fail, Kudu's timers still act.
func (c *Client) hastenElection(ctx context.Context, tablet string, leader, successor Server) {
	end, err := c.LogPosition(ctx, leader, tablet)
	began := time.Now()
	for quietSince := began; err == nil && time.Since(began) < hasteLimit; time.Sleep(catchUpPause) {
		var position LogPosition
		if position, err = c.LogPosition(ctx, successor, tablet); !position.Reached(end) {
			quietSince = time.Now()
			continue
		}
		var states map[string]Consensus
		states, err = c.Consensus(ctx, successor, tablet)
		wait := leadersTurn
		switch states[tablet].Leader {
		case leader.UUID:
		case "":
			wait = electionLimit
		default:
			return
		}
		if err == nil && time.Since(quietSince) > wait {
			request := &wire.ReplicaRequest{TabletId: tablet, ServerUuid: successor.UUID}
			err = c.call(ctx, successor.Address, consensusService, "RunLeaderElection", request, &wire.Outcome{})
			quietSince = time.Now()
		}
	}
}

// awaitCatchUp waits briefly for follower to receive all that leader has now.
func (c *Client) awaitCatchUp(ctx context.Context, tablet string, leader, follower Server) error {
	goal, err := c.LogPosition(ctx, leader, tablet)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(catchUpLimit); ; time.Sleep(catchUpPause) {
		position, err := c.LogPosition(ctx, follower, tablet)
		if err != nil {
			return err
		}
		if position.Reached(goal) {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the replica on %s lags behind its leader", follower.Address)
		}
	}
}

// LogPosition identifies an entry of a Raft log.
type LogPosition struct {
	Term, Index int64
}

// Reached says that a log which ends at p is at least as up to date, by Raft's rule, as one that ends at goal.
func (p LogPosition) Reached(goal LogPosition) bool {
	return p.Term > goal.Term || p.Term == goal.Term && p.Index >= goal.Index
}

// LogPosition returns the last entry that a running replica has received.
func (c *Client) LogPosition(ctx context.Context, server Server, tablet string) (LogPosition, error) {
	response := &wire.GetLastOpIdResponse{}
	err := c.call(ctx, server.Address, consensusService, "GetLastOpId", &wire.ReplicaRequest{TabletId: tablet, ServerUuid: server.UUID}, response)
	return LogPosition{response.GetId().GetTerm(), response.GetId().GetIndex()}, err
}
