//go:build kudu

package kudu_test

import (
	"bytes"
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

// tappedConn notes whether the name of a call was sent in the clear.
type tappedConn struct {
	net.Conn
	sawCall *atomic.Bool
}

func (c tappedConn) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte("GetStatus")) {
		c.sawCall.Store(true)
	}
	return c.Conn.Write(p)
}

func TestCallsAreEncryptedWhereverKuduOffersIt(t *testing.T) {
	t.Parallel()
	for name, mode := range map[string]struct {
		flags []string
		clear bool
	}{
		"by default": {},
		"required":   {flags: []string{"--rpc_encryption=required", "--rpc_encrypt_loopback_connections"}},
		"TLS 1.2":    {flags: []string{"--rpc_tls_excluded_protocols=TLSv1.3"}},
		"disabled":   {flags: []string{"--rpc_encryption=disabled", "--rpc_authentication=disabled"}, clear: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := describe(t, 1, 0)
			f.MasterFlags = append(f.MasterFlags, mode.flags...)
			require.NoError(t, f.Masters[0].Start(f.ctx))
			var sawCall atomic.Bool
			client := kudu.NewClient(func(ctx context.Context, address string) (net.Conn, error) {
				conn, err := local.Dial(ctx, address)
				return tappedConn{conn, &sawCall}, err
			})
			defer client.Close()
			f.eventually(func(t *assert.CollectT) { assert.NoError(t, client.CheckIdentity(f.ctx, f.Masters[0].Server)) })
			assert.Equal(t, mode.clear, sawCall.Load())
		})
	}
}

func TestFlagsAreReadAndSet(t *testing.T) {
	f := describe(t, 1, 1).start()
	master := f.Masters[0].Address
	detail := observe.Detail{Flags: []string{"default_num_replicas", "never_fsync", "no_such_flag"}}
	answered := func(t *assert.CollectT, reading cluster.Kudu) {
		require.Empty(t, reading.Problem)
		assert.Empty(t, reading.TServers[0].Problem)
	}

	reading := f.await(detail, answered)
	assert.Equal(t, map[string]cluster.Flag{
		"default_num_replicas": {Value: "3", IsDefault: true, Runtime: true},
		"never_fsync":          {Value: "true", Unsafe: true},
	}, reading.Masters[0].Flags)
	assert.Equal(t, cluster.Flag{Value: "true", Unsafe: true}, reading.TServers[0].Flags["never_fsync"])
	assert.Empty(t, f.settled().Masters[0].Flags)

	require.NoError(t, f.client.SetFlag(f.ctx, master, "default_num_replicas", "1"))
	assert.Regexp(t, `default_num_replicas\s+\| 1\s`, f.kudu("master", "get_flags", master, "--flags=default_num_replicas"))
	assert.Equal(t, cluster.Flag{Value: "1", Runtime: true}, f.await(detail, answered).Masters[0].Flags["default_num_replicas"])

	require.ErrorContains(t, f.client.SetFlag(f.ctx, master, "default_num_replicas", "many"), "bad value")
	require.ErrorContains(t, f.client.SetFlag(f.ctx, master, "never_fsync", "false"), "not safe to change at runtime")
	require.ErrorContains(t, f.client.SetFlag(f.ctx, master, "no_such_flag", "1"), "NO_SUCH_FLAG")
}

func TestMaintenanceAndQuiescingAreSetAndUnset(t *testing.T) {
	f := describe(t, 1, 1).start()
	tserver := f.TServers[0]
	for _, step := range []struct {
		on               bool
		state, quiescing string
	}{{true, "MAINTENANCE_MODE", "true"}, {true, "MAINTENANCE_MODE", "true"}, {false, "NONE", "false"}} {
		require.NoError(t, f.client.SetMaintenance(f.ctx, f.Masters[0].Address, tserver.UUID, step.on))
		require.NoError(t, f.client.Quiesce(f.ctx, tserver.Address, step.on))
		seen := f.settled().TServers[0]
		assert.Equal(t, step.on, seen.Maintenance)
		assert.Equal(t, step.on, seen.Quiescing)
		assert.Equal(t, step.state, f.list("tserver", "state")[tserver.UUID])
		assert.Contains(t, f.kudu("tserver", "quiesce", "status", tserver.Address), step.quiescing)
	}
}

func TestOpenScansAreCounted(t *testing.T) {
	f := describe(t, 1, 1).start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 1, 2))
	require.NoError(t, f.Insert(f.ctx, "events", 0, 10000, "--string_len=1000"))
	assert.Zero(t, f.settled().TServers[0].Scanners)

	// Nothing reads the rows that it prints, so the scan stalls.
	scan := f.Command(f.ctx, "table", "scan", f.MasterList(), "events", "--num_threads=1")
	_, err := scan.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, scan.Start())
	t.Cleanup(func() { _ = scan.Wait() })
	f.eventually(func(t *assert.CollectT) {
		assert.Regexp(t, `\|\s+1\s*$`, f.kudu("tserver", "quiesce", "status", f.TServers[0].Address))
	})
	require.NoError(t, f.client.Quiesce(f.ctx, f.TServers[0].Address, true))
	assert.Equal(t, 1, f.settled().TServers[0].Scanners)
}
