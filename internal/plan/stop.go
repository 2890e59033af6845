package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// A quiesced server refuses new scans, so open ones get this long to end.
const scanPatience = 30 * time.Second

// stopServer takes the next turn towards evicting a working server's pod, with the given actions just before.
func (v *view) stopServer(victim cluster.Server, before []Action, done Event) *turn {
	v.WantLag = true
	if !v.Fresh || !v.Kudu.LagKnown && v.Kudu.Problem == "" {
		return &turn{message: "Reading Kudu's state", victim: victim.Name}
	}
	if now := v.oneServerAtATime(victim); now != nil {
		return now
	}
	danger, outage := v.dangerOfStopping(victim)
	events := []Event{done}
	stop := Action(EvictPod{Server: victim})
	// The override of a majority rule covers the milder rule that it hides.
	if danger = cmp.Or(danger, v.replicasCaughtUp(victim)); danger != nil {
		override := string(v.Spec.OverrideRule)
		if before != nil || override == "" || danger.rule != override && danger.rule != ruleCaughtUp {
			return danger
		}
		events = append(events, Event{true, "RuleOverridden", fmt.Sprintf("spec.overrideRule let %s restart against rule %s: %s", victim.Name, danger.rule, danger.message)})
		// The disruption budget would refuse for the same reason as the rule.
		stop = DeletePod{victim}
	}
	if outage != "" {
		events = append(events, Event{true, "Outage", outage})
	}
	now := v.relieveMaster(victim)
	if victim.Role == cluster.TServerRole {
		now = v.relieveTServer(victim, danger == nil && outage == "")
	}
	if danger == nil {
		now = cmp.Or(now, v.awaitBudget(victim))
	}
	now = cmp.Or(now, doing("Stopping "+victim.Name, append(before, stop), events...))
	now.victim, now.left = victim.Name, 0
	return now
}

// awaitBudget spares an eviction that the disruption budget would refuse, and so the back-off that would follow.
func (v *view) awaitBudget(victim cluster.Server) *turn {
	unseen := func(s cluster.Server) bool { return s.Name != victim.Name && s.Pod.Ready() && s.Pod.GateUnseen }
	if other, found := cluster.First(v.running(victim.Role), unseen); found {
		return waiting("Waiting for Kubernetes to count %s as ready", other.Name)
	}
	return nil
}

// dangerOfStopping returns the majority rule that blocks, or else the outage that no rule can prevent.
func (v *view) dangerOfStopping(victim cluster.Server) (*turn, string) {
	if victim.Role == cluster.MasterRole {
		if len(v.Kudu.MasterConfig) == 1 {
			return v.mastersKeepMajority(victim), fmt.Sprintf("%s is the only master, so tables cannot be opened or created until it is back", victim.Name)
		}
		return v.mastersKeepMajority(victim), ""
	}
	danger, tablet := v.tabletsKeepMajority(victim)
	if tablet != nil {
		return danger, fmt.Sprintf("Table %q has no replica to spare, so it is unavailable until %s is back", tablet.TableName, victim.Name)
	}
	return danger, ""
}

// relieveMaster hands the masters' leadership on, and returns nil if the victim does not lead or nobody else can.
func (v *view) relieveMaster(victim cluster.Server) *turn {
	leader, _ := v.Kudu.Leader()
	if leader.Address != victim.Address {
		return nil
	}
	candidates := filter(v.running(cluster.MasterRole), func(s cluster.Server) bool { return s.Name != victim.Name && v.caughtUp(s) })
	if len(candidates) == 0 {
		return nil
	}
	// A leader that knows no tservers cannot create a table.
	successor, found := cluster.First(candidates, v.knowsEveryTServer)
	if !found {
		return waiting("Waiting for the tservers to register with %s", candidates[0].Name)
	}
	master, _ := v.Kudu.MasterAt(successor.Address)
	return doing(fmt.Sprintf("Handing the masters' leadership from %s to %s", victim.Name, successor.Name), []Action{StepDown{leader, master.UUID}})
}

func (v *view) knowsEveryTServer(server cluster.Server) bool {
	master, _ := v.Kudu.MasterAt(server.Address)
	return !slices.ContainsFunc(v.Kudu.TServers, func(t cluster.TServer) bool { return t.Live() && !slices.Contains(master.Registered, t.UUID) })
}

// relieveTServer hands leaders off and lets scans end, and returns nil once the victim can go.
func (v *view) relieveTServer(victim cluster.Server, mayQuiesce bool) *turn {
	tserver, answers := v.Kudu.TServerAt(victim.Address)
	if !answers {
		return nil
	}
	// After a failed hand-off, quiescing or an election does the rest.
	if victim.Pod.QuiescedAt.IsZero() && v.Failures[MoverTask] == "" {
		handoffs := filter(placement.Leaders(v.layout([]cluster.Server{victim})), func(h placement.Handoff) bool { return h.From == tserver.UUID })
		if now := handingOff("Handing off the leaders of "+victim.Name, handoffs); now != nil {
			return now
		}
	}
	switch {
	case !mayQuiesce:
		return nil
	case victim.Pod.QuiescedAt.IsZero() && !tserver.Quiescing:
		// The dry run keeps a server that cannot be evicted from refusing scans in vain.
		return cmp.Or(v.awaitBudget(victim), doing("Quiescing "+victim.Name, []Action{
			EvictPod{Server: victim, DryRun: true},
			NotePod{victim, cluster.PodQuiesced, v.Now.UTC().Format(time.RFC3339)},
			Quiesce{victim.Address, true},
		}))
	case tserver.Scanners+tserver.Leaders > 0 && v.Now.Sub(victim.Pod.QuiescedAt) < scanPatience:
		return waiting("Waiting for %d scans and %d leaders to leave %s", tserver.Scanners, tserver.Leaders, victim.Name)
	}
	return nil
}

// endQuiescing undoes our quiescing of any server that is not about to stop.
func (v *view) endQuiescing(victim string) {
	for _, server := range v.running(cluster.TServerRole) {
		pod := server.Pod
		if pod == nil || pod.Deleting || pod.QuiescedAt.IsZero() || !v.Fresh || server.Name == victim && v.Now.Sub(pod.QuiescedAt) < 2*scanPatience {
			continue
		}
		v.Unsettled = "Ending the quiescing of " + server.Name
		v.schedule(Task{Name: "EndQuiescing " + server.Name, Actions: []Action{Quiesce{server.Address, false}, NotePod{server, cluster.PodQuiesced, ""}}})
	}
}
