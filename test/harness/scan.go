package harness

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/stretchr/testify/require"
)

// OpenScan begins to scan a tablet on its leader with `kudu table scan`, which is not fault tolerant. Nobody reads
// the rows until finish is called, so a scan of more than a pipe holds stays open on that server.
func (k *Kudu) OpenScan(tablet KsckTablet) (finish func() error) {
	k.t.Helper()
	cmd := command(k.t.Context(), "kudu", "table", "scan", k.MasterAddresses(), tablet.Table,
		"--tablets="+tablet.ID, "--replica_selection=LEADER", "--scan_batch_size=1024")
	var log bytes.Buffer
	cmd.Stderr = &log
	pipe, err := cmd.StdoutPipe()
	require.NoError(k.t, err)
	require.NoError(k.t, cmd.Start())
	rows := bufio.NewReader(pipe)
	_, err = rows.Peek(1)
	require.NoError(k.t, err)
	return func() error {
		text, _ := io.ReadAll(rows) // A broken pipe shows in how the program ends.
		if err := cmd.Wait(); err != nil {
			return fmt.Errorf("%w after %d rows: %s", err, strings.Count(string(text), "\n"), &log)
		}
		return nil
	}
}
