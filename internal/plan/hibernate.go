package plan

import (
	"cmp"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

var (
	// hibernate only waits: the release stops the pods. It stays the running operation, so that no other starts.
	hibernate = operation{
		name:   Hibernate,
		wanted: func(v *view) bool { return v.Spec.Hibernated },
		steps: func(v *view) []step {
			if !v.Spec.Hibernated {
				return nil
			}
			return []step{stopEveryServer, sleep}
		},
	}
	resume = operation{
		name:   "Resume",
		wanted: func(v *view) bool { return v.lastOperation() == Hibernate },
		steps:  always(startServers, evenOutRestartedLeaders),
	}

	stopEveryServer = step{"StopServers", func(v *view) *turn {
		return cmp.Or(v.awaitStop(cluster.TServerRole, nil), v.awaitStop(cluster.MasterRole, nil))
	}}
	sleep = step{Asleep, func(*view) *turn {
		return waiting("Every pod is stopped, and every disk kept. Set spec.hibernated to false to start again")
	}}
)

// Hibernate is the operation whose last step, Asleep, is a state of rest.
const (
	Hibernate = "Hibernate"
	Asleep    = "Hibernated"
)

func (v *view) hibernationRefusal() *Stall {
	server, found := cluster.First(v.everyRunning(), func(s cluster.Server) bool { return s.Pod != nil && !s.Pod.Deleting && hasDeletedClaim(s) })
	if !v.Spec.Hibernated || !found {
		return nil
	}
	return stalled("OnlyCopy", "Stopping %s would destroy its disk, because its claim was deleted. Set spec.hibernated to false until it has been rebuilt.", server.Name)
}
