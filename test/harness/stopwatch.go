package harness

import (
	"bufio"
	"bytes"
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Write is one acknowledged write.
type Write struct {
	Began time.Time
	Took  time.Duration
}

// TimeWrites has Apache's Java client write single rows to a table, one after another, for as long as
// during runs. It requires that none fails, and that every one can be read back.
func (k *Kudu) TimeWrites(t *testing.T, table string, during func()) []Write {
	t.Helper()
	masters, ledger := k.MasterAddresses(), writeTemporary(t, nil)
	cmd := exec.CommandContext(t.Context(), "ledger-client", "time", masters, table, ledger)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())

	lines, read := bufio.NewReader(output), make(chan []Write, 1)
	if _, err := lines.Peek(1); err != nil {
		t.Fatalf("the writer has ended: %v\n%s", cmd.Wait(), &complaints)
	}
	go func() {
		var writes []Write
		for {
			var began, took int64
			if _, err := fmt.Fscanln(lines, &began, &took); err != nil {
				read <- writes
				return
			}
			writes = append(writes, Write{time.UnixMicro(began), time.Duration(took) * time.Microsecond})
		}
	}()
	during()
	_, _ = fmt.Fprintln(input) // It fails only if the client has ended, which Wait reports.
	writes := <-read
	require.NoError(t, cmd.Wait(), "%s", &complaints)
	Run(t, "ledger-client", "verify", masters, table, ledger)
	return writes
}
