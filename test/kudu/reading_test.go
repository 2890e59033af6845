//go:build kudu

package kudu_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/observe"
)

const transactionTable = "kudu_system.kudu_transactions"

// withHiddenTables starts the cluster with a table of every kind, and 100 rows in the soft-deleted one.
func (f *fixture) withHiddenTables() *fixture {
	f.MasterFlags = append(f.MasterFlags, "--txn_manager_enabled", "--txn_manager_lazily_initialized=false")
	f.start()
	require.NoError(f.t, f.CreateTable(f.ctx, "ranged", 3, 2, 100, 200))
	require.NoError(f.t, f.CreateTable(f.ctx, "single", 1, 4))
	require.NoError(f.t, f.CreateTable(f.ctx, "deleted", 1, 4))
	require.NoError(f.t, f.Insert(f.ctx, "deleted", 0, 100))
	f.kudu("table", "delete", f.MasterList(), "deleted", "--reserve_seconds=3600")
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		assert.Len(t, tabletsOf(reading, transactionTable), 1)
	})
	return f
}

func TestReadingAgreesWithKudusTools(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.18.1", "1.17.1"} {
		t.Run(version, func(t *testing.T) {
			f := describe(t, 1, 3)
			f.Home = filepath.Join(filepath.Dir(f.Home), version)
			reading := f.withHiddenTables().settled()

			master := f.Masters[0]
			assert.Equal(t, f.list("master", "cluster_id")[master.UUID], reading.ClusterID)
			assert.Equal(t, []cluster.MasterMember{{UUID: master.UUID, Address: master.Address, Voter: true}}, reading.MasterConfig)
			assert.Equal(t, version, reading.Masters[0].Version)
			assert.Len(t, reading.Masters[0].Registered, 3)
			assert.True(t, reading.LagKnown)
			assert.False(t, f.Read(f.ctx, f.client, observe.Detail{}).LagKnown)

			requireTablesOfEveryKind(t, reading)
			f.requireSameTServers(reading, version)
			f.requireSameConfigsAsKsck()
			f.requirePagesAddUp(tabletsOf(reading, "ranged")[0].TableID)
		})
	}
}

func requireTablesOfEveryKind(t *testing.T, reading cluster.Kudu) {
	type shape struct{ tablets, replicationFactor int }
	shapes := map[string]shape{}
	for _, tablet := range reading.Tablets {
		shapes[tablet.TableName] = shape{shapes[tablet.TableName].tablets + 1, tablet.ReplicationFactor}
		assert.Positive(t, tablet.Bytes)
	}
	assert.Equal(t, map[string]shape{"ranged": {6, 3}, "single": {4, 1}, "deleted": {4, 1}, transactionTable: {1, 3}}, shapes)

	ranges := map[string]int{}
	for _, tablet := range tabletsOf(reading, "ranged") {
		ranges[tablet.Range]++
	}
	assert.Len(t, ranges, 3)
	for _, tablets := range ranges {
		assert.Equal(t, 2, tablets)
	}
}

func (f *fixture) requireSameTServers(reading cluster.Kudu, version string) {
	addresses := map[string]string{}
	for _, tserver := range reading.TServers {
		addresses[tserver.UUID] = tserver.Address
		assert.True(f.t, tserver.Registered)
		assert.Equal(f.t, version, tserver.Version)
		assert.Equal(f.t, strings.Count(f.kudu("remote_replica", "list", tserver.Address), "Tablet id:"), tserver.Replicas)
		assert.Positive(f.t, *tserver.FreeBytes)
	}
	assert.Equal(f.t, f.list("tserver", "rpc-addresses"), addresses)
}

func (f *fixture) requireSameConfigsAsKsck() {
	f.await(observe.Detail{}, func(t *assert.CollectT, reading cluster.Kudu) {
		report, err := f.Ksck(f.ctx)
		require.NoError(t, err)
		require.NotEmpty(t, report.Tablets)
		tablets := map[string]cluster.Tablet{}
		for _, tablet := range reading.Tablets {
			tablets[tablet.ID] = tablet
		}
		for _, judged := range report.Tablets {
			assert.Equal(t, judged.TableName, tablets[judged.ID].TableName)
			assert.Equal(t, judged.Config.Leader, tablets[judged.ID].Leader)
			assert.Equal(t, judged.Config.Voters, membersOf(tablets[judged.ID]))
		}
	})
}

func (f *fixture) requirePagesAddUp(tableID string) {
	list := func(pageSize uint32) (ids []string) {
		tablets, err := f.client.Tablets(f.ctx, f.Masters[0].Address, tableID, pageSize)
		require.NoError(f.t, err)
		for _, tablet := range tablets {
			ids = append(ids, tablet.ID)
		}
		return ids
	}
	whole := list(100)
	require.Len(f.t, whole, 6)
	for pageSize := range uint32(7) {
		assert.Equal(f.t, whole, list(pageSize), "pages of %d", pageSize)
	}
}
