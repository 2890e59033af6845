//go:build e2e

package soak

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/test/harness"
)

// A victim is a master or tserver whose Kudu runs.
type victim struct {
	pod    corev1.Pod
	kudu   process
	report ksck
}

// An effect is that of a fault that lasts. Any other is verified as it strikes.
type effect struct {
	// verify shows, at the end of the round, that the server is still out of reach.
	verify func() error
	undo   func()
}

// A serverFault returns an error if it missed, as when the server had just stopped.
type serverFault struct {
	kind
	strike func(*soak, victim) (effect, error)
}

var serverFaults = []serverFault{
	{"kill-server", func(s *soak, v victim) (effect, error) { return effect{}, s.kill(v.kudu) }},
	{"delete-pod", deletePod},
	{"freeze", freeze},
	{"cut-off", cutOff},
	{"wipe-disk", wipeDisk},
	{fillDiskKind, fillDisk},
}

const (
	fillDiskKind kind = "fill-disk"
	// A server that runs accepts a connection in far less.
	silence = 500 * time.Millisecond
)

// deletePod ignores the disruption budget, and leaves no time to hand leaders off.
func deletePod(s *soak, v victim) (effect, error) {
	err := harness.Client(s.t).Delete(s.t.Context(), &v.pod, client.GracePeriodSeconds(1), client.Preconditions{UID: &v.pod.UID})
	if err == nil {
		harness.Eventually(s.t, "the server of a deleted pod to end", v.kudu.requireEnded)
	}
	return effect{}, err
}

func freeze(_ *soak, v victim) (effect, error) {
	verify := func() error {
		if state := v.kudu.state(); state != "T" {
			return fmt.Errorf("its state is %q", state)
		}
		answer, err := (&http.Client{Timeout: silence}).Get("http://" + v.address("web") + "/healthz")
		if err == nil {
			return errors.Join(errors.New("it still answers"), answer.Body.Close())
		}
		return nil
	}
	// The signal fails only if the pod has gone meanwhile.
	undo := func() { _ = v.kudu.Signal(syscall.SIGCONT) }
	return effect{verify, undo}, v.kudu.Signal(syscall.SIGSTOP)
}

// The web port stays open, so that the pod stays Ready as in a real partition, and no disruption budget helps.
const cutOffRules = `table inet soak {
  chain input { type filter hook input priority 0; policy drop; iif lo accept; tcp dport %[1]s accept; }
  chain output { type filter hook output priority 0; policy drop; oif lo accept; tcp sport %[1]s accept; }
}`

// cutOff puts its rules into the pod's own network namespace, so that they cannot outlast the pod.
func cutOff(s *soak, v victim) (effect, error) {
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", v.kudu.Pid))
	if err != nil {
		return effect{}, err
	}
	nft := func(command string) error {
		_, err := harness.Try("nsenter", fmt.Sprintf("--net=/proc/%d/fd/%d", os.Getpid(), network.Fd()), "nft", command)
		return err
	}
	_, web, _ := net.SplitHostPort(v.address("web"))
	require.NoError(s.t, nft(fmt.Sprintf(cutOffRules, web)))
	verify := func() error {
		connection, err := net.DialTimeout("tcp", v.address("rpc"), silence)
		if err == nil {
			return errors.Join(errors.New("it can still be reached"), connection.Close())
		}
		if v.kudu.state() == "" {
			return errors.New("it has ended")
		}
		return nil
	}
	return effect{verify, func() { assert.NoError(s.t, errors.Join(nft("delete table inet soak"), network.Close())) }}, nil
}

func wipeDisk(s *soak, v victim) (effect, error) {
	identity := filepath.Join(s.ClaimFolder(v.claim()), "data", "instance")
	if _, err := os.Stat(identity); err != nil {
		return effect{}, err
	}
	// Left running, it would crash and start again halfway through.
	if err := v.kudu.Signal(syscall.SIGSTOP); err != nil {
		return effect{}, err
	}
	s.WipeClaim(v.claim())
	require.NoFileExists(s.t, identity)
	// The disk is wiped even if the operator has stopped the pod meanwhile.
	_ = s.kill(v.kudu)
	return effect{}, nil
}

// fillDisk counts only if Kudu dies of it. Its log is preallocated, but an election has it write a new file.
func fillDisk(s *soak, v victim) (effect, error) {
	i := slices.IndexFunc(v.report.Tablets, func(t harness.KsckTablet) bool { return slices.Contains(votersOf(t), v.pod.Name) })
	if i < 0 {
		return effect{}, errors.New("it has no replica to write to")
	}
	free := s.FillClaim(v.claim(), 0)
	// If this fails, Kudu's own writes may still do it.
	_, _ = harness.Try("kudu", "tablet", "leader_step_down", s.MasterAddresses(), v.report.Tablets[i].ID, "--timeout_ms=3000")
	for deadline := time.Now().Add(time.Second); v.kudu.state() != ""; time.Sleep(silence / 10) {
		if time.Now().After(deadline) {
			free()
			return effect{}, errors.New("its Kudu runs on")
		}
	}
	return effect{v.kudu.requireEnded, free}, nil
}

func (v victim) claim() string { return "data-0-" + v.pod.Name }

func (v victim) address(port string) string {
	ports := v.pod.Spec.Containers[0].Ports
	i := slices.IndexFunc(ports, func(p corev1.ContainerPort) bool { return p.Name == port })
	return net.JoinHostPort(v.pod.Status.PodIP, fmt.Sprint(ports[i].ContainerPort))
}
