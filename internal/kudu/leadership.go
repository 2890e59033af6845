package kudu

import (
	"context"
	"fmt"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

const (
	catchUpLimit = 250 * time.Millisecond
	catchUpPause = 5 * time.Millisecond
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
	// The leader refuses writes from now on, yet calls the election only at its
	// next heartbeat, up to half a second away. Calling it here cuts that pause
	// short. If this fails, the leader's own call still follows.
	if c.awaitCatchUp(ctx, tablet, leader, successor) == nil {
		request := &wire.ReplicaRequest{TabletId: tablet, ServerUuid: successor.UUID}
		_ = c.call(ctx, successor.Address, consensusService, "RunLeaderElection", request, &wire.Outcome{})
	}
	return nil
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
