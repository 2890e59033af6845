package plan

import (
	"cmp"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Each rule returns nil if it allows a step, and otherwise says why not.

// The names of the rules, as status shows them.
const (
	ruleSnapshotIsComplete = "SnapshotIsComplete"
	ruleServerIsEmpty      = "ServerIsEmpty"
	ruleTabletsAreHealthy  = "TabletsAreHealthy"
	ruleOneAtATime         = "OneServerAtATime"
	ruleBadChangeStops     = "BadChangeStops"
	ruleTabletsKeep        = string(v1alpha1.RuleTabletsKeepMajority)
	ruleMastersKeep        = string(v1alpha1.RuleMastersKeepMajority)
	ruleCaughtUp           = string(v1alpha1.RuleReplicasCaughtUp)
)

// snapshotIsComplete: unknown is not empty, and not healthy.
func (v *view) snapshotIsComplete() *turn {
	if !v.Fresh {
		return readingAgain()
	}
	if v.Kudu.Problem != "" {
		return blocked(ruleSnapshotIsComplete, "Not all of Kudu's state can be read: %s", v.Kudu.Problem)
	}
	return nil
}

func readingAgain() *turn {
	return waiting("Reading Kudu's state")
}

// namedNowhere: no committed or pending config may name a tserver that goes.
func (v *view) namedNowhere(server cluster.Server) *turn {
	if tablet, named := v.named[server.Address]; named {
		return blocked(ruleServerIsEmpty, "Tablet %s of table %q still counts on %s", tablet.ID, tablet.TableName, server.Name)
	}
	return v.snapshotIsComplete()
}

// serverIsEmpty: a live tserver goes only once it holds nothing, and can be given nothing new.
func (v *view) serverIsEmpty(server cluster.Server) *turn {
	if now := v.namedNowhere(server); now != nil {
		return now
	}
	switch tserver, answers := v.Kudu.TServerAt(server.Address); {
	case !answers:
		return blocked(ruleServerIsEmpty, "%s does not answer, so it cannot be shown to be empty", server.Name)
	case !tserver.Maintenance:
		return blocked(ruleServerIsEmpty, "%s is not in maintenance mode, so it could be given a new tablet", server.Name)
	case tserver.Replicas > 0:
		return blocked(ruleServerIsEmpty, "%s still lists %d replicas that no table uses. If they stay, see `kudu remote_replica list %s`",
			server.Name, tserver.Replicas, server.Address)
	}
	return nil
}

// tabletsAreHealthy: a move never competes with a repair.
func (v *view) tabletsAreHealthy() *turn {
	if now := v.snapshotIsComplete(); now != nil {
		return now
	}
	if trouble := v.tabletTrouble(); trouble != "" {
		return blocked(ruleTabletsAreHealthy, "%s", trouble)
	}
	return nil
}

// tabletsKeepMajority: without the victim, each of its tablets still has a
// caught-up majority. One that never had a replica to spare is returned as the outage.
func (v *view) tabletsKeepMajority(victim cluster.Server) (now *turn, outage *cluster.Tablet) {
	if v.Kudu.Problem != "" {
		return blocked(ruleTabletsKeep, "Cannot tell what stopping %s would do: %s", victim.Name, v.Kudu.Problem), nil
	}
	for _, tablet := range v.tabletsOn(victim) {
		voters := tablet.Voters()
		left := filter(voters, func(uuid string) bool {
			return v.addresses[uuid] != victim.Address && !slices.Contains(tablet.Lagging, uuid)
		})
		switch {
		case len(left) > len(voters)/2:
		case tablet.ReplicationFactor < 3:
			outage = &tablet
		default:
			return blocked(ruleTabletsKeep, "Without %s, tablet %s of table %q would have %d of %d replicas",
				victim.Name, tablet.ID, tablet.TableName, len(left), len(voters)), nil
		}
	}
	return nil, outage
}

// mastersKeepMajority: without the victim, the masters still have a caught-up majority, if they ever had one to spare.
func (v *view) mastersKeepMajority(victim cluster.Server) *turn {
	config := v.Kudu.MasterConfig
	if config == nil {
		return blocked(ruleMastersKeep, "Cannot tell what stopping %s would do: %s", victim.Name, v.Kudu.Problem)
	}
	voters := filter(config, func(m cluster.MasterMember) bool { return m.Voter })
	left := filter(voters, func(m cluster.MasterMember) bool { return m.Address != victim.Address && !m.Lagging })
	if len(voters) > 1 && len(left) <= len(voters)/2 {
		return blocked(ruleMastersKeep, "Without %s, only %d of %d masters would be left", victim.Name, len(left), len(voters))
	}
	return nil
}

// replicasCaughtUp: a pod that is up may still be replaying, so ask Raft about every other server of the role.
func (v *view) replicasCaughtUp(victim cluster.Server) *turn {
	for _, other := range v.running(victim.Role) {
		if other.Name != victim.Name && (!other.Pod.Ready() || !v.caughtUp(other)) {
			return blocked(ruleCaughtUp, "Waiting for %s to be up and to catch up", other.Name)
		}
	}
	return nil
}

// oneServerAtATime cannot be overridden, or an override would stop them all.
func (v *view) oneServerAtATime(victim cluster.Server) *turn {
	// Masters whose majority is empty have no leader to catch up with.
	canCatchUp := victim.Role != cluster.MasterRole || v.lostCatalog() == nil
	for _, other := range v.running(victim.Role) {
		pod := other.Pod
		if other.Name == victim.Name || v.isSuspended(other) {
			continue
		}
		if pod == nil || pod.Deleting || pod.Fault == nil && v.Now.Sub(pod.Created) < kuduPatience && (!pod.Up || canCatchUp && !v.caughtUp(other)) {
			return blocked(ruleOneAtATime, "Waiting for %s to start and to catch up", other.Name)
		}
	}
	return nil
}

// badChangeStops: a pod that fails with the newest settings ends the rollout.
// An override may be meant for one server that is broken anyway, never for two.
func (v *view) badChangeStops() *turn {
	broken := filter(v.everyRunning(), func(s cluster.Server) bool {
		return s.Pod != nil && s.Pod.Fault != nil && !lacksCatalog(s.Pod.Fault) && !v.isSuspended(s) && !v.isUnlisted(s) && v.outdated(s) == ""
	})
	if len(broken) > 1 || len(broken) == 1 && v.Spec.OverrideRule == "" {
		return blocked(ruleBadChangeStops, "%s does not run with the current spec: %s", broken[0].Name, cmp.Or(broken[0].Pod.Fault.Message, broken[0].Pod.Fault.Reason))
	}
	return nil
}

// caughtUp says that a server answers, and that Raft finds it behind in nothing.
func (v *view) caughtUp(server cluster.Server) bool {
	if server.Role == cluster.MasterRole {
		master, answers := v.Kudu.MasterAt(server.Address)
		member, _ := v.Kudu.MemberAt(server.Address)
		return answers && member.UUID == master.UUID && member.Voter && !member.Lagging
	}
	v.WantLag = true
	tserver, _ := v.Kudu.TServerAt(server.Address)
	return v.Kudu.LagKnown && tserver.Live() && tserver.Starting == 0 &&
		!slices.ContainsFunc(v.Kudu.Tablets, func(t cluster.Tablet) bool { return t.Leader != "" && slices.Contains(t.Lagging, tserver.UUID) })
}

func (v *view) tabletsOn(server cluster.Server) []cluster.Tablet {
	return filter(v.Kudu.Tablets, func(t cluster.Tablet) bool {
		return slices.ContainsFunc(t.Members, func(m cluster.Member) bool { return v.addresses[m.UUID] == server.Address })
	})
}
