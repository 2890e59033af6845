package helmcharts_test

import (
	"bufio"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKuduGetsItsFlagsMastersAndMemory(t *testing.T) {
	s := newServer(t, "demo-tserver-0", `{flags: {text: "$(false) * 'a'"}, operator: {publishedMasters: 5}}`)
	assert.Subset(t, s.start(), []string{
		"tserver", "run", "--text=$(false) * 'a'", "--tserver_master_addrs=" + addresses(5),
		"--memory_limit_hard_bytes=1610612736", "--block_cache_capacity_mb=307",
	})
}

func TestTheBlockCacheFollowsAChosenMemoryLimit(t *testing.T) {
	arguments := newServer(t, "demo-tserver-0", "flags: {memory_limit_hard_bytes: 524288000}").start()
	assert.Subset(t, arguments, []string{"--memory_limit_hard_bytes=524288000", "--block_cache_capacity_mb=100"})
	assert.NotContains(t, arguments, "--memory_limit_hard_bytes=1610612736")
}

func TestADiskOfAnotherAddressIsRefused(t *testing.T) {
	s := newServer(t, "demo-tserver-0", "")
	s.start()
	s.pod = "other-tserver-0"
	s.requireRefusal("StoredFormatMismatch:")
}

func TestATServerStartsOverOnlyIfKuduCouldNotStart(t *testing.T) {
	for lost, setAside := range map[string]int{
		"nothing":                 0,
		"data-0/data":             0,
		"data-1/data":             0,
		"wal/wal":                 2,
		"wal/wal/tablet-meta":     3,
		"data-0/data data-1/data": 1,
	} {
		t.Run(lost, func(t *testing.T) {
			s := newServer(t, "demo-tserver-0", "tserver: {storage: {dataDisks: 2, wal: {size: 1Gi}}}")
			s.create("wal/wal/instance", "wal/wal/wals/", "wal/wal/tablet-meta/", "wal/wal/consensus-meta/")
			for _, disk := range []string{"data-0", "data-1"} {
				s.create(disk+"/data/instance", disk+"/data/data/block_manager_instance")
			}
			for name := range strings.FieldsSeq(lost) {
				s.remove(name)
			}
			s.start()
			assert.Len(t, s.setAside("instance"), setAside)
		})
	}
}

func TestAnUnreadableDiskIsNotTakenForALostOne(t *testing.T) {
	for _, pod := range []string{"demo-master-1", "demo-tserver-0"} {
		s := newServer(t, pod, "operator: {mayFound: false, mayJoin: 1}")
		s.create("data-0/wal/instance")
		s.program("ls", "echo 'ls: Input/output error' >&2; exit 2")
		s.requireRefusal("UnreadableDisk: ls: Input/output error")
	}
}

func TestASuspendedServerLeavesItsDisksAloneUntilItIsReleased(t *testing.T) {
	s := newServer(t, "demo-tserver-1", "suspend: demo-tserver-1")
	s.create("data-0/wal/instance")
	s.program("sleep", `cd "$ROOT"; echo argument* data-0/* >seen; : >config/suspend`)
	s.start()
	assert.Equal(t, "argument* data-0/lost+found data-0/wal\n", s.read("seen"))
	assert.Equal(t, "--fs_wal_dir="+s.path("data-0/wal")+"\n--fs_data_dirs="+s.path("data-0/data")+"\n", s.read("scratch/dirs.flags"))

	other := newServer(t, "demo-tserver-10", "suspend: demo-tserver-1")
	other.program("sleep", "exit 1")
	other.start()
}

func TestACrashsReasonIsTheTerminationMessage(t *testing.T) {
	for kudu, want := range map[string]string{
		`echo "I0101 up"; echo "F0101 disk full"; echo "  @ 0x1 frame"; exit 134`:     "F0101 disk full\n",
		`echo "E0101 old"; echo "I0101 fine"; echo "Bad status: clock" >&2; exit 1`:   "Bad status: clock\n",
		`echo "ERROR: unknown command line flag 'x'"; exit 1`:                         "ERROR: unknown command line flag 'x'\n",
		`echo "E0101 unsafe"; echo "W0101 f] Enabled experimental flag: --a"; exit 1`: "E0101 unsafe\n",
		`kill -KILL $$`: "Kudu was killed, most likely for lack of memory.\n",
	} {
		s := newServer(t, "demo-tserver-0", "")
		s.program("kudu", kudu)
		assert.Equal(t, want, s.fail())
	}
}

func TestSIGTERMEndsAKuduThatIgnoresIt(t *testing.T) {
	s := newServer(t, "demo-tserver-0", "")
	s.program("kudu", `trap '' TERM; echo running; exec tail -f /dev/null`)
	container := s.container()
	pipe, err := container.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, container.Start())
	output := bufio.NewReader(pipe)
	line, err := output.ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "running\n", line)

	require.NoError(t, container.Process.Signal(syscall.SIGTERM))
	// The output ends only once Kudu has gone.
	_, err = io.ReadAll(output)
	require.NoError(t, err)
	require.NoError(t, container.Wait())
}

func TestHandOffEndsWhenNothingIsLeftOrNothingMoves(t *testing.T) {
	const remain = `echo "Incomplete: Tablet server not fully quiesced: $leaders tablet leaders and 0 active scanners remain"; exit 1`
	for kudu, calls := range map[string]int{
		`leaders=$((10 - call)); ((leaders)) || exit 0; ` + remain: 10,
		"leaders=1; " + remain:                             7,
		"echo 'Network error: Connection refused'; exit 1": 1,
	} {
		s := newServer(t, "demo-tserver-0", "")
		s.program("kudu", `echo "$*" >>"$ROOT/calls"; call=$(wc -l <"$ROOT/calls"); `+kudu)
		// Once unset, SECONDS no longer counts, so the machine's speed plays no part.
		s.write("no-clock.sh", "unset SECONDS; SECONDS=0")
		s.program("timeout", `exec "${@:4}"`)
		hook := s.script("hand-off.sh", "7050")
		hook.Env = append(hook.Env, "BASH_ENV="+s.path("no-clock.sh"))
		require.NoError(t, hook.Run())
		assert.Equal(t, strings.Repeat("tserver quiesce start demo-tserver-0.db.svc.cluster.local:7050 --error_if_not_fully_quiesced\n", calls), s.read("calls"))
	}
}

func TestAServerHasStartedOnceItHasOpenedItsTabletsAndCaughtUp(t *testing.T) {
	for name, c := range map[string]struct {
		values, health, steps, lag string
		started                    bool
	}{
		"caught up":                {"", "200", "0", "0 7", true},
		"with no tablets":          {"", "200", "0", "", true},
		"before it serves":         {"", "404", "0", "0", false},
		"while it opens tablets":   {"", "200", "1", "0", false},
		"with one replica behind":  {"", "200", "0", "0 5000 0", false},
		"serving, for an operator": {"operator: {managed: true}", "200", "1", "5000", true},
		"too early for operators":  {"operator: {managed: true}", "404", "0", "0", false},
	} {
		s := newServer(t, "demo-tserver-0", c.values)
		s.program("web", `case $2 in
/healthz) echo "HTTP/1.1 `+c.health+` text" ;;
*steps_remaining) values="`+c.steps+`" ;;
*ops_behind_leader) values="`+c.lag+`" ;;
esac
for value in $values; do echo "    \"value\": $value"; done`)
		assert.Equal(t, c.started, s.script("started.sh", "127.0.0.1:8050", s.path("scratch")).Run() == nil, name)
	}
}
