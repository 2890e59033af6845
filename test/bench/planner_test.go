//go:build e2e

package bench

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/placement"
)

// simulation is a cluster whose tablets have three replicas of up to 1 GiB, placed at random on the servers that are not new.
type simulation struct {
	servers, replicas, perTable, perRange int
	zones, added, draining                int
	addedRoom                             int64
}

// simulatedPlan returns the work that it has planned, and what each server then has of it.
type simulatedPlan func(t *testing.T, servers []placement.Server, tablets []placement.Tablet) (steps int, counts map[string]int)

func TestPlanner(t *testing.T) {
	rebalance, drain := planOfMoves(placement.Rebalance), planOfMoves(placement.Drain)
	for _, c := range []struct {
		name string
		plan simulatedPlan
		simulation
		// even says that nothing keeps the servers from ending within one of each other.
		even bool
	}{
		{"10 new", rebalance, simulation{100, 100_000, 330, 30, 1, 10, 0, 0}, true},
		{"10 new, three zones", rebalance, simulation{100, 100_000, 330, 30, 3, 10, 0, 0}, false},
		{"10 new, 8,000 ranges", rebalance, simulation{100, 100_000, 40, 4, 1, 10, 0, 0}, true},
		{"10 new that fill up", rebalance, simulation{100, 100_000, 330, 30, 1, 10, 0, 100 << 30}, false},
		{"10 leave", rebalance, simulation{100, 100_000, 330, 30, 1, 0, 10, 0}, true},
		{"10 leave, nothing else moves", drain, simulation{100, 100_000, 330, 30, 1, 0, 10, 0}, false},
		{"leaders, 50 empty", planOfLeaders, simulation{100, 100_000, 330, 30, 1, 50, 0, 0}, false},
		{"10 new", rebalance, simulation{100, 1_000_000, 330, 30, 1, 10, 0, 0}, true},
		{"100 new", rebalance, simulation{1000, 1_000_000, 3300, 300, 1, 100, 0, 0}, true},
	} {
		work := fmt.Sprintf("%d tservers, %d replicas: %s", c.servers, c.replicas, c.name)
		t.Run(work, func(t *testing.T) {
			servers, tablets := c.build()
			results := alternate(t, contender{operator, func(t *testing.T) figures {
				var before, after runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&before)
				start := time.Now()
				steps, counts := c.plan(t, servers, tablets)
				took := time.Since(start)
				runtime.ReadMemStats(&after)
				require.Positive(t, steps)
				var kept []int
				for _, server := range servers[c.draining:] {
					kept = append(kept, counts[server.ID])
					delete(counts, server.ID)
				}
				require.False(t, slices.ContainsFunc(slices.Collect(maps.Values(counts)), func(count int) bool { return count != 0 }), "left behind: %v", counts)
				require.True(t, !c.even || slices.Max(kept)-slices.Min(kept) <= 1, "uneven: %v", kept)
				return figures{"seconds": took.Seconds(), "MiB allocated": float64(after.TotalAlloc-before.TotalAlloc) / (1 << 20)}
			}})
			seconds, memory := atMost(1), atMost(200)
			if c.replicas > 100_000 {
				seconds, memory = atMost(15), target{}
			}
			report(t, results.alone("seconds", work, seconds), results.alone("MiB allocated", work, memory))
		})
	}
}

func planOfMoves(plan func([]placement.Server, []placement.Tablet) ([]placement.Move, error)) simulatedPlan {
	return func(t *testing.T, servers []placement.Server, tablets []placement.Tablet) (int, map[string]int) {
		moves, err := plan(servers, tablets)
		require.NoError(t, err)
		counts := map[string]int{}
		for _, tablet := range tablets {
			for _, server := range tablet.Replicas {
				counts[server]++
			}
		}
		for _, move := range moves {
			counts[move.From]--
			counts[move.To]++
		}
		return len(moves), counts
	}
}

func planOfLeaders(t *testing.T, servers []placement.Server, tablets []placement.Tablet) (int, map[string]int) {
	handoffs, counts := placement.Leaders(servers, tablets), map[string]int{}
	for _, tablet := range tablets {
		counts[tablet.Leader]++
	}
	for _, handoff := range handoffs {
		counts[handoff.From]--
		counts[handoff.To]++
	}
	led := slices.Collect(maps.Values(counts))
	require.LessOrEqual(t, slices.Max(led)-slices.Min(led), 1, "uneven among the servers with replicas: %v", led)
	return len(handoffs), counts
}

func (s simulation) build() ([]placement.Server, []placement.Tablet) {
	random := rand.New(rand.NewPCG(1, 2))
	servers := make([]placement.Server, s.servers)
	old := len(servers) - s.added
	for i := range servers {
		servers[i] = placement.Server{ID: fmt.Sprint("s", i), Zone: fmt.Sprint(i % s.zones), Draining: i < s.draining, Room: math.MaxInt64}
		if i >= old && s.addedRoom > 0 {
			servers[i].Room = s.addedRoom
		}
	}
	tablets := make([]placement.Tablet, (s.replicas+2)/3)
	for i := range tablets {
		tablet := placement.Tablet{ID: fmt.Sprint("t", i), Table: fmt.Sprint(i / s.perTable), Range: fmt.Sprint(i / s.perRange), Bytes: random.Int64N(1 << 30)}
		for len(tablet.Replicas) < 3 {
			if server := servers[random.IntN(old)].ID; !slices.Contains(tablet.Replicas, server) {
				tablet.Replicas = append(tablet.Replicas, server)
			}
		}
		tablet.Leader = tablet.Replicas[0]
		tablets[i] = tablet
	}
	// A reading lists tablets by ID, which is random.
	random.Shuffle(len(tablets), func(i, j int) { tablets[i], tablets[j] = tablets[j], tablets[i] })
	return servers, tablets
}
