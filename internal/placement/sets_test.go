package placement

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// The random clusters are all small enough for one word of a set.
func TestAPlanOverSeveralWordsOfServersIsEvenWithTheFewestMoves(t *testing.T) {
	const zones, kept, draining, each = 3, 150, 30, 4
	servers := make([]Server, kept+draining)
	for i := range servers {
		servers[i] = Server{ID: fmt.Sprint("s", i), Zone: fmt.Sprint(i % zones), Draining: i >= kept, Room: math.MaxInt64}
	}
	// The last 120 servers hold five replicas each, and the first 60 none.
	var tablets []Tablet
	for i := range kept * each / zones {
		tablet := Tablet{ID: fmt.Sprint("t", i), Table: "table", Bytes: int64(i)}
		for zone := range zones {
			tablet.Replicas = append(tablet.Replicas, servers[60+(i+7*zone)%40*zones+zone].ID)
		}
		tablets = append(tablets, tablet)
	}

	moves, err := Rebalance(servers, tablets)
	require.NoError(t, err)
	require.Len(t, moves, 60*each)
	counts := map[string]int{}
	for _, tablet := range afterMoves(t, tablets, moves) {
		var in []string
		for _, id := range tablet.Replicas {
			counts[id]++
			in = append(in, serverByID(servers, id).Zone)
		}
		require.Equal(t, []string{"0", "1", "2"}, slices.Sorted(slices.Values(in)), "%v", tablet)
	}
	for _, server := range servers[:kept] {
		require.Equal(t, each, counts[server.ID], server.ID)
	}
}
