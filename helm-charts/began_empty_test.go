package helmcharts_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAServerThatBeganEmptySkipsCatchingUp(t *testing.T) {
	waits := func(s *server) bool {
		s.start()
		s.write("config/managed", "false")
		s.program("web", `echo "HTTP/1.1 200 OK"; echo '"value": 0'`)
		s.program("sleep", `echo >>"$ROOT/slept"`)
		s.create("slept")
		require.NoError(t, s.script("started.sh", "127.0.0.1:8050", s.path("scratch")).Run())
		return s.read("slept") != ""
	}
	assert.False(t, waits(newServer(t, "demo-master-0", "")), "a founder")
	assert.True(t, waits(newServer(t, "demo-master-1", joining)), "a master that joins")

	tserver := newServer(t, "demo-tserver-0", "")
	assert.False(t, waits(tserver), "a new tserver")
	tserver.create("data-0/wal/wals/", "data-0/wal/tablet-meta/", "data-0/wal/consensus-meta/", "data-0/data/data/block_manager_instance")
	assert.True(t, waits(tserver), "its next start in the same pod")
}

func TestAFounderAsksAnEmptyTServerOnce(t *testing.T) {
	s := newServer(t, "demo-master-0", "")
	s.program("tserver", `echo "$1" >>"$ROOT/asked"; [[ $1 != demo-tserver-1.* ]] || (($(grep -c "$1" "$ROOT/asked") == 3))`)
	s.start()
	assert.Equal(t, 3, strings.Count(s.read("asked"), "demo-tserver-1."))
	assert.Equal(t, 1, strings.Count(s.read("asked"), "demo-tserver-2."))
}
