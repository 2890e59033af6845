package plan

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func TestOnlyTabletsWhoseMajorityWasWipedAreListedForRecovery(t *testing.T) {
	f := settled(t, 1, 5)
	unavailable := func(holders ...int) string {
		tablet := f.addTablet("events", gib, holders...)
		tablet.Health, tablet.Leader = cluster.Unavailable, ""
		tablet.ByLog = filter([]string{"t4", "t0"}, func(uuid string) bool { return slices.Contains(tablet.Voters(), uuid) })
		return tablet.ID
	}
	lost, midMove := unavailable(0, 1, 2), unavailable(0, 1, 2, 4)
	unavailable(0, 1, 3)    // It has a majority once the server that is down is back.
	unavailable(0, 1, 2, 3) // The survivor that is down may have the newest log.
	f.crash(tserver, 3, time.Second, "killed")
	for _, ordinal := range []int{1, 2} {
		successor := f.Kudu.TServers[ordinal]
		successor.UUID += "-new"
		f.Kudu.TServers[ordinal].Problem = "it has another UUID"
		f.Kudu.TServers = append(f.Kudu.TServers, successor)
	}
	require.Equal(t, []v1alpha1.LostTablet{
		{ID: lost, Server: "demo-tserver-0", Survivors: []string{"t0"}},
		{ID: midMove, Server: "demo-tserver-4", Survivors: []string{"t0", "t4"}},
	}, f.decide().LostTablets)

	for range mostLostTabletsListed {
		unavailable(4, 1, 2)
	}
	require.Len(t, f.decide().LostTablets, mostLostTabletsListed)
}
