//go:build e2e

package soak

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
	corev1 "k8s.io/api/core/v1"

	"kuduoperator.io/kudu-operator/test/harness"
)

// A process is one of the sandbox's: /proc shows no others here. Its handle cannot come to mean another process.
type process struct{ *os.Process }

func openProcess(pid int) (process, error) {
	handle, err := os.FindProcess(pid)
	return process{handle}, err
}

// processIn finds, by the ID of a pod's container, the process there that has the argument.
func processIn(pod corev1.Pod, argument string) (process, error) {
	if len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].State.Running == nil {
		return process{}, errors.New("its container does not run")
	}
	id := strings.TrimPrefix(pod.Status.ContainerStatuses[0].ContainerID, "containerd://")
	all, err := procfs.AllProcs()
	for _, candidate := range all {
		// A process that has just ended has neither.
		arguments, _ := candidate.CmdLine()
		groups, _ := candidate.Cgroups()
		if slices.Contains(arguments, argument) && slices.ContainsFunc(groups, func(g procfs.Cgroup) bool { return strings.Contains(g.Path, id) }) {
			return openProcess(candidate.PID)
		}
	}
	return process{}, errors.Join(err, errors.New("its container has no such process"))
}

// state is the kernel's letter, such as T for stopped, or empty once the process has ended.
func (p process) state() string {
	proc, err := procfs.NewProc(p.Pid)
	if err != nil {
		return ""
	}
	stat, err := proc.Stat()
	if err != nil || stat.State == "Z" {
		return ""
	}
	return stat.State
}

func (p process) requireEnded() error {
	if state := p.state(); state != "" {
		return fmt.Errorf("process %d is in state %s", p.Pid, state)
	}
	return nil
}

// kill returns once the process has ended, and fails only if it had ended before.
func (s *soak) kill(p process) error {
	if err := p.Kill(); err != nil {
		return err
	}
	harness.Eventually(s.t, "a killed process to end", p.requireEnded)
	return nil
}
