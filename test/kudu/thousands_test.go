//go:build kudu && full

package kudu_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/hook"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// The table takes three pages, of which the first two end inside a hash bucket.
func TestTableWithThousandsOfTabletsIsReadAndEvenedOut(t *testing.T) {
	const buckets, ranges, rows = 70, 30, 5000
	f := describe(t, 1, 4)
	f.MasterFlags = append(f.MasterFlags, "--tablet_creation_timeout_ms=600000")
	f.TServerFlags = append(f.TServerFlags, "--heartbeat_interval_ms=1000", "--log_segment_size_mb=1")
	f.start()
	var splits []int
	for i := 1; i < ranges; i++ {
		splits = append(splits, i*rows/ranges)
	}
	require.NoError(t, f.CreateTable(f.ctx, "wide", 1, buckets, splits...))
	require.NoError(t, f.Insert(f.ctx, "wide", 0, rows))
	f.grow()

	reading := f.settled()
	report, err := f.Ksck(f.ctx)
	require.NoError(t, err)
	require.Len(t, report.Tablets, buckets*ranges)
	require.Len(t, reading.Tablets, buckets*ranges)
	var servers []placement.Server
	for _, tserver := range reading.TServers {
		servers = append(servers, placement.Server{ID: tserver.UUID, Room: 1 << 50})
	}
	var tablets []placement.Tablet
	inRange := map[string]int{}
	for _, tablet := range reading.Tablets {
		inRange[tablet.Range]++
		tablets = append(tablets, placement.Tablet{ID: tablet.ID, Table: tablet.TableID, Range: tablet.Range, Bytes: tablet.Bytes, Replicas: membersOf(tablet), Leader: tablet.Leader})
	}
	require.Len(t, inRange, ranges)

	moves, err := placement.Rebalance(servers, tablets)
	require.NoError(t, err)
	require.NoError(t, hook.MoveReplicas(f.ctx, f.client, reading, moves, defaultLimits, ignoreProgress))
	for _, tserver := range f.TServers {
		f.requireReplicas(tserver, buckets*ranges/len(f.TServers))
	}
	f.requireRows("wide", rows)
}
