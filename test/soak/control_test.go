//go:build e2e

package soak

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/test/harness"
)

// A controlFault gets the process of the operator that leads, and returns an error if it missed.
type controlFault struct {
	kind
	strike func(s *soak, leader process) error
}

var (
	killOperator   = controlFault{"kill-operator", (*soak).kill}
	killLeader     = controlFault{"kill-one-of-two", (*soak).killOneOfTwo}
	killMidUpgrade = controlFault{"kill-mid-upgrade", (*soak).killMidUpgrade}
	killAPIServer  = controlFault{"kill-api-server", (*soak).killAPIServer}

	controlFaults = []controlFault{killOperator, killLeader, killMidUpgrade, killAPIServer}
)

// The controlLane strikes the operator and Kubernetes, which Kudu survives at any time.
type controlLane struct {
	faults *deck[controlFault]
	rest   breather
}

func (l *controlLane) strike(s *soak) {
	if len(l.faults.kinds) == 0 {
		return
	}
	step := s.underWay()
	_, leader, err := s.leader()
	if err != nil || step == "" || !l.rest.over(s.between(0, 8*time.Second)) {
		return
	}
	fault := l.faults.deal()
	s.log("strike: %s, during %s", fault, step)
	s.count(fault.String(), step, fault.strike(s, leader))
}

// leader returns the operator that holds the lease, and an error while the holder is one that has died.
func (s *soak) leader() (corev1.Pod, process, error) {
	lease := &coordinationv1.Lease{}
	require.NoError(s.t, harness.Client(s.t).Get(context.Background(), client.ObjectKey{Namespace: harness.OperatorNamespace, Name: "kudu-operator.kuduoperator.io"}, lease))
	for _, pod := range harness.OperatorPods(s.t) {
		operator, err := processIn(pod, "--leader-elect")
		// A container's start is rounded down to the second.
		if err == nil && strings.HasPrefix(*lease.Spec.HolderIdentity, pod.Name+"_") &&
			lease.Spec.RenewTime.After(pod.Status.ContainerStatuses[0].State.Running.StartedAt.Add(time.Second)) {
			return pod, operator, nil
		}
	}
	return corev1.Pod{}, process{}, errors.New("no running operator holds the lease")
}

func (s *soak) runOperators(count int) {
	if len(harness.OperatorPods(s.t)) != count {
		harness.ScaleOperator(s.t, count)
	}
}

func (s *soak) killOneOfTwo(leader process) error {
	for _, pod := range harness.OperatorPods(s.t) {
		if _, err := processIn(pod, "--leader-elect"); err != nil {
			return fmt.Errorf("%s does not stand by: %w", pod.Name, err)
		}
	}
	return s.kill(leader)
}

// killMidUpgrade counts only if the dead operator has left Helm's record of the release pending.
func (s *soak) killMidUpgrade(leader process) error {
	ctx, cancel := context.WithTimeout(s.t.Context(), 10*time.Second)
	defer cancel()
	records := harness.Watch(ctx, s.t, s.Namespace, &corev1.SecretList{})
	// Not every step renders something new.
	s.patch("tserver: {ui: {annotations: {soak: %q}}}", fmt.Sprint(s.Get().Generation))
	for event := range records.ResultChan() {
		if record, ok := event.Object.(*corev1.Secret); ok && isPending(*record) {
			time.Sleep(s.between(0, 40*time.Millisecond))
			if err := s.kill(leader); err != nil {
				return err
			}
			if s.Read(record.Name, record); !isPending(*record) {
				return errors.New("the upgrade had ended")
			}
			s.log("the operator died with %s pending", record.Name)
			return nil
		}
	}
	return errors.New("no upgrade began")
}

func isPending(record corev1.Secret) bool { return record.Labels["status"] == "pending-upgrade" }

// killAPIServer returns once the sandbox has started another.
func (s *soak) killAPIServer(process) error {
	text, err := os.ReadFile(filepath.Join(os.Getenv("KUDU_SANDBOX"), "pids", "kube-apiserver"))
	require.NoError(s.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(s.t, err)
	server, err := openProcess(pid)
	require.NoError(s.t, err)
	require.NoError(s.t, s.kill(server))
	serves := func() error {
		return harness.Client(s.t).Get(s.t.Context(), client.ObjectKey{Name: s.Namespace}, &corev1.Namespace{})
	}
	require.Error(s.t, serves(), "the API server still answers")
	harness.Eventually(s.t, "the API server to listen", serves)
	harness.Eventually(s.t, "the API server to be ready", func() error {
		_, err := harness.Try("kubectl", "get", "--raw", "/readyz")
		return err
	})
	return nil
}

// requireNoOperatorCrash allows the soak's own kills, and the exit of an operator that has lost its lease.
func (s *soak) requireNoOperatorCrash() {
	for _, pod := range harness.OperatorPods(s.t) {
		for _, container := range pod.Status.ContainerStatuses {
			if last := container.LastTerminationState.Terminated; last != nil && last.FinishedAt.After(s.began) {
				expected := slices.Contains([]int32{1, 128 + 9}, last.ExitCode) && last.Reason != "OOMKilled"
				require.True(s.t, expected, "%s crashed: %s", pod.Name, last)
			}
		}
		// A pod that has just been killed may have no log to give.
		log, _ := harness.Try("kubectl", "logs", "--namespace", pod.Namespace, pod.Name, "--since-time", s.began.Format(time.RFC3339))
		for line := range strings.Lines(log) {
			require.NotContains(s.t, line, "a panic", "%s has outlived a panic", pod.Name)
		}
	}
}
