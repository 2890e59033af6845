package harness

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// NetworkTool returns the path of something that hack/network/install has put into the cache.
func NetworkTool(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(os.Getenv("KUDU_CLIENT_HOME"), "..", "network-tools", name)
	_, err := os.Stat(path)
	require.NoError(t, err, "run hack/network/install, as make test-e2e-full does")
	return path
}

// Background runs a program until the test ends, and logs its output if the test fails.
func Background(t *testing.T, program string, args ...string) {
	t.Helper()
	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		if err := cmd.Wait(); t.Failed() {
			t.Logf("%s: %v\n%s", program, err, lastLines(strings.Split(output.String(), "\n"), 20))
		}
	})
}

// untilInputEnds starts a program that ends with its standard input, and so also with a test that is killed.
func untilInputEnds(t *testing.T, program string, args ...string) *os.Process {
	t.Helper()
	var output bytes.Buffer
	cmd := exec.Command(program, args...) //nolint:noctx // It must clean up, and not be killed.
	cmd.Stdout, cmd.Stderr = &output, &output
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		require.NoError(t, input.Close())
		err := cmd.Wait()
		require.NoError(t, err, output.String())
	})
	return cmd.Process
}

// The sandbox has one firewall, which one enforcer manages at a time.
var firewall sync.Mutex

// EnforcePolicies has kube-router enforce the NetworkPolicies of one namespace until the test ends. The
// tests' own connections come from a node, and always pass.
func EnforcePolicies(t *testing.T, namespace string) {
	t.Helper()
	firewall.Lock()
	t.Cleanup(firewall.Unlock)
	untilInputEnds(t, NetworkTool(t, "enforce-policies"), namespace)
}

// FreePort returns a TCP port that nothing in the sandbox listens on.
func FreePort(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// StartTimeServer runs chrony, which serves this machine's time and never sets it, and returns its address.
func StartTimeServer(t *testing.T) string {
	t.Helper()
	port := FreePort(t)
	Background(t, NetworkTool(t, "chrony/usr/sbin/chronyd"), "-x", "-d", "-u", "root", "local stratum 8", "allow all",
		"bindaddress "+NodeAddress, "port "+port, "cmdport 0", "bindcmdaddress /", "pidfile "+filepath.Join(t.TempDir(), "pid"))
	return net.JoinHostPort(NodeAddress, port)
}

// NodeAddress is that of node1, which is also the node that kube-proxy takes for its own.
const NodeAddress = "100.64.0.1"

// Caller is a place in the network from which to connect.
type Caller struct {
	t *testing.T
	// launcher goes before a command that is to run there.
	launcher []string
}

// NewCallerPod starts a pod in a namespace of its own, and returns both.
func NewCallerPod(t *testing.T) (caller *Caller, namespace string) {
	t.Helper()
	namespace = NewNamespace(t)
	Run(t, "kubectl", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=baseline", "--overwrite")
	Run(t, "kubectl", "wait", "--namespace", namespace, "--for=create", "serviceaccount/default", "--timeout=2m")
	Run(t, "kubectl", "run", "caller", "--namespace", namespace, "--image=localhost/kudu:1.18.1", "--command",
		`--overrides={"spec": {"terminationGracePeriodSeconds": 0}}`, "--", "sleep", "infinity")
	Run(t, "kubectl", "wait", "--namespace", namespace, "--for=condition=Ready", "pod/caller", "--timeout=2m")
	return &Caller{t, []string{"kubectl", "exec", "--namespace", namespace, "caller", "--"}}, namespace
}

// Run runs a program there.
func (c *Caller) Run(command ...string) string {
	c.t.Helper()
	out, err := c.Try(command...)
	require.NoError(c.t, err)
	return out
}

// Try is Run for a program that may fail.
func (c *Caller) Try(command ...string) (string, error) {
	return Try(c.launcher[0], slices.Concat(c.launcher[1:], command)...)
}

// WaitUntilReaches waits until each address, as HOST:PORT, can or cannot be connected to.
func (c *Caller) WaitUntilReaches(reachable map[string]bool) {
	c.t.Helper()
	const dial = `timeout 3 bash -c ': <>"/dev/tcp/${0/://}"' "$0" && echo true || echo false`
	Eventually(c.t, "the expected connections", func() error {
		for address, want := range reachable {
			if got := strings.TrimSpace(c.Run("bash", "-c", dial, address)); got != strconv.FormatBool(want) {
				return fmt.Errorf("%s is reachable: %s", address, got)
			}
		}
		return nil
	})
}
