package plan

import (
	"fmt"
	"hash/maphash"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// Sizes change all the time and only break ties, so they may be this old.
const eveningLifetime = time.Minute

// Evening is what evening out would do if disks were no limit. It is only reported, and never carried out.
type Evening struct {
	moves    []placement.Move
	handoffs int
	err      error

	layout    uint64
	plannedAt time.Time
}

// Remembering lets the passes of a cluster share an Evening, which takes a whole placement to work out.
func (p Planner) Remembering(evening *Evening) Planner {
	p.view.evening = evening
	return p
}

var layoutSeed = maphash.MakeSeed()

// update plans again if a server, a replica or a leader has changed.
func (e *Evening) update(reading cluster.Kudu, now time.Time) error {
	servers, tablets := layout(reading, nil, nil)
	var digest maphash.Hash
	digest.SetSeed(layoutSeed)
	for i := range servers {
		servers[i].Room = unlimited
		maphash.WriteComparable(&digest, servers[i])
	}
	for _, tablet := range tablets {
		maphash.WriteComparable(&digest, [...]any{tablet.ID, tablet.Hidden, tablet.Leader})
		for _, replica := range tablet.Replicas {
			maphash.WriteComparable(&digest, replica)
		}
	}
	if digest.Sum64() != e.layout || now.Sub(e.plannedAt) > eveningLifetime {
		*e = Evening{layout: digest.Sum64(), plannedAt: now}
		if e.moves, e.err = placement.Rebalance(servers, tablets); e.err == nil && len(e.moves) == 0 {
			e.handoffs = len(placement.Leaders(servers, tablets))
		}
	}
	return e.err
}

// imbalance returns what evening out would do if disks were no limit, or nil while that is unknown.
func (v *view) imbalance() *string {
	if v.Mover != nil {
		return new("Replicas or leaders are being moved")
	}
	if v.tabletsAreHealthy() != nil {
		return nil
	}
	if v.evening.update(v.Kudu, v.Now) != nil {
		return nil
	}
	if v.SmallDisks = v.disksTooSmall(v.evening.moves); len(v.evening.moves) > 0 {
		return new(fmt.Sprintf("Evening out would move %d replicas", len(v.evening.moves)))
	}
	if v.evening.handoffs > 0 {
		return new(fmt.Sprintf("Evening out would hand off %d leaders", v.evening.handoffs))
	}
	v.UnequalZones = v.unequalZones()
	return new("")
}
