package plan

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Clients remember where a tablet is for up to this long, and one that cannot resolve a name fails its call.
const locationLifetime = 5 * time.Minute

// Planner makes the two decisions of one pass: Hold before the release, and Decide after it.
// Of its snapshot, only Rendered may change between them.
type Planner struct{ view *view }

// New returns the planner of a snapshot.
func New(s *cluster.Snapshot) Planner {
	return Planner{newView(s)}
}

// Hold returns the values that are safe to render now, or why nothing may be rendered.
func (p Planner) Hold() (cluster.Held, *Stall) {
	v := p.view
	return v.held, cmp.Or(DeletionRefusal(v.Snapshot), v.oldClaimsGoing(), v.unknownPoolRefusal(), v.movedPoolRefusal(), v.storedFormatRefusal(), v.versionRefusal(), v.volumeRefusal(), v.missingReference(), v.credentialsRefusal(), v.hibernationRefusal())
}

func (v *view) hold(masterList []int) cluster.Held {
	base := v.holdTServers(cluster.BaseGroup)
	held := cluster.Held{
		Masters:          v.pods(cluster.MasterGroup),
		TServers:         base.TServers,
		TServerServices:  base.Services,
		Pools:            v.holdPools(),
		Locations:        v.locations(),
		TargetTServers:   v.targetTServers(),
		MasterList:       masterList,
		PublishedMasters: v.publishedMasters(),
		MayFound:         v.mayFound(),
		MayJoin:          v.joiningMaster(masterList),
		RebalanceRun:     v.runningRebalancer(),
		Images:           v.heldImages(),
		Assigned:         v.assigned(),
	}
	// One name that does not resolve stops a C++ client, so a removed master's Service stays.
	held.MasterServices = max(held.PublishedMasters, int(v.Spec.Master.Replicas), v.Masters.Services)
	return held
}

// publishedMasters names a new master only once it has a Service. Helm applies
// ConfigMaps first, and DNS would remember that the name was unknown.
func (v *view) publishedMasters() int {
	wanted := int(v.Spec.Master.Replicas)
	if v.Masters.Services > 0 {
		wanted = min(wanted, v.Masters.Services)
	}
	return max(v.counts[cluster.MasterGroup], wanted)
}

func (v *view) pods(id cluster.GroupID) int {
	if v.Spec.Hibernated {
		return 0
	}
	return v.counts[id]
}

func (v *view) holdTServers(id cluster.GroupID) cluster.HeldPool {
	held := cluster.HeldPool{TServers: v.pods(id), Services: v.counts[id]}
	ready := meta.FindStatusCondition(v.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Status != "True" || v.Now.Sub(ready.LastTransitionTime.Time) < locationLifetime {
		held.Services = max(held.Services, v.Group(id).Services)
	}
	return held
}

// tserverCount is worked out from what exists, so that a KuduCluster created
// over old claims, or a StatefulSet scaled by hand, drops no server undrained.
func (v *view) tserverCount(id cluster.GroupID) int {
	count := 0
	for _, server := range v.Snapshot.Servers(id, max(v.Wanted(id), v.Group(id).Ordinals())) {
		_, named := v.named[server.Address]
		if named || server.Retired() == "" && (hasOwnClaim(server) || server.Pod != nil && !server.Pod.Deleting) {
			count = server.Ordinal + 1
		}
	}
	// Claims that are about to be deleted must be gone before their ordinal is used again.
	for count < v.Wanted(id) && v.Server(id, count).Retired() != cluster.RetiredEmpty {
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
		if missing := v.Group(cluster.GroupID(role)).References.Missing; missing != "" {
			return stalled("MissingReference", "spec.%s uses %s, which does not exist. Create it, or mark the reference optional.", role, missing)
		}
	}
	return nil
}
