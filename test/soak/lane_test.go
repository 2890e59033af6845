//go:build e2e

package soak

import (
	"maps"
	"slices"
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
	// Read last, so that a restart which the operator has begun since ksck is seen.
	step, pods := s.underWay(), s.Pods()
	if step == "" || len(l.faults.kinds) == 0 {
		return nil
	}
	var victims []victim
	for _, name := range slices.Sorted(maps.Keys(pods)) {
		if pod := pods[name]; roleOf(pod) == l.role && pod.DeletionTimestamp == nil && report.survivesLossOf(pod, pods, step) {
			if kudu, err := processIn(pod, "run"); err == nil {
				victims = append(victims, victim{pod, kudu, report})
			}
		}
	}
	if len(victims) == 0 || !l.rest.over(max(0, s.between(-2*time.Second, 3*time.Second))) {
		return nil
	}
	fault := l.faults.deal()
	b := &blow{name: l.role + ": " + fault.String(), step: step, victim: victims[s.chance.IntN(len(victims))], pods: pods}
	s.log("strike: %s %s, during %s", fault, b.victim.pod.Name, step)
	var err error
	if b.effect, err = fault.strike(s, b.victim); err != nil || b.verify == nil {
		s.count(b.name, step, err)
		return nil
	}
	return b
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
	if missed != nil || !b.silences {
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
