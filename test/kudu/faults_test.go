//go:build kudu

package kudu_test

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/hook"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/placement"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

func TestLostTServersAreNeverReadAsHealthy(t *testing.T) {
	f := describe(t, 1, 3).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 3, 3))
	f.settled()
	first, second := f.TServers[0], f.TServers[1]
	awaitLoss := func(problem string, health cluster.TabletHealth) {
		f.await(observe.Detail{Lag: true}, func(t *assert.CollectT, reading cluster.Kudu) {
			assert.Contains(t, tserverOf(reading, first.UUID).Problem, problem)
			assert.Len(t, reading.Tablets, 3)
			for _, tablet := range reading.Tablets {
				assert.Equal(t, health, tablet.Health)
				assert.Contains(t, membersOf(tablet), first.UUID)
				assert.Contains(t, tablet.Lagging, first.UUID)
			}
		})
	}

	require.NoError(t, first.Freeze())
	awaitLoss("no answer within", cluster.UnderReplicated)
	first.Kill()
	awaitLoss("connection refused", cluster.UnderReplicated)
	second.Kill()
	awaitLoss("connection refused", cluster.Unavailable)
	f.start().settled()

	f.Masters[0].Kill()
	reading := f.Read(f.ctx, f.client, observe.Detail{Lag: true})
	assert.Equal(t, "no leader master answered", reading.Problem)
	assert.Nil(t, reading.MasterConfig)
	assert.False(t, reading.LagKnown)
}

func TestWipedTServerShowsTwiceUntilUnregistered(t *testing.T) {
	f := describe(t, 1, 3).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 3, 3))
	f.settled()
	wiped, old := f.TServers[0], f.TServers[0].UUID
	require.NoError(t, wiped.Wipe())
	require.NoError(t, wiped.Start(f.ctx))
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		assert.Contains(t, tserverOf(reading, old).Problem, "now has UUID "+wiped.UUID)
		assert.Zero(t, tserverOf(reading, old).Replicas)
		assert.Equal(t, 3, tserverOf(reading, wiped.UUID).Replicas)
	})
	_, err := f.Ksck(f.ctx)
	require.Error(t, err)

	for range 2 {
		require.NoError(t, f.client.UnregisterTServer(f.ctx, f.Masters[0].Address, old))
	}
	_, err = f.AwaitHealthy(f.ctx)
	require.NoError(t, err)
	assert.Len(t, f.settled().TServers, 3)
}

func TestSteadyWritesAreNotLag(t *testing.T) {
	f := describe(t, 1, 3)
	// No election starts by itself while the machine is busy.
	f.TServerFlags = append(f.TServerFlags, "--leader_failure_max_missed_heartbeat_periods=20")
	require.NoError(t, f.start().CreateTable(f.ctx, "events", 3, 2))
	f.settled()
	f.writeDuring("events", func() {
		f.eventually(func(t *assert.CollectT) {
			rows, _ := f.CountRows(f.ctx, "events")
			assert.Positive(t, rows)
		})
		for range 50 {
			reading := f.Read(f.ctx, f.client, observe.Detail{Lag: true})
			require.Len(t, reading.Tablets, 2)
			for _, tablet := range reading.Tablets {
				require.Empty(t, tablet.Lagging)
			}
		}
	})
}

// rejectUpdates keeps a server's followers running, but lets them take nothing from their leaders.
func (f *fixture) rejectUpdates(server *local.Server, reject bool) {
	f.kudu("tserver", "set_flag", server.Address, "follower_reject_update_consensus_requests", strconv.FormatBool(reject), "--force")
}

func TestRunningFollowerThatLagsIsNamedAndGetsNoLeader(t *testing.T) {
	f := describe(t, 1, 3).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 3, 2))
	slow := f.TServers[0]
	require.NoError(t, f.client.Quiesce(f.ctx, slow.Address, true))
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		assert.Empty(t, reading.Problem)
		assert.False(t, slices.ContainsFunc(reading.Tablets, func(tablet cluster.Tablet) bool { return tablet.Leader == slow.UUID }))
	})
	f.settled()
	f.rejectUpdates(slow, true)
	require.NoError(t, f.Insert(f.ctx, "events", 0, 100))
	require.NoError(t, f.client.Quiesce(f.ctx, slow.Address, false))

	reading := f.await(observe.Detail{Lag: true}, func(t *assert.CollectT, reading cluster.Kudu) {
		require.Empty(t, reading.Problem)
		assert.Equal(t, 2, tserverOf(reading, slow.UUID).Replicas)
		assert.Zero(t, tserverOf(reading, slow.UUID).Starting)
		for _, tablet := range reading.Tablets {
			assert.Equal(t, []string{slow.UUID}, tablet.Lagging)
		}
	})
	askedToHandOff := func(server *local.Server) bool {
		return strings.Contains(server.Log(), "transfer leadership to TS "+slow.UUID)
	}
	tablet := reading.Tablets[0]
	require.ErrorContains(t, f.client.TransferLeadership(f.ctx, tablet.ID, f.tserver(tablet.Leader).Server, slow.Server), "lags behind")
	handoffs := []placement.Handoff{{Tablet: tablet.ID, From: tablet.Leader, To: slow.UUID}}
	briefly, cancel := context.WithTimeout(f.ctx, time.Second)
	defer cancel()
	require.Error(t, hook.HandOffLeaders(briefly, f.client, reading, handoffs, ignoreProgress))
	assert.False(t, slices.ContainsFunc(f.TServers, askedToHandOff))

	f.rejectUpdates(slow, false)
	require.NoError(t, hook.HandOffLeaders(f.ctx, f.client, f.settled(), handoffs, ignoreProgress))
	assert.True(t, slices.ContainsFunc(f.TServers, askedToHandOff))
}
