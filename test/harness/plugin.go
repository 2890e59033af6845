package harness

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

var buildPlugin = sync.OnceValues(func() (string, error) {
	path, err := filepath.Abs(RepoPath("bin/kubectl-kudu"))
	if err == nil {
		_, err = Try("go", "build", "-C", RepoPath("."), "-buildvcs=false", "-o", path, "./cmd/kubectl-kudu")
	}
	return path, err
})

// PluginPath builds the kubectl plugin, once.
func PluginPath(t *testing.T) string {
	t.Helper()
	path, err := buildPlugin()
	require.NoError(t, err)
	return path
}

// Outcome is what a program printed, and its exit code.
type Outcome struct {
	Out, Err string
	Code     int
}

func (k *Kudu) pluginCommand(args []string) *exec.Cmd {
	cmd := exec.CommandContext(k.t.Context(), "kubectl", append([]string{"kudu", "--namespace", k.Namespace}, args...)...)
	cmd.Env = append(os.Environ(), "TERM=xterm", "PATH="+filepath.Dir(PluginPath(k.t))+":"+os.Getenv("PATH"))
	return cmd
}

// TryPlugin runs `kubectl kudu` in the cluster's namespace.
func (k *Kudu) TryPlugin(args ...string) Outcome {
	k.t.Helper()
	var out, errOut bytes.Buffer
	cmd := k.pluginCommand(args)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	err := cmd.Run()
	require.NotNil(k.t, cmd.ProcessState, "%v", err)
	k.t.Logf("kubectl kudu %.200q: exit code %d\n%.3000s%.3000s", args, cmd.ProcessState.ExitCode(), &errOut, &out)
	return Outcome{out.String(), errOut.String(), cmd.ProcessState.ExitCode()}
}

// Plugin is TryPlugin for a command that must succeed.
func (k *Kudu) Plugin(args ...string) string {
	k.t.Helper()
	outcome := k.TryPlugin(args...)
	require.Zero(k.t, outcome.Code, outcome.Err)
	return outcome.Out
}

// Terminal is the plugin, running in a terminal of 120 columns and 40 rows.
type Terminal struct {
	t     *testing.T
	cmd   *exec.Cmd
	tty   *os.File
	ended chan struct{}

	mutex sync.Mutex
	shown []byte
}

// PluginInTerminal starts `kubectl kudu`.
func (k *Kudu) PluginInTerminal(args ...string) *Terminal {
	k.t.Helper()
	cmd := k.pluginCommand(args)
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
	require.NoError(k.t, err)
	terminal := &Terminal{t: k.t, cmd: cmd, tty: tty, ended: make(chan struct{})}
	go func() {
		defer close(terminal.ended)
		for buffer := make([]byte, 4096); ; {
			count, err := tty.Read(buffer)
			terminal.mutex.Lock()
			terminal.shown = append(terminal.shown, buffer[:count]...)
			terminal.mutex.Unlock()
			if err != nil {
				return
			}
		}
	}()
	k.t.Cleanup(func() { _ = tty.Close() })
	return terminal
}

// Shown returns all that has been written to the terminal.
func (t *Terminal) Shown() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return string(t.shown)
}

// Type presses keys.
func (t *Terminal) Type(keys string) {
	t.t.Helper()
	_, err := t.tty.WriteString(keys)
	require.NoError(t.t, err)
}

// End waits for the program, and returns its exit code.
func (t *Terminal) End() int {
	<-t.ended
	_ = t.cmd.Wait() // The exit code says the same.
	return t.cmd.ProcessState.ExitCode()
}

// InNewNamespace returns the cluster "demo" of a new namespace, for a test that creates it by itself.
func InNewNamespace(t *testing.T) *Kudu {
	t.Helper()
	k, _ := resolve(t, nil)
	return k
}
