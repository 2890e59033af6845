package harness

import (
	"bytes"
	"errors"
	"os/exec"
	"regexp"

	"github.com/stretchr/testify/require"
)

// Loadgen is `kudu perf loadgen`. It uses Kudu's C++ client, which never looks a server's name up twice.
type Loadgen struct {
	kudu   *Kudu
	output bytes.Buffer
	done   chan struct{}
	cmd    *exec.Cmd
}

const loadgenTable = "loadgen"

// StartLoadgen writes to a table of its own, one row at a time, until a write fails.
func (k *Kudu) StartLoadgen() *Loadgen {
	k.t.Helper()
	k.CreateTable(Table{Name: loadgenTable, Replicas: 3, Tablets: 6})
	l := &Loadgen{kudu: k, done: make(chan struct{})}
	l.cmd = command(k.t.Context(), "kudu", "perf", "loadgen", k.MasterAddresses(), "--table_name="+loadgenTable,
		"--num_threads=1", "--num_rows_per_thread=-1", "--flush_per_n_rows=1")
	l.cmd.Stdout, l.cmd.Stderr = &l.output, &l.output
	require.NoError(k.t, l.cmd.Start())
	go func() {
		_ = l.cmd.Wait() // Any end is a failure, and the output says why.
		close(l.done)
	}()
	l.waitForMoreRows()
	return l
}

// RequireStillWriting requires that rows still arrive, and then ends the writer.
func (l *Loadgen) RequireStillWriting() {
	l.kudu.t.Helper()
	l.waitForMoreRows()
	require.NoError(l.kudu.t, l.cmd.Process.Kill())
	<-l.done
}

func (l *Loadgen) waitForMoreRows() {
	count := func() string {
		return totalCount.FindString(l.kudu.CLI("table", "scan", loadgenTable, "--row_count_only", "--replica_selection=LEADER"))
	}
	before := count()
	Eventually(l.kudu.t, "loadgen to write", func() error {
		select {
		case <-l.done:
			l.kudu.t.Fatalf("loadgen has ended: %s", &l.output)
		default:
		}
		if count() == before {
			return errors.New("its table does not grow")
		}
		return nil
	})
}

var totalCount = regexp.MustCompile(`Total count \d+`)
