package plan

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Clients remember where a tablet is for this long, and one that cannot resolve a name fails its call.
const locationLifetime = 5 * time.Minute

// Hold returns the values that are safe to render now, or why nothing may be rendered.
func Hold(s *cluster.Snapshot) (cluster.Held, *Stall) {
	v := newView(s)
	return v.held, cmp.Or(DeletionRefusal(s), v.oldClaimsGoing(), v.storedFormatRefusal(), v.versionRefusal(), v.volumeRefusal(), v.missingReference(), v.hibernationRefusal())
}

func (v *view) hold() cluster.Held {
	list := v.masterList()
	held := cluster.Held{
		Masters:          v.masterCount(),
		TServers:         v.count,
		TServerServices:  v.count,
		TargetTServers:   v.targetTServers(),
		MasterList:       list,
		PublishedMasters: max(v.masterCount(), int(v.Spec.Master.Replicas)),
		MayFound:         v.mayFound(),
		MayJoin:          v.joiningMaster(),
		RebalanceRun:     v.runningRebalancer(),
		Images:           v.heldImages(),
	}
	// One name that does not resolve stops a C++ client, so a removed master's Service stays.
	held.MasterServices = max(held.PublishedMasters, v.Masters.Services)
	ready := meta.FindStatusCondition(v.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Status != "True" || v.Now.Sub(ready.LastTransitionTime.Time) < locationLifetime {
		held.TServerServices = max(v.count, v.TServers.Services)
	}
	if v.Spec.Hibernated {
		held.Masters, held.TServers = 0, 0
	}
	return held
}

// tserverCount is worked out from what exists, so that a KuduCluster created
// over old claims, or a StatefulSet scaled by hand, drops no server undrained.
func (v *view) tserverCount() int {
	inUse, known := 0, v.wanted
	for _, server := range v.Existing(cluster.TServerRole) {
		known = max(known, server.Ordinal+1)
		if server.Retired() == "" && (hasOwnClaim(server) || server.Pod != nil && !server.Pod.Deleting) {
			inUse = server.Ordinal + 1
		}
	}
	for _, server := range v.Snapshot.Servers(cluster.TServerRole, max(known, v.TServers.Services)) {
		if _, named := v.named[server.Address]; named {
			inUse = max(inUse, server.Ordinal+1)
		}
	}
	// Claims that are about to be deleted must be gone before their ordinal is used again.
	count := inUse
	for count < v.wanted && v.Server(cluster.TServerRole, count).Retired() != cluster.RetiredEmpty {
		count++
	}
	return count
}

// hasOwnClaim leaves out empty claims that a person made ahead of a server. A StatefulSet labels those that it makes.
func hasOwnClaim(server cluster.Server) bool {
	_, found := cluster.First(server.Claims, func(c cluster.Claim) bool { return c.Labelled || c.Restored || c.Notes[cluster.NoteFormat] != "" })
	return found
}

// targetTServers keeps the default replication factor at one with which a table
// can be created, and does not lower it for a scale-in that may be refused.
func (v *view) targetTServers() int {
	switch settled := int(v.Status.SettledTServers); {
	case v.wanted < v.count && v.lastStep(scaleIn.name, enterMaintenance.name).State != v1alpha1.StepDone:
		return v.count
	case settled > 0 && settled < v.wanted && int(v.Status.ReadyTServers) < min(v.wanted, 3):
		return settled
	}
	return v.wanted
}

func (v *view) missingReference() *Stall {
	for _, role := range cluster.Roles {
		if missing := v.Group(role).References.Missing; missing != "" {
			return stalled("MissingReference", "spec.%s uses %s, which does not exist. Create it, or mark the reference optional.", role, missing)
		}
	}
	return nil
}
