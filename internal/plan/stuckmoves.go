package plan

import (
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// takeBackStuckMoves ends a move that has lost its target, where no other tserver
// could take the replica. Kudu would keep the mark, and every plan wait for it, for ever.
func (v *view) takeBackStuckMoves() {
	if !v.led() {
		return
	}
	task := Task{Name: "TakeBackMoves"}
	for _, tablet := range v.Kudu.Tablets {
		if leaving, found := cluster.First(tablet.Members, func(m cluster.Member) bool { return m.Leaving }); found && tablet.Leader != "" && v.lacksTarget(tablet) {
			task.Actions = append(task.Actions, KeepReplica{v.addresses[tablet.Leader], tablet.Leader, tablet.ID, leaving.UUID})
		}
	}
	v.schedule(task)
}

func (v *view) lacksTarget(tablet cluster.Tablet) bool {
	staying := filter(tablet.Members, func(m cluster.Member) bool { return !m.Leaving })
	return len(staying) < tablet.ReplicationFactor && !slices.ContainsFunc(v.Kudu.TServers, func(t cluster.TServer) bool {
		return t.Live() && !t.Maintenance && !slices.ContainsFunc(tablet.Members, func(m cluster.Member) bool { return m.UUID == t.UUID })
	})
}
