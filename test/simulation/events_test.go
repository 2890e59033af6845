package simulation

import (
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

type (
	spec  = v1alpha1.KuduClusterSpec
	event struct {
		name   string
		weight int
		happen func(*world)
	}
)

var events = []event{
	{"scale", 8, edit(func(w *world, s *spec) { s.TServer.Replicas = w.random.Int32N(6) })},
	{"masters", 4, edit(func(w *world, s *spec) { s.Master.Replicas = pick[int32](w, 1, 1, 3, 3, 5) })},
	{"pool", 5, edit((*world).setPool)},
	{"move to a pool", 2, edit(func(w *world, s *spec) { w.setPool(s); s.TServer.Replicas = w.random.Int32N(2) })},
	{"remove a pool", 4, edit(func(w *world, s *spec) { delete(s.TServer.Pools, pick(w, pools...)) })},
	{"zones", 1, edit(func(w *world, s *spec) { s.TServer.ZonesFromNodes = new(pick(w, true, false)) })},
	{"flag", 2, edit(func(w *world, s *spec) {
		s.Flags[pick(w, liveFlag, liveFlag, startFlag)] = apiextensionsv1.JSON{Raw: []byte(w.newID(""))}
	})},
	{"image", 1, edit(func(w *world, s *spec) { s.Image.Tag = fmt.Sprint("1.18.", w.random.IntN(3)) })},
	{"template", 3, edit(func(w *world, s *spec) {
		pick(w, &s.Master.Server, &s.TServer.Server).PriorityClassName = pick(w, "", "other", badTemplate)
	})},
	{"outside clients", 1, edit(func(_ *world, s *spec) { s.External.Type = v1alpha1.ExternalLoadBalancer })},
	{"evening out", 1, edit(func(w *world, s *spec) { s.Rebalance.Enabled = new(pick(w, true, false)) })},
	{"hibernate", 1, edit(func(_ *world, s *spec) { s.Hibernated = !s.Hibernated })},
	{"pause", 1, edit(func(_ *world, s *spec) { s.Paused = !s.Paused })},
	{"reverse", 8, edit(func(w *world, s *spec) { external := s.External; w.earlier.DeepCopyInto(s); s.External = external })},
	{"create again", 1, (*world).createAgain},
	{"request", 5, (*world).request},
	{"cancel", 2, (*world).cancel},
	{"table", 6, func(w *world) { w.createTablet(pick(w, 1, 3, 3)) }},
	{"a person's maintenance", 1, (*world).maintainByHand},
	{"pod death", 9, func(w *world) { w.kill(pick(w, w.servers...)) }},
	{"wiped disk", 5, (*world).wipeDisk},
	{"full disk", 2, (*world).fillDisk},
	{"minutes pass", 3, func(w *world) { w.now = w.now.Add(time.Duration(pick(w, 1, 2, 6)) * time.Minute) }},
}

func (w *world) disturb() {
	for {
		if e := pick(w, events...); w.random.IntN(10) < e.weight {
			w.say("EVENT %s", e.name)
			w.counts["events"]++
			e.happen(w)
			return
		}
	}
}

func edit(change func(*world, *spec)) func(*world) {
	return func(w *world) {
		next := w.spec.DeepCopy()
		change(w, next)
		w.earlier, w.spec = w.spec, next
		w.generation++
		w.say("spec: masters=%d tservers=%d pools=%d+%d hibernated=%t paused=%t", next.Master.Replicas, next.TServer.Replicas,
			next.TServer.Pools[pools[0]].Replicas, next.TServer.Pools[pools[1]].Replicas, next.Hibernated, next.Paused)
	}
}

// poolOf gives one pool two disks, so that a crash can fall between a server's claims, and the other a zone.
func poolOf(name string, replicas int32) v1alpha1.Pool {
	if name == pools[0] {
		return v1alpha1.Pool{Replicas: replicas, Storage: &v1alpha1.PoolStorage{DataDisks: 2}}
	}
	return v1alpha1.Pool{Replicas: replicas, Zone: zones[0]}
}

func (w *world) setPool(s *spec) {
	name := pick(w, pools...)
	s.TServer.Pools[name] = poolOf(name, w.random.Int32N(4))
}

// createAgain deletes the KuduCluster, and creates it with other counts over the claims that are left.
func (w *world) createAgain() {
	if slices.ContainsFunc(w.servers, (*server).doomed) {
		return
	}
	for _, s := range w.servers {
		w.removePod(s)
		s.outside = nil
	}
	clear(w.sets)
	clear(w.services)
	w.created, w.faultAt, w.status, w.requests, w.operator = w.moment(), w.now, v1alpha1.KuduClusterStatus{}, nil, newOperator()
	edit(func(w *world, s *spec) {
		s.Master.Replicas, s.TServer.Replicas = pick[int32](w, 1, 3), w.random.Int32N(5)
	})(w)
}

func (w *world) request() {
	r := &v1alpha1.KuduOperation{}
	r.Name, r.Spec.Type = w.newID("request"), pick(w, v1alpha1.OperationRestart, v1alpha1.OperationRebalance, v1alpha1.OperationReplace, v1alpha1.OperationReplace)
	switch target := pick(w, w.instances...); r.Spec.Type {
	case v1alpha1.OperationRestart:
		r.Spec.Restart = pick(w, nil, &v1alpha1.RestartRequest{Role: "master"}, &v1alpha1.RestartRequest{Server: target.server.name})
	case v1alpha1.OperationReplace:
		r.Spec.Replace = &v1alpha1.ReplaceRequest{UUID: target.uuid}
	}
	w.requests = append(w.requests, r)
	w.say("%s: %s %v %v", r.Name, r.Spec.Type, r.Spec.Restart, r.Spec.Replace)
}

func (w *world) cancel() {
	if r := pick(w, w.unfinishedRequests()...); r != nil {
		next := new(*r)
		next.Spec.Cancel, w.requests[slices.Index(w.requests, r)] = true, next
	}
}

// maintainByHand chooses a server of which the operator has no plans. A mark set at the same moment as its own cannot be told apart.
func (w *world) maintainByHand() {
	k := pick(w, w.placeable()...)
	if k != nil && w.isReady() && len(w.unfinishedRequests()) == 0 && !k.server.doomed() {
		k.maintenance, k.personsMaintenance = true, true
	}
}

// spares says that every redundant Raft group has a majority without a server.
func (w *world) spares(s *server) bool {
	return !slices.ContainsFunc(w.raftsOn(s.kudu), func(r *raft) bool {
		return r.redundant() && !r.majority(func(m *member) bool { return m.server != s && m.sound() && m.durable() })
	})
}

func (w *world) kill(s *server) {
	if !s.runs() || s.doomed() || !w.spares(s) {
		return
	}
	w.faultAt, s.downUntil = w.moment(), w.now.Add(time.Duration(pick(w, 0, 0, 20, 90, 480))*time.Second)
	w.counts["pod deaths"]++
	w.say("%s dies until %s", s.name, s.downUntil.Format(time.TimeOnly))
	if pick(w, true, false) {
		w.crash(s, "killed")
	} else {
		w.removePod(s)
	}
}

// wipeDisk empties a server's volumes, or deletes a claim. It is never the second loss: none
// happens while disks are being given up on purpose, or while the masters are becoming fewer.
func (w *world) wipeDisk() {
	s := pick(w, w.servers...)
	replacing := slices.ContainsFunc(w.unfinishedRequests(), func(r *v1alpha1.KuduOperation) bool { return r.Spec.Replace != nil })
	shrinking := s.isMaster() && (int(w.spec.Master.Replicas) < w.catalog.size() || w.operator.cache.spec != w.spec)
	sole := slices.ContainsFunc(w.raftsOn(s.kudu), func(r *raft) bool { return !r.redundant() })
	if !s.runs() || sole || replacing || shrinking || !w.spares(s) || slices.ContainsFunc(w.servers, (*server).doomed) {
		return
	}
	w.faultAt = w.moment()
	w.counts["wiped disks"]++
	if pick(w, true, false) {
		w.say("%s is wiped", s.name)
		w.crash(s, "I/O error")
		s.kudu = nil
	} else {
		w.say("a claim of %s is deleted", s.name)
		pick(w, s.claims...).Deleting, w.operator.cache.claims = true, nil
	}
}

func (w *world) fillDisk() {
	if k := pick(w, w.placeable()...); k != nil && k.fullSince.IsZero() {
		k.fullSince = w.moment()
		w.counts["full disks"]++
	}
}

// calmDown ends the faults, and takes back what no operator could carry out.
func (w *world) calmDown() {
	w.stormy = false
	w.say("CALM")
	edit(func(_ *world, s *spec) {
		s.Hibernated, s.Paused = false, false
		for _, role := range []*v1alpha1.Server{&s.Master.Server, &s.TServer.Server} {
			if role.PriorityClassName == badTemplate {
				role.PriorityClassName = ""
			}
		}
		s.TServer.Replicas = max(s.TServer.Replicas, 3-s.TServer.Pools[pools[0]].Replicas-s.TServer.Pools[pools[1]].Replicas)
	})(w)
	for _, s := range w.servers {
		// Some outages run their course.
		if pick(w, true, false) {
			s.downUntil = time.Time{}
		}
	}
	for _, k := range w.instances {
		k.fullSince, k.excusedAt = time.Time{}, w.now
		if k.personsMaintenance {
			k.maintenance, k.personsMaintenance = false, false
		}
	}
}

func (w *world) wanted(group cluster.GroupID) int {
	return (&cluster.Snapshot{Spec: *w.spec}).Wanted(group)
}
