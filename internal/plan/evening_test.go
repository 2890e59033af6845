package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestBalanceIsPlannedAgainOnlyWhenTheLayoutChanges(t *testing.T) {
	f, evening := settled(t, 1, 3), &Evening{}
	f.addTablet("events", gib, 0, 1, 2)
	f.addTablet("events", gib, 1, 2, 0)
	imbalance := func() string {
		f.Now = f.Now.Add(time.Second)
		return *New(f.Snapshot).Remembering(evening).Decide(nil).Imbalance
	}
	require.Empty(t, imbalance())
	first := evening.plannedAt

	f.Kudu.Tablets[0].Bytes++
	require.Empty(t, imbalance())
	require.Equal(t, first, evening.plannedAt)

	f.Kudu.Tablets[1].Leader = "t0"
	require.Contains(t, imbalance(), "hand off 1 leaders")
	f.addTablet("logs", gib, 0)
	f.addTablet("logs", gib, 0)
	require.Contains(t, imbalance(), "move 1 replicas")
}
