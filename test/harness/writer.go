package harness

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"
)

// Writer is test/client, writing to one table and scanning it.
type Writer struct {
	kudu          *Kudu
	table, ledger string
	// client returns the command line of test/client for a verb, up to the masters' addresses.
	client func(verb string) []string
	input  io.WriteCloser
	output bytes.Buffer
	// done is closed once the client has ended with err.
	done chan struct{}
	err  error
	// endWatch ends the majority watcher, if there is one.
	endWatch func()
	stopped  bool
}

// StartWriter creates the table "events" with 12 tablets of 3 replicas, and keeps
// writing to it. Until the writer stops, no tablet may lose its majority.
func (k *Kudu) StartWriter() *Writer {
	k.t.Helper()
	w := k.StartWriterOn(Table{Name: "events", Replicas: 3, Tablets: 12})
	w.endWatch = k.WatchMajority()
	return w
}

// StartWriterOn creates the table and keeps writing to it, with no majority
// watcher. It returns once the first rows have been acknowledged.
func (k *Kudu) StartWriterOn(table Table) *Writer {
	k.t.Helper()
	return k.startWriter(table, func(verb string) []string { return []string{"ledger-client", verb, k.MasterAddresses()} })
}

func (k *Kudu) startWriter(table Table, client func(verb string) []string) *Writer {
	k.t.Helper()
	k.CreateTable(table)
	w := &Writer{
		kudu: k, client: client, table: table.Name, ledger: filepath.Join(k.t.TempDir(), "ledger"),
		done: make(chan struct{}), endWatch: func() {},
	}
	require.NoError(k.t, os.WriteFile(w.ledger, nil, 0o600))

	write := append(client("write"), w.table, w.ledger)
	cmd := command(k.t.Context(), write[0], write[1:]...)
	cmd.Stdout, cmd.Stderr = &w.output, &w.output
	var err error
	w.input, err = cmd.StdinPipe()
	require.NoError(k.t, err)
	require.NoError(k.t, cmd.Start())
	go func() {
		w.err = cmd.Wait()
		close(w.done)
	}()
	k.t.Cleanup(func() { _ = w.TryStop() })
	w.WaitForMoreRows()
	return w
}

// WaitForMoreRows waits until Kudu has acknowledged another write.
func (w *Writer) WaitForMoreRows() {
	t := w.kudu.t
	t.Helper()
	size := func() int64 {
		info, err := os.Stat(w.ledger)
		require.NoError(t, err)
		return info.Size()
	}
	before := size()
	Eventually(t, "an acknowledged write", func() error {
		select {
		case <-w.done:
			t.Fatalf("the writer has ended: %v", w.err)
		default:
		}
		if size() == before {
			return errors.New("the ledger does not grow")
		}
		return nil
	})
}

// Pause makes the client idle after its present batch, with its caches as they are, until resume is called.
func (w *Writer) Pause() (resume func()) {
	toggle := func() {
		_, err := io.WriteString(w.input, "\n")
		require.NoError(w.kudu.t, err)
	}
	toggle()
	return toggle
}

// Stop ends the writer, and requires that none of its writes and scans failed.
func (w *Writer) Stop() {
	w.kudu.t.Helper()
	require.NoError(w.kudu.t, w.TryStop(), "a write or a scan failed")
}

// TryStop is Stop for a test that causes an outage on purpose.
func (w *Writer) TryStop() error {
	w.kudu.t.Helper()
	if !w.stopped {
		w.stopped = true
		_ = w.input.Close() // It is closed already if the client has ended.
		<-w.done
		w.endWatch()
		lines := strings.Split(strings.TrimSpace(w.output.String()), "\n")
		w.kudu.t.Logf("writer of %q: %s", w.table, lastLines(lines, 30))
	}
	return w.err
}

// RequireEveryAcknowledgedRow calls Stop unless the writer was stopped. It then
// requires that the table holds every acknowledged row with its value.
func (w *Writer) RequireEveryAcknowledgedRow() {
	t := w.kudu.t
	t.Helper()
	if !w.stopped {
		w.Stop()
	}
	verify := append(w.client("verify"), w.table, w.ledger)
	t.Log(strings.TrimSpace(Run(t, verify[0], verify[1:]...)))
}
