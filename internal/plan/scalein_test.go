package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

func TestSettledClusterNeedsNothing(t *testing.T) {
	f := settled(t, 3, 3)
	f.addTablet("events", gib, 0, 1, 2)
	decision := f.decide()
	require.Empty(t, decision.Tasks)
	require.Nil(t, decision.Plan)
	require.Nil(t, decision.Stall)
	require.Empty(t, decision.Trouble+decision.Outage+decision.Unsettled+*decision.Imbalance)
}

func drained(t *testing.T) fixture {
	f := settled(t, 1, 4)
	f.addTablet("events", gib, 0, 1, 2)
	f.Spec.TServer.Replicas = 3
	f.drain(3)
	return f
}

func TestMaintenanceIsNotedBeforeItIsSet(t *testing.T) {
	f := settled(t, 1, 4)
	f.Spec.TServer.Replicas = 3
	tasks := f.decide().Tasks
	require.Len(t, tasks, 1)
	require.Equal(t, map[string]string{cluster.NoteMaintenance: "t3"}, tasks[0].Actions[0].(NoteClaim).Notes)
	require.Equal(t, SetMaintenance{f.Kudu.Masters[0].Address, "t3", true}, tasks[0].Actions[1])
}

func TestServerIsRetiredOnlyOnProofThatItIsEmpty(t *testing.T) {
	require.Equal(t, map[string]string{"data-0-demo-tserver-3": cluster.RetiredEmpty}, drained(t).notes(cluster.NoteRetired))

	for doubt, raise := range map[string]func(fixture){
		"the reading is partial":            func(f fixture) { f.Kudu.Problem = "cannot list tables" },
		"the reading predates our last act": func(f fixture) { f.ActedAt = f.Now.Add(time.Millisecond) },
		"the reading is old":                func(f fixture) { f.Now = f.Now.Add(2 * time.Minute) },
		"the catalog is another cluster's":  func(f fixture) { f.Kudu.ClusterID = "other" },
		"it lists a replica":                func(f fixture) { f.Kudu.TServers[3].Replicas = 1 },
		"it could be given a tablet":        func(f fixture) { f.Kudu.TServers[3].Maintenance = false },
		"it has just stopped answering":     func(f fixture) { f.crash(tserver, 3, time.Second, "") },
		"a pending config names it": func(f fixture) {
			f.Kudu.Tablets[0].Members = append(f.Kudu.Tablets[0].Members, cluster.Member{UUID: "t3"})
		},
	} {
		t.Run(doubt, func(t *testing.T) {
			f := drained(t)
			raise(f)
			require.Empty(t, f.notes(cluster.NoteRetired))
			require.Equal(t, 4, f.held().TServers)
		})
	}
}

func retired(t *testing.T) fixture {
	f := drained(t)
	f.claim(tserver, 3).Notes[cluster.NoteRetired] = cluster.RetiredEmpty
	delete(f.claim(tserver, 3).Notes, cluster.NoteMaintenance)
	f.removePod(tserver, 3)
	f.TServers.Set.Replicas = 3
	f.Kudu.TServers, f.Kudu.Masters[0].Registered = f.Kudu.TServers[:3], []string{"t0", "t1", "t2"}
	return f
}

func TestClaimIsDeletedOnlyWhenRetiredAndUnused(t *testing.T) {
	require.Len(t, actions[DeleteClaim](retired(t)), 1)

	for doubt, raise := range map[string]func(fixture){
		"its server was dead":         func(f fixture) { f.claim(tserver, 3).Notes[cluster.NoteRetired] = cluster.RetiredUnseen },
		"it is not marked":            func(f fixture) { delete(f.claim(tserver, 3).Notes, cluster.NoteRetired) },
		"its pod could be made again": func(f fixture) { f.TServers.Set.Replicas = 4 },
		"the reading is partial":      func(f fixture) { f.Kudu.Problem = "no leader master answered" },
		"the release was not applied": func(f fixture) { f.Rendered = nil },
		"its pod is still terminating": func(f fixture) {
			f.TServers.Servers[3] = cluster.Server{Pod: &cluster.Pod{Deleting: true}, Claims: f.TServers.Servers[3].Claims}
		},
	} {
		t.Run(doubt, func(t *testing.T) {
			f := retired(t)
			raise(f)
			require.Empty(t, actions[DeleteClaim](f))
		})
	}
}

func TestRetiredServerThatAConfigNamesComesBack(t *testing.T) {
	f := retired(t)
	f.Kudu.TServers = append(f.Kudu.TServers, cluster.TServer{UUID: "t3", Address: f.Server(tserver, 3).Address, Problem: "refused"})
	f.addTablet("late", 0, 3)
	require.Equal(t, 4, f.held().TServers)
	require.Equal(t, map[string]string{"data-0-demo-tserver-3": ""}, f.notes(cluster.NoteRetired))
	require.Empty(t, actions[DeleteClaim](f))
}

func TestCountRisesOnlyOnceRetiredClaimsAreGone(t *testing.T) {
	f := retired(t)
	f.Spec.TServer.Replicas = 6
	require.Equal(t, 3, f.held().TServers)
	delete(f.TServers.Servers, 3)
	require.Equal(t, 6, f.held().TServers)
}

func TestCountCoversClaimsThatHaveNoPod(t *testing.T) {
	f := settled(t, 1, 5)
	f.Spec.TServer.Replicas, f.TServers.Set, f.Kudu = 3, nil, cluster.Kudu{}
	for ordinal := range 5 {
		f.removePod(tserver, ordinal)
	}
	require.Equal(t, 5, f.held().TServers)
}

func TestDeadServerKeepsItsClaims(t *testing.T) {
	f := drained(t)
	f.crash(tserver, 3, 2*time.Minute, "")
	require.Equal(t, map[string]string{"data-0-demo-tserver-3": cluster.RetiredUnseen}, f.notes(cluster.NoteRetired))
}

func TestRefusedScaleInNamesItsCauseAndLiftsMaintenance(t *testing.T) {
	f := drained(t)
	f.Spec.TServer.Replicas = 2
	f.requireStall("TooFewTServers", `table "events" has 3 replicas`)
	require.Equal(t, []SetMaintenance{{f.Kudu.Masters[0].Address, "t3", false}}, actions[SetMaintenance](f))
	require.Equal(t, 4, f.held().TargetTServers)

	f = settled(t, 1, 2)
	f.addTablet("left", 5*gib, 0)
	f.addTablet("right", 4*gib, 1)
	f.Spec.TServer.Replicas = 1
	f.requireStall("NotEnoughRoom", "4.0 GiB of replicas must move, and do not fit on the remaining disks, which can take 3.5 GiB")
}

func TestOnlyOurMaintenanceIsLifted(t *testing.T) {
	f := settled(t, 1, 4)
	f.drain(2)
	f.Kudu.TServers[3].Maintenance = true
	require.Equal(t, []SetMaintenance{{f.Kudu.Masters[0].Address, "t2", false}}, actions[SetMaintenance](f))
}

func TestMaintenanceGivesWayToHealing(t *testing.T) {
	for down, lifted := range map[time.Duration]int{4 * time.Minute: 0, 6 * time.Minute: 1} {
		f := drained(t)
		f.addTablet("events", gib, 1, 2, 3)
		f.crash(tserver, 2, down, "")
		require.Len(t, actions[SetMaintenance](f), lifted)
		require.Nil(t, f.decide().Run)
	}
}

func TestMoverStopsWhenTheSpecOrTheRoomChanges(t *testing.T) {
	moving := func() fixture {
		f := drained(t)
		f.addTablet("events", gib, 1, 2, 3)
		f.Mover = &cluster.Mover{Goal: f.decide().Goal, Targets: []string{"t0"}}
		require.Equal(t, "MoveReplicasOff", f.Mover.Goal.Step)
		f.Kudu.Problem = "no leader answered"
		return f
	}
	f := moving()
	require.Equal(t, f.Mover.Goal, f.decide().Goal)
	f.Spec.TServer.Replicas = 4
	require.Zero(t, f.decide().Goal)

	f = moving()
	f.Kudu.TServers[0].FreeBytes = new(int64(gib))
	require.Zero(t, f.decide().Goal)
}

func TestScaleInReversedAfterTheDrainRefillsTheServer(t *testing.T) {
	f := drained(t)
	f.addTablet("events", gib, 1, 2, 0)
	f.Spec.TServer.Replicas, f.Status.EvenOutPending = 4, true
	require.True(t, f.decide().EvenOutPending)
	require.False(t, actions[SetMaintenance](f)[0].On)

	f.Kudu.TServers[3].Maintenance, f.claim(tserver, 3).Notes[cluster.NoteMaintenance] = false, ""
	require.Equal(t, "t3", f.decide().Run.Moves[0].To)
}

func TestServerOnADeadNodeIsScaledAwayThoughItsPodNeverEnds(t *testing.T) {
	f := settled(t, 1, 4)
	f.Kudu.TServers, f.Kudu.Masters[0].Registered = f.Kudu.TServers[:3], []string{"t0", "t1", "t2"}
	f.pod(tserver, 3).Deleting, f.pod(tserver, 3).Overdue = true, time.Hour
	f.requireStall("PodStuck", "demo-tserver-3")

	f.Spec.TServer.Replicas = 3
	require.Equal(t, map[string]string{"data-0-demo-tserver-3": cluster.RetiredUnseen}, f.notes(cluster.NoteRetired))
	f.claim(tserver, 3).Notes[cluster.NoteRetired], f.TServers.Set.Replicas = cluster.RetiredUnseen, 3
	require.Nil(t, f.decide().Plan)
	require.Nil(t, f.decide().Stall)
}
