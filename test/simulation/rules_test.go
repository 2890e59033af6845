package simulation

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// breach ends a history.
type breach struct{ promise, detail string }

func (w *world) require(kept bool, promise, format string, args ...any) {
	if !kept {
		panic(breach{promise, fmt.Sprintf(format, args...)})
	}
}

// surprised says that a server failed after the operator last looked, which no rule can foresee. It never excuses a loss of data.
func (w *world) surprised() bool { return w.faultAt.After(w.operator.reading.ReadAt) }

// checkAlways runs after every turn of Kubernetes, Kudu and the operator.
func (w *world) checkAlways() {
	for _, r := range w.rafts() {
		w.require(len(r.members) == 0 || r.majority(func(m *member) bool { return m.onDisk() }), "NoDataIsLost", "%s has no majority left on disk", r.name)
	}
	for _, k := range w.instances {
		if k.quiescing {
			w.require(!k.server.pod.QuiescedAt.IsZero(), "MarksAreRecorded", "%s is quiesced without a note", k.server.name)
		}
		blocksHealing := k.maintenance && !k.personsMaintenance && !k.running && w.now.Sub(k.downSince) > kuduPatience && len(w.raftsOn(k)) > 0
		if !blocksHealing || w.stormy || w.catalog.leader == nil || w.outageIsNews(k) {
			k.excusedAt = w.now
		}
		w.require(w.now.Sub(k.excusedAt) < time.Minute, "KuduMayHeal", "%s is long dead, and still in maintenance mode", k.server.name)
	}
}

// outageIsNews says that nothing tells how long a tserver has been down, as after a hibernation. Kudu too counts anew.
func (w *world) outageIsNews(k *instance) bool {
	return w.catalog.leader.registered[k] == "" && k.server.pod != nil && w.now.Sub(k.server.pod.Created) < kuduPatience
}

// checkKnowledge comes before a destructive step, which needs a reading that lacks none of the operator's earlier changes.
func (w *world) checkKnowledge(s *server) {
	o := w.operator
	w.require(o.reading.ReadAt.After(o.changedBeforePass), "UnknownIsNotSafe", "a reading from before the last change decides on %s", s.name)
	w.require(s.isMaster() || !o.readingIsPartial, "UnknownIsNotSafe", "a part of the catalog decides on %s", s.name)
}

func (w *world) checkRetirement(s *server, mark string) {
	if mark == "" || s.kudu == nil {
		return
	}
	w.counts["claims retired as "+mark]++
	w.checkKnowledge(s)
	seen := s.isMaster() || s.runs() || s.kudu.downSince.After(w.operator.reading.ReadAt)
	w.require(seen || mark == cluster.RetiredUnseen, "OnlyRetiredClaimsGo", "%s is down, and its claims are marked for deletion", s.name)
}

func (w *world) checkPodCount(group cluster.GroupID, pods int, hibernated bool) {
	for _, s := range w.servers {
		if set := w.sets[group]; !hibernated && set != nil && s.group == group && s.ordinal >= pods && s.ordinal < set.Replicas && s.kudu != nil {
			// A master that is still joining holds nothing that another lacks.
			needed := slices.ContainsFunc(w.raftsOn(s.kudu), func(r *raft) bool { return r != w.catalog || r.member(s.kudu).voter && !w.surprised() })
			w.require(!needed, "OnlyEmptyServersGo", "%s is scaled away while a config names it", s.name)
		}
	}
}

func (w *world) isToBeReplaced(s *server) bool {
	return slices.ContainsFunc(w.requests, func(r *v1alpha1.KuduOperation) bool {
		if r.Spec.Replace == nil {
			return false
		}
		// Disks that were wiped under the operator still bear the old name, until their server has answered.
		named := w.instance(r.Spec.Replace.UUID)
		return named == s.kudu || named.server == s && s.claims[0].Notes[cluster.NoteServerUUID] == named.uuid
	})
}

func (w *world) checkClaimDeletion(s *server, c *claim) {
	if s.doomed() && s.kudu == nil {
		return
	}
	if !w.isToBeReplaced(s) {
		retired := c.Notes[cluster.NoteRetired] == cluster.RetiredEmpty && !s.runs() && len(w.raftsOn(s.kudu)) == 0
		w.require(retired, "OnlyRetiredClaimsGo", "%s is deleted, though its server is not retired, stopped and empty", c.Name)
	}
	for _, r := range w.raftsOn(s.kudu) {
		w.require(r.majority(func(m *member) bool { return m.server != s && m.onDisk() }), "NoDataIsLost", "%s is deleted, and %s needs it", c.Name, r.name)
	}
}

func (w *world) checkStop(s *server) {
	if !s.runs() || s.pod.Deleting || w.surprised() || s.kudu.behind {
		return
	}
	// One that is not ready yet, and whose answer was lost, passes for broken. That is a known gap.
	if !s.pod.Up && s.kudu == w.operator.unheard {
		return
	}
	for _, r := range w.raftsOn(s.kudu) {
		w.checkKnowledge(s)
		kept := !r.redundant() || r.majority(func(m *member) bool { return m.server != s && m.sound() })
		w.require(kept, "MajoritiesAreKept", "%s is stopped, and %s needs it", s.name, r.name)
	}
	w.require(w.hasReasonToRestart(s), "NoNeedlessRestart", "%s is stopped", s.name)
}

func (w *world) hasReasonToRestart(s *server) bool {
	has, wants := s.pod.Started, w.files.rendered[s.group]
	changed := has.Image != wants.Image || has.Template != wants.Template || has.Flags[startFlag] != wants.Flags[startFlag] || has.Masters < wants.Masters
	// Nothing tells which flags a container has that started between two edits, so even a live one takes a restart.
	changed = changed || !slices.Contains([]string{has.Flags[cluster.FlagsMarkFlag], wants.Flags[cluster.FlagsMarkFlag]}, s.kudu.flags[cluster.FlagsMarkFlag])
	asked := slices.ContainsFunc(w.requests, func(r *v1alpha1.KuduOperation) bool {
		return slices.Contains(r.Status.Targets, v1alpha1.OperationTarget{Server: s.name, PodUID: s.pod.UID})
	})
	misinformed := s.outside != nil && s.kudu.flags[advertisedFlag] != s.outside.Address
	for tserver, location := range s.kudu.registered {
		misinformed = misinformed || location != w.files.Locations[tserver.server.name]
	}
	// A flag cannot be set on a server that keeps crashing.
	crashed := s.pod.Restarts > 0 && !maps.Equal(has.Flags, wants.Flags) && w.operator.seen.Server(s.group, s.ordinal).Pod.Fault != nil
	return changed || asked || misinformed || s.doomed() || crashed || s.isMaster() && w.catalog.member(s.kudu) == nil
}

func (w *world) checkMasterRemoval(gone *member) {
	w.checkKnowledge(gone.server)
	kept := w.surprised() || w.catalog.majority(func(m *member) bool { return m.running })
	w.require(kept, "MajoritiesAreKept", "%s is removed, and the other masters are no majority", gone.server.name)
}

func (w *world) checkFounding(s *server) {
	w.require(len(w.tablets) == 0, "NoEmptyMasterFounds", "%s may found a cluster over existing data", s.name)
}

func (w *world) checkMaintenance(k *instance, on bool) {
	if on && k.onDisk() {
		noted := slices.ContainsFunc(k.server.claims, func(c *claim) bool { return c.Notes[cluster.NoteMaintenance] == k.uuid })
		w.require(noted, "MarksAreRecorded", "%s enters maintenance mode without a note", k.server.name)
	}
	w.require(on || !k.personsMaintenance || !k.onDisk(), "PersonsMarksStay", "%s is taken out of a person's maintenance mode", k.server.name)
}
