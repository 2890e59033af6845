//go:build kudu

package kudu_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

// makeLeader steps leaders down until Kudu's tool says that master leads.
func (f *fixture) makeLeader(master *local.Server) {
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		require.Empty(t, reading.Problem)
		leader := reading.Masters[slices.IndexFunc(reading.Masters, func(m cluster.Master) bool { return m.Role == "LEADER" })]
		if leader.UUID != master.UUID {
			t.Errorf("%s leads; stepping it down: %v", leader.Address, f.client.StepDownMaster(f.ctx, leader.Address, leader.UUID, master.UUID))
		}
	})
	assert.Equal(f.t, "LEADER", f.list("master", "role")[master.UUID])
}

func (f *fixture) awaitMasterConfig(want ...cluster.MasterMember) {
	f.t.Helper()
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		assert.Empty(t, reading.Problem)
		assert.Equal(t, want, reading.MasterConfig)
	})
}

func voter(master *local.Server, lagging bool) cluster.MasterMember {
	return cluster.MasterMember{UUID: master.UUID, Address: master.Address, Voter: true, Lagging: lagging}
}

func TestMastersStepDownAndShrinkToOne(t *testing.T) {
	f := describe(t, 3, 1)
	// Only a step-down moves the leader, even while the machine is busy.
	f.MasterFlags = append(f.MasterFlags, "--leader_failure_max_missed_heartbeat_periods=10")
	require.NoError(t, f.start().CreateTable(f.ctx, "events", 1, 2))
	require.NoError(t, f.Insert(f.ctx, "events", 0, 100))
	stays, second, third := f.Masters[0], f.Masters[1], f.Masters[2]
	f.awaitMasterConfig(voter(stays, false), voter(second, false), voter(third, false))
	f.makeLeader(third)
	f.makeLeader(stays)
	require.ErrorContains(t, f.client.StepDownMaster(f.ctx, stays.Address, stays.UUID, "stranger"), "not a voter")
	require.ErrorContains(t, f.client.StepDownMaster(f.ctx, second.Address, second.UUID, third.UUID), "not the leader")
	require.ErrorContains(t, f.client.RemoveMaster(f.ctx, stays.Address, stays.Address, stays.UUID), "leader")
	require.ErrorContains(t, f.client.RemoveMaster(f.ctx, stays.Address, third.Address, second.UUID), "Mismatch in UUID")

	require.NoError(t, third.Freeze())
	f.awaitMasterConfig(voter(stays, false), voter(second, false), voter(third, true))
	third.Kill()
	require.Error(t, f.client.StepDownMaster(f.ctx, stays.Address, stays.UUID, third.UUID))
	for range 2 {
		require.NoError(t, f.client.RemoveMaster(f.ctx, stays.Address, third.Address, third.UUID))
	}
	f.awaitMasterConfig(voter(stays, false), voter(second, false))
	require.NoError(t, f.client.RemoveMaster(f.ctx, stays.Address, second.Address, second.UUID))
	f.awaitMasterConfig(voter(stays, false))

	second.Kill()
	f.Masters = f.Masters[:1]
	assert.Equal(t, map[string]string{stays.UUID: "VOTER"}, f.list("master", "member_type"))
	f.requireRows("events", 100)
}

func TestForeignLeaderMasterIsAProblem(t *testing.T) {
	ours, foreign := describe(t, 1, 1).start(), describeAnother(t, 1, 1).start()
	ourID, foreignID := ours.settled().ClusterID, foreign.settled().ClusterID

	masters := append(ours.MasterAddresses(), foreign.MasterList())
	ours.eventually(func(t *assert.CollectT) {
		reading := observe.ReadKudu(ours.ctx, ours.client, masters, local.WebAddress, observe.Detail{})
		assert.Contains(t, reading.Problem, ourID)
		assert.Contains(t, reading.Problem, foreignID)
		assert.Empty(t, reading.ClusterID)
		assert.Nil(t, reading.MasterConfig)
	})
}
