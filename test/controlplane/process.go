package controlplane

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"kuduoperator.io/kudu-operator/test/harness"
)

// Build compiles the program in a folder of the repository, and returns its path.
func Build(t *testing.T, folder string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "operator")
	harness.Run(t, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, harness.RepoPath(folder))
	return program
}

// Ours builds the operator, and returns its command. Its settings are the defaults, but for a port that might be taken.
func Ours(t *testing.T) []string {
	t.Helper()
	return []string{Build(t, "."), "--health-probe-bind-address=127.0.0.1:0"}
}

// Operator is a running operator, ours or a rival.
type Operator struct {
	plane   *Plane
	command *exec.Cmd
	counted time.Duration
}

// Usage is what an operator used for a piece of work.
type Usage struct {
	CPU      time.Duration
	Requests []Request
	// PeakMiB is the most resident memory since the process began.
	PeakMiB float64
}

// Writes returns the requests that ask for a change.
func (u Usage) Writes() []Request {
	return slices.DeleteFunc(slices.Clone(u.Requests), func(r Request) bool { return !r.Writes() })
}

// Run starts an operator as if it were in a pod, and returns once it watches KuduClusters. It ends with the test.
func (p *Plane) Run(command ...string) *Operator {
	p.t.Helper()
	output, err := os.Create(filepath.Join(p.t.TempDir(), "operator.log"))
	require.NoError(p.t, err)
	o := &Operator{plane: p, command: exec.Command(command[0], command[1:]...)}
	o.command.Env = []string{"KUBECONFIG=" + p.Kubeconfig, "POD_NAMESPACE=" + home}
	o.command.Stdout, o.command.Stderr = output, output
	require.NoError(p.t, o.command.Start())
	require.NoError(p.t, output.Close())
	p.t.Cleanup(func() {
		if o.Stop(); p.t.Failed() {
			p.t.Log(harness.Run(p.t, "tail", "--lines=30", output.Name()))
		}
	})
	harness.Eventually(p.t, "the operator's workers", func() error {
		_, err := harness.Try("grep", "--quiet", `Starting workers.*"controller":"kuducluster`, output.Name())
		return err
	})
	return o
}

// Stop ends the operator as a kubelet would.
func (o *Operator) Stop() {
	if o.command.ProcessState == nil {
		require.NoError(o.plane.t, o.command.Process.Signal(syscall.SIGTERM))
		require.NoError(o.plane.t, o.command.Wait())
	}
}

// An operator is at rest once it has sent no request, and used less than a tenth of a core, for this long.
const rest = time.Second

// Settle waits until the operator is at rest, and returns what it has used since it began or last settled.
func (o *Operator) Settle() Usage {
	t := o.plane.t
	t.Helper()
	usage := Usage{Requests: o.plane.audit.news(t)}
	deadline := time.Now().Add(10 * time.Minute)
	for busy := true; busy; {
		require.True(t, time.Now().Before(deadline), "the operator never comes to rest")
		before := o.cpu()
		time.Sleep(rest)
		requests := o.plane.audit.news(t)
		usage.Requests = append(usage.Requests, requests...)
		busy = len(requests) > 0 || o.cpu()-before > rest/10
	}
	usage.CPU = o.cpu() - o.counted
	o.counted += usage.CPU
	process, err := procfs.NewProc(o.command.Process.Pid)
	require.NoError(t, err)
	status, err := process.NewStatus()
	require.NoError(t, err)
	usage.PeakMiB = float64(status.VmHWM) / (1 << 20)
	return usage
}

// cpu reads the clock that clock_getcpuclockid(3) names, since /proc counts in steps of 10 ms.
func (o *Operator) cpu() time.Duration {
	var used unix.Timespec
	require.NoError(o.plane.t, unix.ClockGettime(int32(^o.command.Process.Pid<<3|2), &used))
	return time.Duration(used.Nano())
}
