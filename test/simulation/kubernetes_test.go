package simulation

import (
	"cmp"
	"encoding/json"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

type statefulSet struct {
	cluster.StatefulSet
	// pool is nil for the masters and the base group.
	pool *v1alpha1.Pool
}

type pod struct {
	cluster.Pod
	// mounted is the ConfigMap as the kubelet last copied it.
	mounted *files
}

type claim = cluster.Claim

// runKubernetes gives the StatefulSet controller, the scheduler, the kubelets and a load balancer one turn each.
func (w *world) runKubernetes() {
	for _, s := range w.servers {
		if s.pod != nil && s.pod.Deleting && w.prompt() {
			w.removePod(s)
		}
		if s.pod == nil && s.doomed() && w.prompt() {
			w.releaseClaims(s)
		}
		if s.outside != nil && s.outside.Assigned.Host == "" && w.prompt() {
			s.outside.Assigned.Host = w.newID("balancer")
		}
	}
	for _, group := range groups {
		if w.prompt() {
			w.runStatefulSet(group)
		}
	}
	for _, s := range w.servers {
		if s.pod != nil && !s.pod.Deleting {
			w.runKubelet(s)
		}
	}
}

func (w *world) runStatefulSet(group cluster.GroupID) {
	set := cmp.Or(w.sets[group], &statefulSet{})
	set.Observed = true
	for _, s := range w.servers {
		if s.group == group && s.ordinal >= set.Replicas && s.pod != nil {
			s.pod.Deleting = true
		}
	}
	for ordinal := range set.Replicas {
		if s := w.server(group, ordinal); s.pod == nil && !s.doomed() {
			w.createClaims(s, set)
			s.pod = &pod{Pod: cluster.Pod{UID: w.newID("pod"), Created: w.moment(), Since: w.now, Started: set.Start}}
		}
	}
}

func (w *world) createClaims(s *server, set *statefulSet) {
	disks := []string{"data-0"}
	if set.pool != nil && set.pool.Storage != nil {
		disks = append(disks, "data-1")
	}
	notes := map[string]string{}
	if set.pool != nil {
		record, _ := json.Marshal(set.pool)
		notes[cluster.NotePool], s.zone = string(record), cmp.Or(s.zone, set.pool.Zone)
	}
	for i, disk := range disks {
		if !slices.ContainsFunc(s.claims, func(c *claim) bool { return c.Disk == disk }) {
			s.claims = slices.Insert(s.claims, i, &claim{Name: disk + "-" + s.name, UID: w.newID("claim"), Disk: disk, Created: w.now, Labelled: true, Request: diskSize, Class: "standard", Notes: notes})
		}
	}
}

func (w *world) runKubelet(s *server) {
	pod := s.pod
	if pod.Node == "" {
		if !w.prompt() {
			return
		}
		s.zone = cmp.Or(s.zone, pick(w, zones...))
		pod.Node, pod.Zone, pod.IP, pod.mounted = "node-"+s.name, s.zone, "ip", w.files
		for _, claim := range s.claims {
			claim.Bound, claim.Capacity = true, diskSize
		}
	}
	if !w.unlucky(80) {
		pod.mounted = w.files
	}
	if !s.runs() && w.now.After(s.downUntil) && w.prompt() {
		w.startContainer(s)
	}
	if s.runs() && !pod.Up && w.prompt() {
		pod.Up, pod.Since, pod.Fault = true, w.moment(), nil
	}
}

// crash ends a pod's container, which the kubelet starts again.
func (w *world) crash(s *server, message string) {
	w.stopKudu(s)
	pod := s.pod
	if pod.Up {
		pod.Up, pod.Since = false, w.moment()
	}
	pod.Restarts++
	pod.Launched, pod.GateCurrent, pod.Fault = true, false, &cluster.Fault{Reason: "Error", Message: message, Crashes: pod.Restarts}
}

func (w *world) removePod(s *server) {
	w.stopKudu(s)
	s.pod = nil
}

// releaseClaims lets deleted claims go. The loss of any one disk ends an identity.
func (w *world) releaseClaims(s *server) {
	w.say("%s loses its disk", s.name)
	s.kudu, s.claims = nil, filter(s.claims, func(c *claim) bool { return !c.Deleting })
	if len(s.claims) == 0 {
		s.zone = ""
	}
}

// budgetAllows is the disruption budget, which allows one pod of a role to be unready.
func (w *world) budgetAllows(victim *server) bool {
	wanted := 0
	for group, set := range w.sets {
		if group.Role() == victim.group.Role() {
			wanted += set.Replicas
		}
	}
	return victim.pod.Node == "" || wanted-1 <= count(w.servers, func(s *server) bool {
		return s != victim && s.isMaster() == victim.isMaster() && s.pod != nil && s.pod.Serves() && s.pod.GateOpen
	})
}
