package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

func onLostNode(t *testing.T) fixture {
	f := settled(t, 1, 3)
	f.addTablet("events", gib, 0, 1, 2)
	f.crash(tserver, 2, time.Minute, "")
	f.pod(tserver, 2).Fault.Crashes, f.claim(tserver, 2).Stranded = 0, "its node is gone"
	f.Spec.RebuildOnLostNode = true
	return f
}

func TestStrandedServerIsRebuiltOnlyOnRequestAndWithCopiesElsewhere(t *testing.T) {
	require.Len(t, actions[DeleteClaim](onLostNode(t)), 1)

	for doubt, raise := range map[string]func(fixture){
		"nobody asked":           func(f fixture) { f.Spec.RebuildOnLostNode = false },
		"it has the only copy":   func(f fixture) { f.addTablet("single", gib, 2) },
		"another copy is behind": func(f fixture) { f.Kudu.Tablets[0].Lagging = []string{"t1", "t2"} },
		"the reading is partial": func(f fixture) { f.Kudu.Problem = "cannot list tables" },
		"another is rebuilding":  func(f fixture) { f.removePod(tserver, 1) },
	} {
		t.Run(doubt, func(t *testing.T) {
			f := onLostNode(t)
			raise(f)
			require.Empty(t, actions[DeleteClaim](f))
		})
	}
}

func TestPodOfADeletedClaimStaysWhileItHasTheOnlyCopy(t *testing.T) {
	f := settled(t, 1, 1)
	f.claim(master, 0).Deleting = true
	f.render(master, newTemplate)
	f.requireStall("OnlyCopy", "spec.master.replicas")
	require.Empty(t, f.stopped())

	f = settled(t, 1, 2)
	f.addTablet("single", gib, 1)
	f.claim(tserver, 1).Deleting = true
	f.drain(1)
	require.Equal(t, "t0", f.decide().Run.Moves[0].To)
	require.Empty(t, f.stopped())
}

func TestWipedTServersOldIdentityIsUnregistered(t *testing.T) {
	f := settled(t, 1, 2)
	fresh := f.Kudu.TServers[1]
	fresh.UUID, f.Kudu.TServers[1].Problem = "new", "has another UUID"
	require.Empty(t, actions[Unregister](f), "it may only be down")
	f.Kudu.TServers = append(f.Kudu.TServers, fresh)
	require.Equal(t, []Unregister{{f.Kudu.Masters[0].Address, "t1"}}, actions[Unregister](f))
}

func TestClaimsGrowOnlyIfAllCan(t *testing.T) {
	f := settled(t, 1, 2)
	f.Spec.TServer.Storage.Size = resource.MustParse("20Gi")
	f.claim(tserver, 0).Expandable = true
	f.requireStall("VolumeCannotGrow", "data-0-demo-tserver-1")
	require.Empty(t, actions[GrowClaim](f))
	f.claim(tserver, 1).Expandable = true
	require.Len(t, actions[GrowClaim](f), 2)

	f.Spec.TServer.Storage.Size = resource.MustParse("5Gi")
	f.requireStall("VolumeCannotShrink", "back to 10Gi")
}

func TestHibernationNeverStopsAPodWhoseClaimWasDeleted(t *testing.T) {
	f := settled(t, 1, 1)
	f.crash(master, 0, time.Minute, "")
	f.claim(master, 0).Deleting, f.Spec.Hibernated = true, true
	_, stall := New(f.Snapshot).Hold()
	require.Equal(t, "OnlyCopy", stall.Reason)
}

func TestRebuildGoesBeforeAScaleInAndStallsWithoutAMajority(t *testing.T) {
	f := settled(t, 1, 4)
	tablet := f.addTablet("events", gib, 1, 2, 0)
	f.crash(tserver, 0, time.Minute, "")
	f.pod(tserver, 0).Fault.Crashes, f.claim(tserver, 0).Stranded = 0, "its node is gone"
	f.Spec.RebuildOnLostNode, f.Spec.TServer.Replicas = true, 3
	require.Len(t, actions[DeleteClaim](f), 1)

	tablet.Health, f.Kudu.Problem = cluster.Unavailable, "no leader answered"
	f.requireStall("NodeLost", "majority")
}
