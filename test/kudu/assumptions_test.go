//go:build kudu

package kudu_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
)

func TestANewLeaderMasterIsNotBelievedBeforeItHasLoadedTheMaintenanceMarks(t *testing.T) {
	f := describe(t, 3, 1)
	f.MasterFlags = append(f.MasterFlags, "--leader_failure_max_missed_heartbeat_periods=10", "--catalog_manager_inject_latency_load_ca_info_ms=2000")
	f.start()
	for i, master := range f.Masters {
		f.makeLeader(master)
		on, next := i%2 == 0, f.Masters[(i+1)%len(f.Masters)]
		require.NoError(t, f.client.SetMaintenance(f.ctx, master.Address, f.TServers[0].UUID, on))
		f.eventually(func(t *assert.CollectT) {
			assert.NoError(t, f.client.StepDownMaster(f.ctx, master.Address, master.UUID, next.UUID))
		})
		f.await(observe.Detail{}, func(waiting *assert.CollectT, reading cluster.Kudu) {
			leader, leads := reading.Leader()
			require.True(waiting, leads)
			assert.Equal(t, on, tserverOf(reading, f.TServers[0].UUID).Maintenance, "by %s", leader.Address)
			assert.Equal(waiting, next.UUID, leader.UUID)
		})
	}
}

func TestAServerShowsTheMarkOfItsFlagsAndLogsNoReading(t *testing.T) {
	const mark = "own," + cluster.FlagsMarkPrefix + "0123"
	f := describe(t, 1, 1)
	marks := []string{"--undefok=own", "--undefok=" + mark}
	f.MasterFlags, f.TServerFlags = slices.Concat(f.MasterFlags, marks), slices.Concat(f.TServerFlags, marks)
	reading := f.start().settled()
	assert.Equal(t, mark, reading.Masters[0].FlagsMark)
	assert.Equal(t, mark, reading.TServers[0].FlagsMark)

	counts := func() int { return strings.Count(f.TServers[0].Log(), " leaders and 0 scanners") }
	before := counts()
	f.settled()
	assert.Equal(t, before, counts())
	require.NoError(t, f.client.Quiesce(f.ctx, f.TServers[0].Address, true))
	f.settled()
	assert.Greater(t, counts(), before)
}

func TestAMoveWithNowhereToGoIsTakenBack(t *testing.T) {
	f := describe(t, 1, 1).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 1, 2))
	tablet, only := f.settled().Tablets[0].ID, kudu.Server{UUID: f.TServers[0].UUID, Address: f.TServers[0].Address}
	awaitMark := func(leaving bool) {
		f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
			require.NotEmpty(t, reading.Tablets)
			assert.Equal(t, []cluster.Member{{UUID: only.UUID, Voter: true, Leaving: leaving}}, reading.Tablets[0].Members)
		})
	}
	states, err := f.client.Consensus(f.ctx, only, tablet)
	require.NoError(t, err)
	f.eventually(func(t *assert.CollectT) {
		assert.NoError(t, f.client.StartMove(f.ctx, only, tablet, states[tablet].Index, []string{only.UUID}, nil))
	})
	awaitMark(true)
	f.eventually(func(t *assert.CollectT) { assert.NoError(t, f.client.KeepReplica(f.ctx, only, tablet, only.UUID)) })
	awaitMark(false)
}
