package simulation

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// carry follows internal/hook.
func (w *world) carry(decision plan.Decision) {
	o := w.operator
	w.steerMover(decision)
	proposed := map[string]bool{plan.MoverTask: decision.Plan != nil}
	for _, task := range decision.Tasks {
		proposed[task.Name] = true
		delete(o.failures, task.Name)
		for _, action := range task.Actions {
			if !w.call(func() bool { return w.do(task.Name, action) }) {
				o.failures[task.Name] = "failed"
				break
			}
		}
	}
	maps.DeleteFunc(o.failures, func(name, _ string) bool { return decision.Fresh && !proposed[name] })
}

func (w *world) do(task string, action plan.Action) (done bool) {
	subject := any(action)
	switch a := action.(type) {
	case plan.NoteClaim:
		subject, done = []any{a.Claim.Name, a.Notes}, w.onClaim(a.Claim, func(s *server, c *claim) bool { return w.noteClaim(s, c, a.Notes) })
	case plan.DeleteClaim:
		subject, done = a.Claim.Name, w.onClaim(a.Claim, func(s *server, c *claim) bool {
			return c.ResourceVersion == a.Claim.ResourceVersion && w.deleteClaim(s, c)
		})
	case plan.NotePod:
		subject, done = a.Server.Name+" "+a.Key, w.onPod(a.Server, func(s *server) bool { return w.notePod(s.pod, a.Key, a.Value) })
	case plan.SetGate:
		subject, done = a.Server.Name, w.onPod(a.Server, func(s *server) bool {
			s.pod.GateOpen, s.pod.GateCurrent = a.Open, s.pod.Restarts == a.Server.Pod.Restarts
			return true
		})
	case plan.EvictPod:
		subject, done = []any{a.Server.Name, a.DryRun}, w.onPod(a.Server, func(s *server) bool { return w.budgetAllows(s) && (a.DryRun || w.deletePod(s)) })
	case plan.DeletePod:
		subject, done = a.Server.Name, w.onPod(a.Server, w.deletePod)
	default:
		w.operator.actedAt = w.moment()
		done = w.callKudu(action)
	}
	w.counts[reflect.TypeOf(action).Name()]++
	w.say("  %s: %T %v: %t", task, action, subject, done)
	return done
}

func (w *world) onClaim(read cluster.Claim, do func(*server, *claim) bool) bool {
	for _, s := range w.servers {
		if c, found := cluster.First(s.claims, func(c *claim) bool { return c.UID == read.UID }); found {
			w.operator.cache.claims = nil
			return do(s, c)
		}
	}
	return false
}

func (w *world) onPod(read cluster.Server, do func(*server) bool) bool {
	s := w.serverAt(read.Address)
	if s.pod == nil || s.pod.UID != read.Pod.UID {
		return false
	}
	w.operator.cache.pods = nil
	return do(s)
}

func (w *world) noteClaim(s *server, c *claim, notes map[string]string) bool {
	w.checkRetirement(s, notes[cluster.NoteRetired])
	next := map[string]string{}
	maps.Copy(next, c.Notes)
	maps.Copy(next, notes)
	c.Notes, c.ResourceVersion = next, w.newID("")
	return true
}

func (w *world) deleteClaim(s *server, c *claim) bool {
	w.checkClaimDeletion(s, c)
	c.Deleting, w.operator.actedAt = true, w.moment()
	return true
}

func (w *world) deletePod(s *server) bool {
	w.checkStop(s)
	s.pod.Deleting, w.operator.actedAt = true, w.moment()
	return true
}

// notePod also makes the kubelet update the pod's files.
func (w *world) notePod(p *pod, key, value string) bool {
	p.mounted = w.files
	switch key {
	case cluster.PodMasterFiles:
		p.MasterFiles = value
	case cluster.PodQuiesced:
		p.QuiescedAt, _ = time.Parse(time.RFC3339, value)
	case cluster.PodLiveFlags:
		p.LiveFlags = cluster.LiveFlags{}
		return json.Unmarshal([]byte(value), &p.LiveFlags) == nil
	case cluster.PodStart:
		p.Started = cluster.Start{}
		return json.Unmarshal([]byte(value), &p.Started) == nil
	}
	return true
}

func (w *world) callKudu(action plan.Action) bool {
	at := func(address string, do func(*instance)) bool {
		s := w.serverAt(address)
		if s.runs() {
			do(s.kudu)
		}
		return s.runs()
	}
	leads := func(address string) bool {
		return w.catalog.leader != nil && w.catalog.leader.server.address == address
	}
	switch a := action.(type) {
	case plan.SetMaintenance:
		return leads(a.Leader) && at(a.Leader, func(*instance) {
			w.checkMaintenance(w.instance(a.UUID), a.On)
			if w.instance(a.UUID).maintenance = a.On; a.On {
				w.strike(w.instance(a.UUID).server)
			}
		})
	case plan.Unregister:
		return at(a.Master, func(k *instance) { delete(k.registered, w.instance(a.UUID)) })
	case plan.Quiesce:
		return at(a.Address, func(k *instance) { k.quiescing = a.On })
	case plan.KeepReplica:
		r := w.tablet(a.Tablet)
		kept := r.member(w.instance(a.UUID))
		if kept == nil || r.leader != w.instance(a.LeaderUUID) {
			return false
		}
		kept.leaving = false
		return true
	case plan.SetFlag:
		return at(a.Address, func(k *instance) { k.flags[a.Name] = a.Value })
	case plan.StepDown:
		return leads(a.Leader.Address) && handOff(w.catalog, w.instance(a.Successor))
	case plan.RemoveMaster:
		return leads(a.Leader) && w.removeMaster(w.catalog.member(w.instance(a.Member.UUID)))
	}
	panic(fmt.Sprintf("the model lacks the action %T", action))
}

func (w *world) removeMaster(gone *member) bool {
	if gone == nil || gone.instance == w.catalog.leader {
		return false
	}
	w.catalog.remove(gone)
	w.checkMasterRemoval(gone)
	w.storeMasterConfig(func(m *member) bool { return m.instance == w.catalog.leader })
	w.strike(pick(w, w.catalog.members...).server)
	return true
}

// strike may kill a server at the worst moment, which chance alone would seldom find.
func (w *world) strike(s *server) {
	if w.unlucky(20) {
		w.kill(s)
	}
}

func handOff(r *raft, to *instance) bool {
	possible := r.leader != nil && slices.ContainsFunc(r.members, func(m *member) bool { return m.instance == to && m.voter && m.running && !m.quiescing })
	if possible {
		r.leader = to
	}
	return possible
}
