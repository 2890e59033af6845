package plan

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

const old = cluster.GroupID("tserver-old")

// withOldPool is a settled cluster with three base tservers, t0 to t2, and t3 and t4 in a pool with a WAL disk.
func withOldPool(t *testing.T) fixture {
	f := settled(t, 1, 3)
	pool := v1alpha1.Pool{Storage: &v1alpha1.PoolStorage{WAL: &v1alpha1.WALStorage{Size: resource.MustParse("1Gi")}}}
	f.Pools = map[string]*cluster.Group{"old": {
		Set: &cluster.StatefulSet{Replicas: 2, Start: f.Rendered[tserver], Observed: true}, Services: 2, Recorded: new(pool), Servers: map[int]cluster.Server{},
	}}
	pool.Replicas = 2
	f.Spec.TServer.Pools, f.Rendered[old], f.Status.SettledTServers = map[string]v1alpha1.Pool{"old": pool}, f.Rendered[tserver], 5
	for _, server := range f.Servers(old, 2) {
		claim := *f.claim(tserver, 0)
		claim.Name, claim.Notes = "data-0-"+server.Name, maps.Clone(claim.Notes)
		claim.Notes[cluster.NoteFormat], claim.Notes[cluster.NotePool] = toJSON(newView(f.Snapshot).format(old)), toJSON(f.Group(old).Recorded)
		claim.Notes[cluster.NoteServerUUID] = fmt.Sprint("t", 3+server.Ordinal)
		server.Pod, server.Claims = new(*f.pod(tserver, 0)), []cluster.Claim{claim}
		f.Group(old).Servers[server.Ordinal] = server
		f.Kudu.TServers = append(f.Kudu.TServers, cluster.TServer{UUID: fmt.Sprint("t", 3+server.Ordinal), Address: server.Address, Version: "1.18.1", Registered: true})
	}
	require.Nil(t, f.decide().Plan)
	require.Empty(t, f.decide().Tasks)
	return f
}

func TestARemovedPoolRunsByItsRecordUntilItIsEmpty(t *testing.T) {
	f := withOldPool(t)
	f.addTablet("events", gib, 0, 1, 3)
	f.Spec.TServer.Pools = nil
	require.Equal(t, cluster.HeldPool{TServers: 2, Services: 2, Removed: f.Group(old).Recorded}, f.held().Pools["old"])
	require.Equal(t, map[string]string{"data-0-demo-tserver-old-0": "t3", "data-0-demo-tserver-old-1": "t4"}, f.notes(cluster.NoteMaintenance))

	f.Kudu.TServers[3].Maintenance, f.Kudu.TServers[4].Maintenance = true, true
	require.Equal(t, "t2", f.decide().Run.Moves[0].To)
	require.Empty(t, f.notes(cluster.NoteRetired))

	f.Kudu.Tablets[0].Members[2].UUID, f.Kudu.TServers[3].Replicas = "t2", 0
	require.Len(t, f.notes(cluster.NoteRetired), 2)
	for ordinal := range 2 {
		f.claim(old, ordinal).Notes[cluster.NoteRetired] = cluster.RetiredEmpty
	}
	f.Group(old).Set.Replicas = 0
	require.Equal(t, cluster.HeldPool{Services: 2}, f.held().Pools["old"])
	require.Empty(t, actions[DeleteClaim](f))
}

func TestAPoolThatTheSpecLacksIsNeverLeftOut(t *testing.T) {
	f := withOldPool(t)
	f.Spec.TServer.Pools, f.Status, f.Kudu, f.Group(old).Set, f.Group(old).Services = nil, v1alpha1.KuduClusterStatus{}, cluster.Kudu{}, nil, 0
	f.removePod(old, 0)
	f.removePod(old, 1)
	require.Equal(t, 2, f.held().Pools["old"].TServers)

	f.Spec.Hibernated = true
	require.Equal(t, cluster.HeldPool{Services: 2, Removed: f.Group(old).Recorded}, f.held().Pools["old"])

	f.Group(old).Recorded = nil
	f.requireStall("UnknownPool", `pool "old"`)

	f.Spec.TServer.Pools = map[string]v1alpha1.Pool{"old": {Replicas: 2}}
	f.requireStall("StoredFormatMismatch", "tserver.pools.old.storage.wal")
}

func TestNothingIsDrainedBeforeTheNewPoolHasCome(t *testing.T) {
	f := withOldPool(t)
	f.addTablet("events", 8*gib, 0, 1, 3)
	f.addTablet("events", 8*gib, 2, 3, 4)
	f.Spec.TServer.Pools = map[string]v1alpha1.Pool{"new": {Replicas: 2}}
	require.Equal(t, 2, f.held().Pools["new"].TServers)
	require.Nil(t, f.decide().Stall, "the room is yet to come")
	require.Contains(t, f.step().Message, "Waiting for demo-tserver-new-0")
	require.Empty(t, actions[SetMaintenance](f))
}

func TestAMoveThatIsReversedLateFirstFinishesTheRetirement(t *testing.T) {
	f := withOldPool(t)
	f.addTablet("single", gib, 0)
	f.Spec.TServer.Replicas, f.Group(old).Set.Replicas, f.Kudu.TServers = 0, 0, f.Kudu.TServers[:3]
	for ordinal := range 2 {
		f.claim(old, ordinal).Notes[cluster.NoteRetired] = cluster.RetiredEmpty
		f.removePod(old, ordinal)
	}
	require.Len(t, actions[DeleteClaim](f), 2)
	require.Empty(t, actions[SetMaintenance](f))
	require.Equal(t, 3, f.held().TServers)
}

func TestARestartWaitsForTheServersOfOtherPools(t *testing.T) {
	f := withOldPool(t)
	f.render(tserver, newTemplate)
	f.removePod(old, 1)
	require.Equal(t, ruleOneAtATime, f.step().Rule)
	require.Empty(t, f.stopped())
}

func TestAPoolsClaimsFollowItsOwnSizeOrElseTheInheritedOne(t *testing.T) {
	f := withOldPool(t)
	for _, server := range f.Existing(tserver) {
		server.Claims[0].Expandable = true
	}
	f.Spec.TServer.Storage.Size = resource.MustParse("20Gi")
	require.Len(t, actions[GrowClaim](f), 5)
	f.Spec.TServer.Pools["old"].Storage.Size = new(resource.MustParse("10Gi"))
	require.Len(t, actions[GrowClaim](f), 3)
	f.Spec.TServer.Pools["old"].Storage.Size = new(resource.MustParse("5Gi"))
	f.requireStall("VolumeCannotShrink", "spec.tserver.pools.old.storage.size")
}

func TestAPoolThatIsPutBackKeepsItsZone(t *testing.T) {
	f := withOldPool(t)
	pool := f.Spec.TServer.Pools["old"]
	f.Group(old).Recorded.Zone, pool.Zone = "one", "two"
	f.Spec.TServer.Pools["old"] = pool
	f.requireStall("StoredFormatMismatch", `Pool "old" still has servers with zone "one", not "two"`)
}
