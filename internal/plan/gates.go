package plan

import (
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// keepGates holds a pod unready from each start until it has caught up, so
// that its disruption budget keeps a node drain from taking a second one.
func (v *view) keepGates() {
	task := Task{Name: "SetGates"}
	for _, server := range v.Existing(cluster.Roles...) {
		switch pod := server.Pod; {
		case pod == nil || pod.Deleting || pod.Ready():
		case pod.Up && v.mayOpenGate(server):
			task.Actions = append(task.Actions, SetGate{server, true})
		case pod.GateOpen:
			task.Actions = append(task.Actions, SetGate{server, false})
		}
	}
	v.schedule(task)
}

func (v *view) mayOpenGate(server cluster.Server) bool {
	if !v.caughtUp(server) || !v.led() || !v.Kudu.ReadAt.After(server.Pod.Since) {
		return false
	}
	if server.Role == cluster.MasterRole {
		return true
	}
	// A server that came back empty is behind in nothing, while its tablets still
	// lack a replica. If another one is down, that one holds the budget instead.
	return v.tabletsAreHealthy() == nil || slices.ContainsFunc(v.running(server.Role), func(other cluster.Server) bool { return !other.Pod.Serves() })
}
