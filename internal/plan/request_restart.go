package plan

import (
	"cmp"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// startRestart records the pods to restart by UID before any is touched, so that none restarts twice.
func (v *view) startRestart(r *request) *Verdict {
	asked := cmp.Or(r.Spec.Restart, &v1alpha1.RestartRequest{})
	started := verdict(r, v1alpha1.OperationRunning, "Starting")
	for _, server := range v.everyRunning() {
		if asked.Server != "" && server.Name != asked.Server || asked.Role != "" && string(server.Role) != asked.Role {
			continue
		}
		target := v1alpha1.OperationTarget{Server: server.Name}
		if server.Pod != nil {
			target.PodUID = server.Pod.UID
		}
		if !v.isSuspended(server) {
			started.Targets = append(started.Targets, target)
		}
	}
	if len(started.Targets) == 0 {
		return verdict(r, v1alpha1.OperationFailed, "Nothing was restarted: %s is suspended, or is no server of this cluster. See the cluster's status.servers",
			cmp.Or(asked.Server, v.Spec.Suspend))
	}
	return started
}

// restartOf returns the request that wants a server's present pod restarted, or nil.
func (v *view) restartOf(server cluster.Server) *request {
	found, _ := cluster.First(v.runningRequests(v1alpha1.OperationRestart), func(r *request) bool {
		return !r.Spec.Cancel && slices.Contains(r.Status.Targets, v1alpha1.OperationTarget{Server: server.Name, PodUID: server.Pod.UID})
	})
	return found
}

// followRestart needs no count of its own: while a pod of the request is left, a plan runs.
func (v *view) followRestart(r *request) *Verdict {
	if now := cmp.Or(v.progress(r, restart.name), v.awaitTargets(r)); now != nil {
		return now
	}
	if len(r.Status.Targets) == 1 {
		return verdict(r, v1alpha1.OperationSucceeded, "Restarted %s", r.Status.Targets[0].Server)
	}
	return verdict(r, v1alpha1.OperationSucceeded, "Restarted %d servers", len(r.Status.Targets))
}
