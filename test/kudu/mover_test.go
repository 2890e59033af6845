//go:build kudu

package kudu_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/hook"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/placement"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

var defaultLimits = cluster.LimitsOf(v1alpha1.Rebalance{})

// grow starts an empty tserver.
func (f *fixture) grow() *local.Server {
	f.AddTServer()
	return f.start().TServers[len(f.TServers)-1]
}

// movesOff moves every replica on from to to.
func movesOff(reading cluster.Kudu, from, to *local.Server) []placement.Move {
	var moves []placement.Move
	for _, tablet := range reading.Tablets {
		if slices.Contains(membersOf(tablet), from.UUID) {
			moves = append(moves, placement.Move{Tablet: tablet.ID, From: from.UUID, To: to.UUID, Bytes: tablet.Bytes})
		}
	}
	return moves
}

// leadFrom hands server every tablet that it holds. An election may undo a hand-off, so it tries until ksck agrees.
func (f *fixture) leadFrom(server *local.Server) {
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		var handoffs []placement.Handoff
		for _, tablet := range reading.Tablets {
			if slices.Contains(membersOf(tablet), server.UUID) {
				handoffs = append(handoffs, placement.Handoff{Tablet: tablet.ID, From: tablet.Leader, To: server.UUID})
			}
		}
		require.NoError(t, hook.HandOffLeaders(f.ctx, f.client, reading, handoffs, ignoreProgress))
		report, err := f.Ksck(f.ctx)
		require.NoError(t, err)
		for _, tablet := range report.Tablets {
			assert.Equal(t, slices.Contains(tablet.Config.Voters, server.UUID), tablet.Config.Leader == server.UUID)
		}
	})
}

func (f *fixture) requireReplicas(server *local.Server, want int) {
	f.t.Helper()
	f.eventually(func(t *assert.CollectT) {
		listing, err := f.Kudu(f.ctx, "remote_replica", "list", server.Address)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Count(listing, "Tablet id:")-strings.Count(listing, "TABLET_DATA_TOMBSTONED"))
	})
	_, err := f.AwaitHealthy(f.ctx)
	require.NoError(f.t, err)
}

func TestLeadersMoveUnderWrites(t *testing.T) {
	f := describe(t, 1, 3).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 3, 6))
	f.settled()
	f.writeDuring("events", func() {
		for _, tserver := range f.TServers {
			f.leadFrom(tserver)
		}
	})
}

// Under writes a leader calls the election itself, and a second call at that moment would leave the tablet with no leader.
func TestHandOffsUnderWritesElectTheSuccessor(t *testing.T) {
	f := describe(t, 1, 3).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 3, 2))
	const handoffs = 40
	elected := 0
	f.writeDuring("events", func() {
		for range handoffs {
			tablet := f.settled().Tablets[0]
			leader := f.tserver(tablet.Leader)
			successor := f.TServers[(slices.Index(f.TServers, leader)+1)%len(f.TServers)]
			_ = f.client.TransferLeadership(f.ctx, tablet.ID, leader.Server, successor.Server)
			if states, _ := f.client.Consensus(f.ctx, successor.Server, tablet.ID); states[tablet.ID].Leader == successor.UUID {
				elected++
			}
			// Lets the writer find the new leader.
			time.Sleep(100 * time.Millisecond)
		}
	})
	// A starved machine may lose an election for reasons of its own.
	assert.GreaterOrEqual(t, elected, handoffs*9/10)
}

func TestLeaderOfEveryKindOfTableIsEmptiedUnderWrites(t *testing.T) {
	f := describe(t, 1, 3).withHiddenTables()
	source := f.tserver(tabletsOf(f.settled(), "deleted")[0].Leader)
	target := f.grow()
	f.leadFrom(source)
	reading := f.settled()
	moves := movesOff(reading, source, target)
	var reports []cluster.MoverProgress
	f.writeDuring("ranged", func() {
		f.writeDuring("single", func() {
			require.NoError(t, hook.MoveReplicas(f.ctx, f.client, reading, moves, defaultLimits, func(p cluster.MoverProgress) { reports = append(reports, p) }))
		})
	})
	assert.Equal(t, len(moves), reports[0].MovesLeft)
	assert.Positive(t, reports[0].BytesLeft)
	assert.Zero(t, reports[len(reports)-1])
	f.requireReplicas(source, 0)
	f.requireReplicas(target, len(moves))
	f.kudu("table", "recall", f.MasterList(), tabletsOf(reading, "deleted")[0].TableID)
	f.requireRows("deleted", 100)
}

func TestTabletMovesTwiceInOneRunAndStalePlanIsRefused(t *testing.T) {
	f := describe(t, 1, 3).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 3, 2))
	fourth := f.grow()
	fifth := f.grow()
	reading := f.settled()
	moves := append(movesOff(reading, f.TServers[0], fourth), movesOff(reading, f.TServers[1], fifth)...)
	require.NoError(t, hook.MoveReplicas(f.ctx, f.client, reading, moves, defaultLimits, ignoreProgress))

	stale := movesOff(reading, f.TServers[2], fourth)
	require.ErrorContains(t, hook.MoveReplicas(f.ctx, f.client, reading, stale, defaultLimits, ignoreProgress), "not what the plan assumed")
	for i, replicas := range []int{0, 0, 2, 2, 2} {
		f.requireReplicas(f.TServers[i], replicas)
	}
}

func TestCopiesComeFromTheTargetsZoneWithinTheLimits(t *testing.T) {
	f := describe(t, 1, 3).start()
	const tablets = 4
	require.NoError(t, f.CreateTable(f.ctx, "events", 3, tablets))
	require.NoError(t, f.Insert(f.ctx, "events", 0, 100))
	leader, source, target := f.TServers[0], f.TServers[1], f.grow()
	f.leadFrom(leader)
	reading := f.settled()
	for i, tserver := range reading.TServers {
		if tserver.UUID == source.UUID || tserver.UUID == target.UUID {
			reading.TServers[i].Location = "/near"
		}
	}
	limits := cluster.MoveLimits{Count: 1, Bytes: 1 << 30, BytesPerSecond: 100 << 20}
	require.NoError(t, hook.MoveReplicas(f.ctx, f.client, reading, movesOff(reading, source, target), limits, ignoreProgress))

	// On a starved machine the leader may order a copy as well.
	for _, tablet := range reading.Tablets {
		assert.Contains(t, target.Log(), tablet.ID+" P "+target.UUID+": Initiating tablet copy from peer "+source.UUID)
	}
	f.requireReplicas(source, 0)
	f.requireReplicas(target, tablets)
	f.requireRows("events", 100)
}

func TestLateOrderToCopyLeavesAReplicaAlone(t *testing.T) {
	f := describe(t, 1, 3).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 3, 2))
	require.NoError(t, f.Insert(f.ctx, "events", 0, 100))
	tablet, voter := f.settled().Tablets[0].ID, f.TServers[0]
	var position kudu.LogPosition
	f.eventually(func(t *assert.CollectT) {
		position, _ = f.client.LogPosition(f.ctx, voter.Server, tablet)
		assert.Positive(t, position.Term)
	})
	require.ErrorContains(t, f.client.StartCopy(f.ctx, voter.Server, tablet, position.Term, f.TServers[1].Server), "Rejecting tablet copy request")
	assert.NotContains(t, voter.Log(), "Initiating tablet copy")
}

// startSlowMoves begins to empty a tserver that leads every tablet, and returns while the copies are under way.
func (f *fixture) startSlowMoves(ctx context.Context) (source, target *local.Server, ended <-chan error) {
	require.NoError(f.t, f.CreateTable(f.ctx, "events", 3, 2))
	require.NoError(f.t, f.Insert(f.ctx, "events", 0, 100))
	source, target = f.TServers[0], f.grow()
	f.leadFrom(source)
	reading := f.settled()
	// The target takes its copies, but cannot catch up and become a voter.
	f.rejectUpdates(target, true)
	result := make(chan error, 1)
	go func() {
		result <- hook.MoveReplicas(ctx, f.client, reading, movesOff(reading, source, target), defaultLimits, ignoreProgress)
	}()
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		require.Len(t, reading.Tablets, 2)
		for _, tablet := range reading.Tablets {
			assert.Contains(t, tablet.Members, cluster.Member{UUID: source.UUID, Voter: true, Leaving: true})
			assert.Contains(t, tablet.Members, cluster.Member{UUID: target.UUID})
			assert.Equal(t, cluster.Healthy, tablet.Health)
		}
	})
	return source, target, result
}

func TestNewRunFinishesInterruptedMoves(t *testing.T) {
	f := describe(t, 1, 3).start()
	ctx, interrupt := context.WithCancel(f.ctx)
	source, target, ended := f.startSlowMoves(ctx)
	interrupt()
	require.ErrorIs(t, <-ended, context.Canceled)
	// Kudu never finishes a move off a leader by itself.
	f.handBack(source)

	f.rejectUpdates(target, false)
	require.NoError(t, hook.MoveReplicas(f.ctx, f.client, f.settled(), nil, defaultLimits, ignoreProgress))
	f.requireReplicas(source, 0)
	f.requireReplicas(target, 2)
	f.requireRows("events", 100)
}

// handBack makes a leaving replica the leader, which the mover refuses to do.
func (f *fixture) handBack(source *local.Server) {
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		require.Empty(t, reading.Problem)
		for _, tablet := range reading.Tablets {
			if !assert.Equal(t, source.UUID, tablet.Leader) {
				_ = f.client.TransferLeadership(f.ctx, tablet.ID, f.tserver(tablet.Leader).Server, source.Server)
			}
		}
	})
}

func TestTableDroppedMidMoveIsNoProblem(t *testing.T) {
	f := describe(t, 1, 3).start()
	source, _, ended := f.startSlowMoves(f.ctx)
	f.kudu("table", "delete", f.MasterList(), "events")
	require.NoError(t, <-ended)
	assert.Empty(t, f.settled().Tablets)
	f.requireReplicas(source, 0)
}
