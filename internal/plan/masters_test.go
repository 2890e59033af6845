package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// recreated has only the claims of a cluster that was deleted.
func recreated(t *testing.T, masters int) fixture {
	f := settled(t, masters, 1)
	f.Created, f.Status, f.Kudu, f.Masters.Set, f.TServers.Set = f.Now, v1alpha1.KuduClusterStatus{}, cluster.Kudu{}, nil, nil
	for _, server := range f.Existing(cluster.Roles...) {
		f.removePod(server.Group, server.Ordinal)
	}
	return f
}

func TestMastersFoundAClusterOnlyWhereThereIsNoData(t *testing.T) {
	f := recreated(t, 1)
	f.Spec.Master.Replicas = 3
	require.False(t, f.held().MayFound)
	require.Equal(t, []int{0}, f.held().MasterList)

	delete(f.Masters.Servers, 0)
	require.False(t, f.held().MayFound, "a tserver's claim remembers the cluster")
	f.claim(tserver, 0).Notes = nil
	f.requireStall("UnrecordedClaims", "demo-tserver-0")

	delete(f.TServers.Servers, 0)
	require.True(t, f.held().MayFound)
	require.Equal(t, []int{0, 1, 2}, f.held().MasterList)
	f.Status.ClusterID = "id"
	require.False(t, f.held().MayFound)
}

func TestClaimsOfTheChartAloneAreOpenedButNeverFoundedOver(t *testing.T) {
	f := recreated(t, 1)
	f.Spec.Master.Replicas, f.Spec.DeletionPolicy = 3, v1alpha1.DeletionPolicyDelete
	f.claim(master, 0).Notes, f.claim(tserver, 0).Notes = nil, nil
	require.False(t, f.held().MayFound)
	require.Equal(t, []int{0}, f.held().MasterList)
	require.Empty(t, f.notes(cluster.NoteFormat))
	require.Empty(t, ClaimsToDelete(f.Snapshot))
}

func TestMasterCountCannotJumpWhileFounding(t *testing.T) {
	f := recreated(t, 1)
	f.Masters, f.TServers = cluster.Group{Set: &cluster.StatefulSet{Replicas: 1}}, cluster.Group{}
	f.Spec.Master.Replicas = 3
	require.Equal(t, 1, f.held().Masters)
}

func TestClaimsThatDisagreeStallBeforeAnyPodStarts(t *testing.T) {
	f := recreated(t, 3)
	f.Spec.DeletionPolicy = v1alpha1.DeletionPolicyDelete
	require.Len(t, ClaimsToDelete(f.Snapshot), 4)
	f.Spec.ClusterDomain = "example.org"
	f.requireStall("StoredFormatMismatch", "clusterDomain cluster.local, not example.org")
	require.Empty(t, ClaimsToDelete(f.Snapshot))

	f = recreated(t, 3)
	f.claim(master, 2).Notes[cluster.NoteClusterID] = "other"
	f.requireStall("MixedClaims", "data-0-demo-master-2")
}

func TestMastersAreAddedOneAtATimeAfterTServersKnowThem(t *testing.T) {
	f := settled(t, 1, 1)
	f.Spec.Master.Replicas = 3
	require.Equal(t, 3, f.held().MasterServices)
	require.Equal(t, 1, f.held().PublishedMasters, "a name is published only once it resolves")
	require.Contains(t, f.step().Message, "Services")

	f.Masters.Services = 3
	f.render(tserver, func(start *cluster.Start) { start.Masters = f.held().PublishedMasters })
	require.Equal(t, "RestartTServers", f.step().Name)

	f.pod(tserver, 0).Started.Masters = 3
	require.Equal(t, map[string]string{"data-0-demo-master-0": "0,1"}, f.notes(cluster.NoteMasters))
	f.claim(master, 0).Notes[cluster.NoteMasters] = "0,1"
	require.Equal(t, 2, f.held().Masters)
	require.Equal(t, 1, f.held().MayJoin)
	require.Equal(t, "JoinMaster", f.step().Name)
}

func TestMasterIsRemovedOnlyIfTheOthersCanDoWithoutIt(t *testing.T) {
	f := settled(t, 3, 1)
	f.Spec.Master.Replicas = 1
	require.Equal(t, "m2", actions[RemoveMaster](f)[0].Member.UUID)
	require.Equal(t, 3, f.held().Masters)
	f.Kudu.MasterConfig[1].Lagging = true
	require.Empty(t, actions[RemoveMaster](f))
}

func TestEmptyMasterJoinsOnlyAfterItsOldIdentityIsGone(t *testing.T) {
	f := settled(t, 3, 1)
	f.crash(master, 1, time.Second, "EmptyMaster: no catalog")
	require.Equal(t, cluster.NoMaster, f.held().MayJoin)
	require.Equal(t, "m1", actions[RemoveMaster](f)[0].Member.UUID)

	f.MembersSince = map[cluster.Membership]time.Time{{UUID: "m1", Voter: true}: f.Now.Add(-time.Second)}
	require.Empty(t, actions[RemoveMaster](f), "this is its new identity")

	f.Kudu.MasterConfig = []cluster.MasterMember{f.Kudu.MasterConfig[0], f.Kudu.MasterConfig[2]}
	require.Equal(t, 1, f.held().MayJoin)

	f = settled(t, 3, 1)
	f.crash(master, 1, time.Hour, "UnreadableDisk: permission denied")
	require.Empty(t, actions[RemoveMaster](f))
}

func TestEmptyMajorityIsNeverLetIn(t *testing.T) {
	f := settled(t, 3, 1)
	f.crash(master, 0, time.Second, "EmptyMaster: no catalog")
	f.crash(master, 1, time.Second, "EmptyMaster: no catalog")
	f.Kudu.ClusterID, f.Kudu.MasterConfig = "", nil
	f.requireStall("CatalogLost", "2 of 3 masters")
	require.False(t, f.held().MayFound)
	require.Equal(t, cluster.NoMaster, f.held().MayJoin)
}

func TestClaimsRestoredFromSnapshotsAreNeverFoundedOver(t *testing.T) {
	f := recreated(t, 1)
	f.Spec.Master.Replicas = 3
	for _, role := range f.Groups(cluster.Roles...) {
		*f.claim(role, 0) = cluster.Claim{Name: "restored", Created: f.Now, Restored: true}
	}
	require.False(t, f.held().MayFound)
	require.Equal(t, []int{0}, f.held().MasterList)
}

func TestNewClusterWaitsForTheClaimsOfADeletedOne(t *testing.T) {
	f := recreated(t, 1)
	delete(f.Masters.Servers, 0)
	f.claim(tserver, 0).Deleting = true
	_, stall := New(f.Snapshot).Hold()
	require.True(t, stall.Passes)
	require.Empty(t, f.decide().Tasks)
}

func TestTServerIsNotTrustedWithAListThatItsContainerMayLose(t *testing.T) {
	f := settled(t, 1, 1)
	f.pod(tserver, 0).Started.Masters = 3
	require.Contains(t, actions[NotePod](f)[0].Value, `"masters":1`)
}

func TestUnlistedMasterRunsWhileNoneLeads(t *testing.T) {
	f := settled(t, 2, 1)
	f.Spec.Master.Replicas, f.claim(master, 0).Notes[cluster.NoteMasters], f.Kudu = 1, "0", cluster.Kudu{}
	require.Equal(t, 2, f.held().Masters)
	f.claim(master, 1).Notes[cluster.NoteRetired] = cluster.RetiredEmpty
	require.Equal(t, 1, f.held().Masters)
}

func TestNothingIsChangedWhileTheMastersServeAnotherCluster(t *testing.T) {
	f := settled(t, 1, 4)
	f.Spec.TServer.Replicas = 3
	require.NotEmpty(t, f.decide().Tasks)

	f.Kudu.ClusterID, f.Kudu.Masters[0].ClusterID = "other", "other"
	f.requireStall(ReasonWrongClusterID, "Kudu cluster other")
	require.Empty(t, f.decide().Tasks)
}
