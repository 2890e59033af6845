//go:build e2e

package soak

import (
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// A breather spaces out a lane's faults, so that the operator gets on between them.
type breather struct{ until time.Time }

// over is asked only while the lane could strike, so a rest begins once the last fault has been overcome.
func (r *breather) over(length time.Duration) bool {
	if r.until.IsZero() {
		r.until = time.Now().Add(length)
	}
	if time.Now().Before(r.until) {
		return false
	}
	r.until = time.Time{}
	return true
}

// A serverLane strikes the servers of one role, one at a time.
type serverLane struct {
	role   string
	faults *deck[serverFault]
	rest   breather
}

func newServerLane(role string) *serverLane {
	faults := slices.DeleteFunc(chosen(serverFaults, *onlyFaults), func(f serverFault) bool { return role == master && f.kind == fillDiskKind })
	return &serverLane{role: role, faults: newDeck(role, faults)}
}

// strike returns the fault if it lasts.
func (l *serverLane) strike(s *soak, report ksck) *blow {
	if len(l.faults.kinds) == 0 || len(l.victims(s, report, s.Pods())) == 0 || !l.rest.over(max(0, s.between(-4*time.Second, 2*time.Second))) {
		return nil
	}
	defer s.holdOperator()()
	step, pods := s.underWay(), s.Pods()
	victims := l.victims(s, report, pods)
	if step == "" || len(victims) == 0 {
		return nil
	}
	b := &blow{step: step, victim: victim{pod: victims[s.chance.IntN(len(victims))], report: report}, pods: pods}
	var err error
	if b.victim.kudu, err = processIn(b.victim.pod, "run"); err != nil {
		return nil
	}
	fault := l.faults.deal()
	b.name = l.role + ": " + fault.String()
	s.log("strike: %s %s, during %s", fault, b.victim.pod.Name, step)
	if b.effect, err = fault.strike(s, b.victim); err != nil || b.undo == nil {
		s.count(b.name, step, err)
		return nil
	}
	return b
}

// victims returns the pods that Kudu can do without.
func (l *serverLane) victims(s *soak, report ksck, pods map[string]corev1.Pod) (victims []corev1.Pod) {
	// Nothing announces a master's eviction, so one may be on its way. Five survive both.
	if l.role == master && len(report.masterVoters()) < 5 && s.mastersAreToRestart(pods) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(pods)) {
		if pod := pods[name]; roleOf(pod) == l.role && pod.DeletionTimestamp == nil && report.survivesLossOf(pod, pods) {
			victims = append(victims, pod)
		}
	}
	return victims
}

// holdOperator keeps a tserver's restart from beginning between the soak's last look and its strike, which would
// make two faults at once. What the operator does afterwards is its own responsibility.
func (s *soak) holdOperator() (release func()) {
	_, operator, err := s.leader()
	if step := s.underWay(); err != nil || step != unplanned && !strings.HasSuffix(step, "/RestartTServers") {
		return func() {}
	}
	// The signals fail only if it has ended.
	_ = operator.Signal(syscall.SIGSTOP)
	return func() { _ = operator.Signal(syscall.SIGCONT) }
}

// A blow is a fault that is in force.
type blow struct {
	effect
	name, step string
	victim     victim
	// pods are those at the time of the strike.
	pods map[string]corev1.Pod
}

// judge counts the fault, and fails if the operator has stopped a server that the victim's tablets needed.
// Sampling would miss that, since a silent server makes ksck slow.
func (b *blow) judge(s *soak) {
	pods, claims := s.Pods(), s.Claims()
	missed := b.verify()
	s.count(b.name, b.step, missed)
	if missed != nil {
		return
	}
	for _, name := range b.victim.report.neededWithout(b.victim.pod) {
		claim, kept := claims["data-0-"+name]
		retired := !kept || claim.Annotations[cluster.NoteRetired] != ""
		if pod := pods[name]; !retired && (pod.UID != b.pods[name].UID || pod.DeletionTimestamp != nil) {
			s.t.Errorf("the operator stopped %s while %s was out of reach, which took a majority", name, b.victim.pod.Name)
		}
	}
}

func roleOf(pod corev1.Pod) string { return pod.Labels["app.kubernetes.io/component"] }
