package plan

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// These are the ends of histories that test/simulation found.

func TestRemovedMasterThatIsWantedAgainHoldsUpNoRestart(t *testing.T) {
	f := settled(t, 3, 3)
	f.crash(master, 2, time.Minute, "on-disk master list has more entries than provided master list")
	f.Kudu.MasterConfig = f.Kudu.MasterConfig[:2]
	f.claim(master, 0).Notes[cluster.NoteMasters] = "0,1"
	f.pod(tserver, 2).Started.Masters = 2

	require.Nil(t, f.decide().Stall)
	require.Equal(t, "Quiescing demo-tserver-2", f.step().Message)
}

func TestNoMasterIsRemovedWhileOneThatStaysIsDown(t *testing.T) {
	f := settled(t, 5, 3)
	f.Spec.Master.Replicas = 3
	f.crash(master, 4, time.Minute, "killed")
	require.Len(t, actions[RemoveMaster](f), 1)

	f.crash(master, 1, time.Minute, "killed")
	require.Empty(t, actions[RemoveMaster](f))
	require.Equal(t, ruleMastersKeep, f.step().Rule)
}

func TestMasterThatAddedItselfBackKeepsItsPod(t *testing.T) {
	f := settled(t, 3, 3)
	f.Spec.Master.Replicas, f.ActedAt = 1, f.Now
	f.claim(master, 0).Notes[cluster.NoteMasters] = "0,1"
	require.Equal(t, 3, f.held().Masters, "even a reading that is too old to act on")

	f.Kudu.MasterConfig = f.Kudu.MasterConfig[:2]
	require.Equal(t, 2, f.held().Masters)
}

func TestMaintenanceModeDoesNotOutlastItsDisks(t *testing.T) {
	f := settled(t, 1, 3)
	f.Kudu.TServers[2] = cluster.TServer{UUID: "t2", Maintenance: true, Problem: "no master knows its address"}
	require.Empty(t, actions[SetMaintenance](f), "a person's mark on a server that is only down")

	delete(f.claim(tserver, 2).Notes, cluster.NoteServerUUID)
	require.Empty(t, actions[SetMaintenance](f), "the disks may still hold it")

	f.claim(tserver, 2).Notes[cluster.NoteServerUUID] = "new"
	require.Equal(t, []SetMaintenance{{f.Server(master, 0).Address, "t2", false}}, actions[SetMaintenance](f))
}

func TestPauseKeepsMaintenanceModeOnlyUntilKuduMustHeal(t *testing.T) {
	f := settled(t, 1, 4)
	f.addTablet("events", gib, 1, 2, 3)
	f.Spec.TServer.Replicas, f.Spec.Paused, f.Rendered = 3, true, nil
	f.Kudu.TServers[3].Maintenance, f.claim(tserver, 3).Notes[cluster.NoteMaintenance] = true, "t3"
	f.crash(tserver, 3, time.Minute, "killed")
	require.Empty(t, actions[SetMaintenance](f))

	f.crash(tserver, 3, kuduPatience, "killed")
	require.Equal(t, []SetMaintenance{{f.Server(master, 0).Address, "t3", false}}, actions[SetMaintenance](f))
}

func TestMaintenanceModeWaitsForClaimsToNoteItOn(t *testing.T) {
	f := settled(t, 1, 4)
	f.Spec.TServer.Replicas = 3
	f.TServers.Servers[3] = cluster.Server{Pod: f.pod(tserver, 3)}

	require.Empty(t, actions[SetMaintenance](f))
	require.Equal(t, "Waiting for the claims of demo-tserver-3", f.step().Message)
}

func TestPoolThatIsTakenBackAtOnceKeepsItsRecordUntilItHasShrunk(t *testing.T) {
	f := withOldPool(t)
	f.Spec.TServer.Pools, f.Kudu.TServers = nil, f.Kudu.TServers[:3]
	clear(f.Group(old).Servers)
	require.Equal(t, cluster.HeldPool{Services: 2, Removed: f.Group(old).Recorded}, f.held().Pools["old"])

	f.Group(old).Set.Replicas = 0
	require.Nil(t, f.held().Pools["old"].Removed)
}

func TestMaintenanceModeEndsThoughTheRebuiltServerDoesNotStart(t *testing.T) {
	f := settled(t, 1, 4)
	f.crash(tserver, 3, time.Minute, "killed")
	f.Kudu.TServers[3].Maintenance = true
	require.Empty(t, actions[SetMaintenance](f), "a person's mark on a server that is only down")

	delete(f.claim(tserver, 3).Notes, cluster.NoteServerUUID)
	require.Equal(t, []SetMaintenance{{f.Server(master, 0).Address, "t3", false}}, actions[SetMaintenance](f))
}

func TestMastersListStaysLongUntilEveryMemberHasStoredTheRemoval(t *testing.T) {
	f := settled(t, 5, 3)
	f.Spec.Master.Replicas = 3
	require.Len(t, actions[RemoveMaster](f), 1)
	require.Empty(t, f.notes(cluster.NoteMasters))

	f.Kudu.MasterConfig = f.Kudu.MasterConfig[:4]
	require.Equal(t, map[string]string{"data-0-demo-master-0": "0,1,2,3"}, f.notes(cluster.NoteMasters))

	f.crash(master, 1, time.Second, "killed")
	require.Empty(t, f.notes(cluster.NoteMasters))
	require.Equal(t, "Waiting for demo-master-1 to be up and to catch up", f.step().Message)
}

func TestRebuildOfAMasterDoesNotWaitForEverForOneThatWasRemoved(t *testing.T) {
	f := settled(t, 5, 3)
	f.Kudu.MasterConfig, f.claim(master, 1).Deleting = f.Kudu.MasterConfig[:4], true
	require.Equal(t, "Waiting for demo-master-4 to be up and to catch up", f.step().Message)
	require.Equal(t, []string{"delete demo-master-4"}, f.stopped(), "it is wanted, and joins only as it starts")

	f.Spec.Master.Replicas = 3
	require.Empty(t, f.stopped())
	require.Equal(t, map[string]string{"data-0-demo-master-0": "0,1,2,3"}, f.notes(cluster.NoteMasters))
}

func TestRebuildOfAMasterGivesWayWhileAnotherIsOffTheList(t *testing.T) {
	f := settled(t, 5, 3)
	f.Spec.Master.Replicas, f.claim(master, 4).Deleting = 3, true
	f.Kudu.MasterConfig, f.claim(master, 0).Notes[cluster.NoteMasters] = slices.Delete(f.Kudu.MasterConfig, 2, 3), "0,1,3,4"
	require.Equal(t, changeMasters.name, f.decide().Plan.Operation)
}

func TestMastersNeverShrinkToOneWhoseClaimWasDeleted(t *testing.T) {
	f := settled(t, 2, 3)
	f.Spec.Master.Replicas = 1
	require.Len(t, actions[RemoveMaster](f), 1)

	f.claim(master, 0).Deleting = true
	require.Empty(t, actions[RemoveMaster](f))
	f.requireStall("OnlyCopy", "Raise spec.master.replicas to 3")
}

func TestMoveThatLostItsTargetIsTakenBackIfNoOtherServerIsLeft(t *testing.T) {
	f := settled(t, 1, 4)
	tablet := f.addTablet("events", gib, 0, 1, 2)
	tablet.Members[1].Leaving = true
	require.Empty(t, actions[KeepReplica](f), "Kudu copies it to the fourth")

	f.crash(tserver, 3, time.Minute, "killed")
	require.Equal(t, []KeepReplica{{f.Server(tserver, 0).Address, "t0", tablet.ID, "t1"}}, actions[KeepReplica](f))

	tablet.Members = append(tablet.Members, cluster.Member{UUID: "t3"})
	require.Empty(t, actions[KeepReplica](f), "its target may come back")
}
