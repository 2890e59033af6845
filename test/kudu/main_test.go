//go:build kudu

// Package kudu_test checks the admin client, the reading and the mover on real Kudu, with Kudu's own tool as the judge.
package kudu_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

func TestMain(m *testing.M) { local.Isolate(m.Run) }

// fixture is a cluster that belongs to one test.
type fixture struct {
	*local.Cluster
	t      *testing.T
	ctx    context.Context
	client *kudu.Client
}

// describe returns a cluster that has not started, and lets other tests run beside this one.
func describe(t *testing.T, masters, tservers int) *fixture {
	t.Parallel()
	return describeAnother(t, masters, tservers)
}

func describeAnother(t *testing.T, masters, tservers int) *fixture {
	home, err := local.Home()
	require.NoError(t, err)
	f := &fixture{local.New(home, t.TempDir(), masters, tservers), t, t.Context(), kudu.NewClient(local.Dial)}
	f.MasterFlags = []string{"--never_fsync", "--log_preallocate_segments=false", "--log_container_preallocate_bytes=0"}
	f.TServerFlags = append([]string{"--heartbeat_interval_ms=200"}, f.MasterFlags...)
	t.Cleanup(f.Stop)
	t.Cleanup(f.client.Close)
	return f
}

func (f *fixture) start() *fixture {
	require.NoError(f.t, f.Start(f.ctx))
	return f
}

func (f *fixture) kudu(args ...string) string {
	output, err := f.Kudu(f.ctx, args...)
	require.NoError(f.t, err)
	return output
}

// list returns a column of "kudu master list" or "kudu tserver list" by UUID.
func (f *fixture) list(role, column string) map[string]string {
	var rows []map[string]string
	require.NoError(f.t, json.Unmarshal([]byte(f.kudu(role, "list", f.MasterList(), "--format=json", "--columns=uuid,"+column)), &rows))
	values := map[string]string{}
	for _, row := range rows {
		values[row["uuid"]] = row[column]
	}
	return values
}

func (f *fixture) eventually(check func(t *assert.CollectT)) {
	f.t.Helper()
	require.EventuallyWithT(f.t, check, 2*time.Minute, 100*time.Millisecond)
}

// await returns the first reading that passes check.
func (f *fixture) await(detail observe.Detail, check func(*assert.CollectT, cluster.Kudu)) (reading cluster.Kudu) {
	f.t.Helper()
	f.eventually(func(t *assert.CollectT) {
		reading = f.Read(f.ctx, f.client, detail)
		check(t, reading)
	})
	return reading
}

// settled waits for a complete reading in which every tserver answers, and every tablet is healthy and caught up.
func (f *fixture) settled() cluster.Kudu {
	f.t.Helper()
	return f.await(observe.Detail{Lag: true}, func(t *assert.CollectT, reading cluster.Kudu) {
		assert.Empty(t, reading.Problem)
		for _, tserver := range reading.TServers {
			assert.Empty(t, tserver.Problem)
			assert.NotNil(t, tserver.FreeBytes)
		}
		for _, tablet := range reading.Tablets {
			assert.Equal(t, cluster.Healthy, tablet.Health)
			assert.Empty(t, tablet.Lagging)
		}
	})
}

// writeDuring inserts rows one at a time while work runs, and then requires the table to hold exactly those.
func (f *fixture) writeDuring(table string, work func()) {
	const batch, keysPerBatch = 300, 10000
	writing, stop := context.WithCancel(f.ctx)
	defer stop()
	batches, ended := 0, make(chan error, 1)
	go func() {
		var err error
		for ; err == nil && writing.Err() == nil; batches++ {
			err = f.Insert(f.ctx, table, batches*keysPerBatch, batch, "--flush_per_n_rows=1")
		}
		ended <- err
	}()
	work()
	stop()
	require.NoError(f.t, <-ended)
	f.requireRows(table, batches*batch)
}

func (f *fixture) requireRows(table string, want int) {
	f.t.Helper()
	// A new leader may serve a scan just before it has applied the last rows.
	f.eventually(func(t *assert.CollectT) {
		rows, err := f.CountRows(f.ctx, table)
		require.NoError(t, err)
		assert.Equal(t, want, rows)
	})
}

func (f *fixture) tserver(uuid string) *local.Server {
	return f.TServers[slices.IndexFunc(f.TServers, func(server *local.Server) bool { return server.UUID == uuid })]
}

func ignoreProgress(cluster.MoverProgress) {}

func tserverOf(reading cluster.Kudu, uuid string) cluster.TServer {
	if i := slices.IndexFunc(reading.TServers, func(tserver cluster.TServer) bool { return tserver.UUID == uuid }); i >= 0 {
		return reading.TServers[i]
	}
	return cluster.TServer{}
}

func tabletsOf(reading cluster.Kudu, table string) []cluster.Tablet {
	return slices.DeleteFunc(slices.Clone(reading.Tablets), func(tablet cluster.Tablet) bool { return tablet.TableName != table })
}

func membersOf(tablet cluster.Tablet) []string {
	var uuids []string
	for _, member := range tablet.Members {
		uuids = append(uuids, member.UUID)
	}
	return uuids
}
