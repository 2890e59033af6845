package plan

import (
	"cmp"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// A Replace goes by the UUID that is noted on a server's claims. The note goes with the
// claims, so new disks are never taken for the old ones, even before their server has answered.

// answeringUUID returns the identity that a server's present start has answered with, or is empty.
func (v *view) answeringUUID(server cluster.Server) string {
	if !v.Fresh || !server.Pod.Serves() || !v.Kudu.ReadAt.After(server.Pod.Since) {
		return ""
	}
	master, _ := v.Kudu.MasterAt(server.Address)
	tserver, _ := v.Kudu.TServerAt(server.Address)
	return cmp.Or(master.UUID, tserver.UUID)
}

func (v *view) recordIdentities() {
	task := Task{Name: "RecordIdentities"}
	for _, server := range v.everyRunning() {
		if uuid := v.answeringUUID(server); uuid != "" && !hasDeletedClaim(server) {
			task.Actions = append(task.Actions, noteClaims(server, cluster.NoteServerUUID, uuid)...)
		}
	}
	v.schedule(task)
}

// identity returns the UUID that a server's disks hold, or is empty if that is unknown.
func (v *view) identity(server cluster.Server) string {
	return cmp.Or(v.answeringUUID(server), server.Note(cluster.NoteServerUUID))
}

func (v *view) holder(r *request) (cluster.Server, bool) {
	return cluster.First(v.everyRunning(), func(s cluster.Server) bool { return v.identity(s) == r.Spec.Replace.UUID })
}

// replacementOf returns the request that wants a server's disks replaced, or nil. A scale-in removes its servers itself.
func (v *view) replacementOf(server cluster.Server) *request {
	found, _ := cluster.First(v.runningRequests(v1alpha1.OperationReplace), func(r *request) bool {
		return v.identity(server) == r.Spec.Replace.UUID && !v.departs(server) && !v.isSuspended(server) && (!r.Spec.Cancel || hasDeletedClaim(server))
	})
	return found
}

// isTheTrouble says that a server alone has kept tablets from being healthy for a while, as one with
// a failing disk does. Any plan would wait for it for ever, and so would its own drain.
func (v *view) isTheTrouble(server cluster.Server) bool {
	if v.TroubledSince.IsZero() || v.Now.Sub(v.TroubledSince) < restartGrace {
		return false
	}
	v.WantLag = true
	unhealthy := filter(v.Kudu.Tablets, func(t cluster.Tablet) bool { return t.Health != cluster.Healthy })
	return len(unhealthy) > 0 && !slices.ContainsFunc(unhealthy, func(t cluster.Tablet) bool { return !slices.Equal(t.Lagging, []string{v.identity(server)}) })
}

// disksGivenUp says that it is too late to cancel.
func (v *view) disksGivenUp(r *request) bool {
	server, found := v.holder(r)
	return !found || hasDeletedClaim(server)
}

func (v *view) repairs(r *request) bool {
	server, found := v.holder(r)
	return found && !v.Spec.Hibernated && !v.departs(server) && v.lastOperation() != resume.name && (!v.answers(server) || v.isTheTrouble(server))
}

func (v *view) startReplace(r *request) *Verdict {
	uuid := r.Spec.Replace.UUID
	if server, found := v.holder(r); found {
		started := verdict(r, v1alpha1.OperationRunning, "Starting")
		started.Targets = []v1alpha1.OperationTarget{{Server: server.Name}}
		return cmp.Or(v.replaceRefusal(r, server), started)
	}
	if !v.led() {
		return verdict(r, v1alpha1.OperationPending, "Waiting for a master to lead, to tell whether %s still exists", uuid)
	}
	member, _ := cluster.First(v.Kudu.MasterConfig, func(m cluster.MasterMember) bool { return m.UUID == uuid })
	for _, server := range v.everyRunning() {
		if server.Address == cmp.Or(member.Address, v.addresses[uuid]) && v.identity(server) == "" {
			return verdict(r, v1alpha1.OperationPending, "Waiting for %s to answer: its claims do not say whether they still hold %s. "+
				"If it cannot start, cancel this and delete its claims", server.Name, uuid)
		}
	}
	return verdict(r, v1alpha1.OperationSucceeded, "Nothing was done, because no server has the UUID %s", uuid)
}

func (v *view) replaceRefusal(r *request, server cluster.Server) *Verdict {
	switch stall := v.refusalToRebuild(server, askedBy(r)); {
	case hasDeletedClaim(server):
		return nil
	case v.isSuspended(server):
		return verdict(r, v1alpha1.OperationFailed, "Its disks are kept, because %s is suspended. Clear spec.suspend first", server.Name)
	case v.departs(server) && v.Plan == nil:
		return verdict(r, v1alpha1.OperationFailed, "Its disks are kept, because %s is to be scaled away%s", server.Name, v.stallNote())
	case stall != nil:
		return verdict(r, v1alpha1.OperationFailed, "%s", stall.Message)
	}
	return nil
}

func (v *view) followReplace(r *request) *Verdict {
	now := v.progress(r, rebuild.name, repairMasters.name)
	if server, found := v.holder(r); found {
		return cmp.Or(v.replaceRefusal(r, server), now, verdict(r, v1alpha1.OperationRunning, "Waiting to replace the disks of %s%s", server.Name, v.stallNote()))
	}
	if now = cmp.Or(now, v.awaitTargets(r)); now != nil {
		return now
	}
	name := r.Status.Targets[0].Server
	if server, runs := cluster.First(v.everyRunning(), func(s cluster.Server) bool { return s.Name == name }); runs {
		return verdict(r, v1alpha1.OperationSucceeded, "%s has new disks, and the UUID %s", name, v.identity(server))
	}
	return verdict(r, v1alpha1.OperationSucceeded, "%s has been scaled away", name)
}
