// Package plan decides what is safe to do to a cluster. It does no I/O, and
// remembers nothing that is not in the snapshot.
package plan

import "cmp"

// Operations in order of priority. One that is refused lets the next go ahead.
var (
	// changes interrupt the rest of an operation that has begun.
	changes = []operation{hibernate, repairMasters, suspend, rebuildDown, scaleIn, rebuild, changeMasters, restart, create, scaleOut}
	// finishes wait for it.
	finishes = []operation{resume, rebalance, growVolumes}
)

// Decide returns what to do once the release has been applied. If it has not,
// stall may say why, and nothing is done but what protects the servers as they are.
func (p Planner) Decide(stall *Stall) Decision {
	v := p.view
	v.Stall = cmp.Or(stall, v.foreignCatalog())
	v.keepGates()
	victim, acting := "", v.Rendered != nil && v.Stall == nil
	if acting {
		v.doChores()
		victim = v.runOperation()
	}
	v.liftMaintenance()
	v.endQuiescing(victim)
	v.report()
	v.judgeRequests(acting)
	return v.Decision
}

// doChores schedules the small repairs that need no plan and wait for none.
func (v *view) doChores() {
	v.recordOnClaims()
	v.recordIdentities()
	v.refreshMasterFiles()
	v.settleListedMaster()
	v.correctStamps()
	v.unretire()
	v.growClaims()
	v.replaceBrokenPods()
	v.forgetWipedTServers()
	v.takeBackStuckMoves()
	v.setFlagsLive()
	v.repairPlacement()
	v.publishOutside()
}
