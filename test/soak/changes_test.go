//go:build e2e

package soak

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

const (
	master  = "master"
	tserver = "tserver"

	poolName          = "other"
	restartAnnotation = "soak-restart"
	unplanned         = "a change that has no plan yet"
)

// wanted is the soak's own record of what it has asked for.
type wanted struct {
	masters, tservers int
	inPool            bool
	// restarts has the value of restartAnnotation for each role.
	restarts map[string]string
}

// A change returns what it asked for.
type change struct {
	kind
	make func(*soak) string
}

var changes = []change{
	{"scale", func(s *soak) string {
		s.want.tservers = 3 + (s.want.tservers-3+1+s.changes.IntN(2))%3
		return s.placeTServers()
	}},
	{"move-pool", func(s *soak) string {
		s.want.inPool = !s.want.inPool
		return s.placeTServers()
	}},
	{"masters", func(s *soak) string {
		s.want.masters = 3 + 5 - s.want.masters
		return s.patch("master: {replicas: %d}", s.want.masters)
	}},
	{"edit-pods", func(s *soak) string {
		role := s.anyRole()
		s.want.restarts[role] = strconv.FormatInt(s.Get().Generation, 10)
		return s.patch("%s: {podAnnotations: {%s: %q}}", role, restartAnnotation, s.want.restarts[role])
	}},
	{"restart", func(s *soak) string {
		spec := fmt.Sprintf("{type: Restart, restart: {role: %s}}", s.anyRole())
		s.Ask(fmt.Sprint("restart-", len(s.operations())), spec)
		return spec
	}},
}

func (s *soak) change() {
	next := s.changes.deal()
	name := next.String()
	if s.underWay() != "" {
		name += ", amid another"
	}
	s.log("change: %s: %s", name, next.make(s))
	s.counts.changes.add(name)
}

func (s *soak) anyRole() string { return []string{master, tserver}[s.changes.IntN(2)] }

func (s *soak) patch(format string, args ...any) string {
	spec := fmt.Sprintf(format, args...)
	s.Patch(spec)
	return spec
}

func (s *soak) placeTServers() string {
	if s.want.inPool {
		return s.patch("tserver: {replicas: 0, pools: {%s: {replicas: %d}}}", poolName, s.want.tservers)
	}
	return s.patch("tserver: {replicas: %d, pools: null}", s.want.tservers)
}

// servers returns the names of the wanted pods, sorted.
func (w wanted) servers(cluster string) (pods []string) {
	group := tserver
	if w.inPool {
		group += "-" + poolName
	}
	for group, count := range map[string]int{master: w.masters, group: w.tservers} {
		for ordinal := range count {
			pods = append(pods, fmt.Sprintf("%s-%s-%d", cluster, group, ordinal))
		}
	}
	return slices.Sorted(slices.Values(pods))
}

// underWay names the step that the operator is at, or is empty if it has nothing left to do.
func (s *soak) underWay() string {
	// Read first, since an operation ends only after its plan.
	queued := slices.ContainsFunc(s.operations(), func(o v1alpha1.KuduOperation) bool { return !o.Status.Phase.Finished() })
	cluster := s.Get()
	if plan := cluster.Status.Plan; plan != nil {
		for _, step := range plan.Steps {
			if step.State != v1alpha1.StepDone {
				return plan.Operation + "/" + step.Name
			}
		}
	}
	if queued || cluster.Status.ObservedGeneration != cluster.Generation {
		return unplanned
	}
	return ""
}

func (s *soak) mastersAreToRestart(pods map[string]corev1.Pod) bool {
	asked := func(o v1alpha1.KuduOperation) bool {
		return !o.Status.Phase.Finished() && o.Spec.Restart.Role == master
	}
	outdated := func(pod corev1.Pod) bool { return roleOf(pod) == master && s.want.outdates(pod) }
	return slices.ContainsFunc(s.operations(), asked) || slices.ContainsFunc(slices.Collect(maps.Values(pods)), outdated)
}

func (w wanted) outdates(pod corev1.Pod) bool {
	return pod.Annotations[restartAnnotation] != w.restarts[roleOf(pod)]
}

func (s *soak) operations() []v1alpha1.KuduOperation {
	list := &v1alpha1.KuduOperationList{}
	s.list(list)
	return list.Items
}
