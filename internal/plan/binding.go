package plan

import (
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

const bindingPatience = 30 * time.Second

// isBeingBound says that a write to a new claim would conflict with the scheduler's, which then backs off
// for seconds. The claim has no data yet. One that stays unbound is written all the same.
func (v *view) isBeingBound(claim cluster.Claim) bool {
	return !claim.Bound && v.Now.Sub(claim.Created) < bindingPatience
}
