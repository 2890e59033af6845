package placement

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// shape describes a cluster of 100 servers whose tablets have three replicas,
// placed at random on the servers that are not new.
type shape struct {
	tablets, perTable, perRange int
	zones, added, draining      int
	addedRoom                   int64
}

func (s shape) build() ([]Server, []Tablet) {
	random := rand.New(rand.NewPCG(1, 2))
	servers := make([]Server, 100)
	old := len(servers) - s.added
	for i := range servers {
		servers[i] = Server{ID: fmt.Sprint("s", i), Zone: fmt.Sprint(i % max(1, s.zones)), Draining: i < s.draining, Room: math.MaxInt64}
		if i >= old && s.addedRoom > 0 {
			servers[i].Room = s.addedRoom
		}
	}
	tablets := make([]Tablet, s.tablets)
	for i := range tablets {
		tablet := Tablet{ID: fmt.Sprint("t", i), Table: fmt.Sprint(i / s.perTable), Range: fmt.Sprint(i / s.perRange), Bytes: random.Int64N(1 << 30)}
		for _, server := range random.Perm(old)[:3] {
			tablet.Replicas = append(tablet.Replicas, servers[server].ID)
		}
		tablet.Leader = tablet.Replicas[0]
		tablets[i] = tablet
	}
	return servers, tablets
}

func BenchmarkPlans(b *testing.B) {
	const tablets = 33_334
	for _, c := range []struct {
		name string
		shape
	}{
		{"add10", shape{tablets: tablets, perTable: 330, perRange: 30, added: 10}},
		{"add10/twiceTheTablets", shape{tablets: 2 * tablets, perTable: 330, perRange: 30, added: 10}},
		{"add50", shape{tablets: tablets, perTable: 330, perRange: 30, added: 50}},
		{"drain10", shape{tablets: tablets, perTable: 330, perRange: 30, draining: 10}},
		{"add30drain10", shape{tablets: tablets, perTable: 330, perRange: 30, added: 30, draining: 10}},
		{"threeZones", shape{tablets: tablets, perTable: 330, perRange: 30, added: 10, zones: 3}},
		{"oneTable", shape{tablets: tablets, perTable: tablets, perRange: tablets, added: 10}},
		{"tinyRanges", shape{tablets: tablets, perTable: 40, perRange: 4, added: 10}},
		{"littleRoom", shape{tablets: tablets, perTable: 330, perRange: 30, added: 10, addedRoom: 100 << 30}},
	} {
		b.Run(c.name, func(b *testing.B) {
			servers, tablets := c.build()
			benchmarkPlans(b, servers, tablets)
		})
	}
	b.Run("even", func(b *testing.B) {
		servers, tablets := shape{tablets: tablets, perTable: 330, perRange: 30}.build()
		moves, err := Rebalance(servers, tablets)
		require.NoError(b, err)
		tablets = afterMoves(b, tablets, moves)
		benchmarkPlans(b, servers, afterHandoffs(b, tablets, Leaders(servers, tablets)))
	})
}

func benchmarkPlans(b *testing.B, servers []Server, tablets []Tablet) {
	for _, p := range planners {
		b.Run(p.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				moves, err := p.plan(servers, tablets)
				require.NoError(b, err)
				b.ReportMetric(float64(len(moves)), "moves")
			}
		})
	}
	b.Run("Leaders", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			b.ReportMetric(float64(len(Leaders(servers, tablets))), "moves")
		}
	})
}
