package plan

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// zoned is a settled cluster with a tserver on a node of its own in each given zone, and masters in a, b and c.
func zoned(t *testing.T, zones ...string) fixture {
	f := settled(t, 3, len(zones))
	for group, zones := range map[cluster.GroupID][]string{master: {"a", "b", "c"}, tserver: zones} {
		for ordinal, zone := range zones {
			f.pod(group, ordinal).Node, f.pod(group, ordinal).Zone = fmt.Sprint("node", ordinal), zone
		}
	}
	view := newView(f.Snapshot)
	locations := map[string]string{}
	for i, server := range view.running(tserver) {
		f.Kudu.TServers[i].Location = view.held.Locations[server.Name]
		locations[f.Kudu.TServers[i].UUID] = f.Kudu.TServers[i].Location
	}
	for i := range 3 {
		f.Kudu.Masters[i].Locations, f.pod(master, i).MasterFiles = locations, view.masterFiles()
	}
	f.Now = f.Now.Add(1)
	return f
}

func TestLocationsFollowZones(t *testing.T) {
	const none = cluster.NoZone
	for _, c := range []struct{ zones, want []string }{
		{[]string{"a", "b", "c"}, []string{"/a", "/b", "/c"}},
		{[]string{"a", "", "c"}, []string{"/a", "", "/c"}},
		{[]string{none, none}, []string{"/default", "/default"}},
		{[]string{"b", none, "a"}, []string{"/b", "/a", "/a"}},
		{[]string{"a", "b", "c", none}, []string{"/a", "/b", "/c", "/default"}},
	} {
		f := zoned(t, c.zones...)
		for ordinal, want := range c.want {
			require.Equal(t, want, f.held().Locations[f.Server(tserver, ordinal).Name], c.zones)
		}
	}
}

func TestALocationOutlastsItsPod(t *testing.T) {
	f := zoned(t, "a", "b", "c")
	f.claim(tserver, 1).Notes[cluster.NoteZone] = f.notes(cluster.NoteZone)["data-0-demo-tserver-1"]
	f.removePod(tserver, 1)
	require.Equal(t, "/b", f.held().Locations["demo-tserver-1"])
}

func TestMastersRestartOnlyForALocationThatTheyHaveWrong(t *testing.T) {
	f := zoned(t, "a", "b", "c")
	require.Nil(t, f.decide().Plan)
	f.pod(tserver, 2).Zone = "d"
	require.Equal(t, []string{"evict demo-master-2"}, f.stopped())
	f.Kudu.Masters[2].Locations = map[string]string{"t2": "/d"}
	require.Equal(t, []string{"evict demo-master-1"}, f.stopped())
}

func TestZonesWaitForTheFirstRestartAfterAnAdoption(t *testing.T) {
	f := zoned(t, "a", "b", "c")
	f.pod(master, 1).Started.Template = adopted
	require.Equal(t, "/default", f.held().Locations["demo-tserver-0"])
}

func TestAMajorityInOneZoneIsReportedAndMovedIfItCanBe(t *testing.T) {
	f := zoned(t, "a", "a", "b", "c")
	f.addTablet("events", gib, 0, 2, 3)
	require.Equal(t, &Finding{}, f.decide().Exposure)
	require.Nil(t, f.decide().Plan)

	f.addTablet("events", gib, 0, 1, 2)
	require.Contains(t, f.decide().Exposure.Message, "Losing zone a would leave tablet tablet1")
	require.Equal(t, "t3", f.decide().Run.Moves[0].To)

	f.Kudu.TServers[3].Bytes = 9 * gib
	require.Nil(t, f.decide().Plan, "zone c has no room")
	require.Contains(t, f.decide().SmallDisks, "demo-tserver-3 would hold 10.0 GiB")

	f = zoned(t, "a", "a", "b")
	f.addTablet("events", gib, 0, 1, 2)
	require.Nil(t, f.decide().Plan)
	require.Equal(t, "ZoneHoldsMajority", f.decide().Exposure.Reason)
	f.pod(master, 1).Node = "node0"
	require.Contains(t, f.decide().Exposure.Message, "Losing node node0 would leave the masters")
}

func TestATabletThatIsWhollyInOneOfTwoZonesIsMoved(t *testing.T) {
	f := zoned(t, "a", "a", "a", "b")
	f.addTablet("events", gib, 0, 1, 2)
	require.NotNil(t, f.decide().Run)
	require.Equal(t, "t3", f.decide().Run.Moves[0].To)

	f.Spec.Rebalance.Engine = "kudu"
	require.Nil(t, f.decide().Plan, "Kudu's rebalancer would be run for ever")
}

func TestAServerThatIsAloneInItsZoneIsNamedBeforeItIsFull(t *testing.T) {
	f := zoned(t, "a", "a", "b", "c")
	for _, servers := range [][]int{{0, 2, 3}, {1, 2, 3}, {2, 0, 3}, {3, 1, 2}} {
		f.addTablet("events", gib, servers...)
	}
	require.Contains(t, f.decide().UnequalZones, "demo-tserver-2 holds 4 replicas and demo-tserver-0 holds 2, because /b has 1 of the tservers and /a has 2")
	require.Empty(t, f.decide().SmallDisks)

	f.Kudu.TServers[3].Bytes = 9 * gib
	require.Contains(t, f.decide().SmallDisks, "demo-tserver-3 would hold 9.0 GiB")
}
