package placement

import (
	"slices"

	"github.com/stretchr/testify/require"
)

type planner struct {
	name      string
	plan      func([]Server, []Tablet) ([]Move, error)
	drainOnly bool
}

var planners = []planner{{"Rebalance", Rebalance, false}, {"Drain", Drain, true}}

func indexByID(tablets []Tablet) map[string]int {
	index := map[string]int{}
	for i, tablet := range tablets {
		index[tablet.ID] = i
	}
	return index
}

// afterMoves applies moves, and requires each to be valid both first and in its turn.
func afterMoves(t require.TestingT, tablets []Tablet, moves []Move) []Tablet {
	after, index := slices.Clone(tablets), indexByID(tablets)
	for _, move := range moves {
		before, tablet := tablets[index[move.Tablet]], &after[index[move.Tablet]]
		for _, replicas := range [][]string{before.Replicas, tablet.Replicas} {
			require.True(t, slices.Contains(replicas, move.From) && !slices.Contains(replicas, move.To), "%v with replicas on %v", move, replicas)
		}
		require.Equal(t, tablet.Bytes, move.Bytes)
		tablet.Replicas = slices.Clone(tablet.Replicas)
		tablet.Replicas[slices.Index(tablet.Replicas, move.From)] = move.To
		if tablet.Leader == move.From {
			tablet.Leader = move.To
		}
	}
	return after
}

func afterHandoffs(t require.TestingT, tablets []Tablet, handoffs []Handoff) []Tablet {
	after, index := slices.Clone(tablets), indexByID(tablets)
	for _, handoff := range handoffs {
		tablet := &after[index[handoff.Tablet]]
		require.Equal(t, tablet.Leader, handoff.From)
		require.Contains(t, tablet.Replicas, handoff.To)
		tablet.Leader = handoff.To
	}
	return after
}

// The kinds of group whose replicas should be even, most important first.
var (
	byRange   = func(t Tablet) string { return t.Table + "/" + t.Range }
	byTable   = func(t Tablet) string { return t.Table }
	byCluster = func(Tablet) string { return "" }
	groupings = []func(Tablet) string{byRange, byTable, byCluster}
)

func serverByID(servers []Server, id string) Server {
	if i := slices.IndexFunc(servers, func(s Server) bool { return s.ID == id }); i >= 0 {
		return servers[i]
	}
	return Server{ID: id, Zone: "unknown " + id, Fixed: true}
}

func isOpen(s Server) bool { return !s.Draining && !s.Fixed }

// counts gives each group's replicas on each server, in the order of servers.
func counts(servers []Server, tablets []Tablet, grouping func(Tablet) string) map[string][]int {
	groups := map[string][]int{}
	for _, tablet := range tablets {
		key := grouping(tablet)
		if groups[key] == nil {
			groups[key] = make([]int, len(servers))
		}
		for i, server := range servers {
			if isOpen(server) && slices.Contains(tablet.Replicas, server.ID) {
				groups[key][i]++
			}
		}
	}
	return groups
}

// unevenness is the sum of the squared counts, which is least when they are most even.
func unevenness(servers []Server, tablets []Tablet, groupings ...func(Tablet) string) []int {
	sums := make([]int, len(groupings))
	for i, grouping := range groupings {
		for _, group := range counts(servers, tablets, grouping) {
			for _, count := range group {
				sums[i] += count * count
			}
		}
	}
	return sums
}

// requireEven is the test by which Kudu's rebalancer stops, by range and by table.
func requireEven(t require.TestingT, servers []Server, tablets []Tablet) {
	for _, grouping := range groupings {
		for name, group := range counts(servers, tablets, grouping) {
			zones := map[string][]int{}
			for i, server := range servers {
				if isOpen(server) {
					zones[server.Zone] = append(zones[server.Zone], group[i])
				}
			}
			for zone, counts := range zones {
				require.LessOrEqual(t, slices.Max(counts)-slices.Min(counts), 1, "group %q in zone %q has %v", name, zone, counts)
			}
		}
	}
}

// crowding is the most replicas in one zone that has an open server, or the
// most that are short of half if that is more.
func crowding(servers []Server, replicas []string) int {
	most, zones := max(1, (len(replicas)-1)/2), map[string]int{}
	for _, id := range replicas {
		zones[serverByID(servers, id).Zone]++
	}
	for _, server := range servers {
		if isOpen(server) {
			most = max(most, zones[server.Zone])
		}
	}
	return most
}

// arrivals counts the replicas that a placement copies, and reports whether they fit.
func arrivals(servers []Server, before, after []Tablet) (copies int, fit bool) {
	fit = true
	for _, server := range servers {
		room := server.Room
		for i, tablet := range after {
			if slices.Contains(tablet.Replicas, server.ID) && !slices.Contains(before[i].Replicas, server.ID) {
				copies++
				room -= tablet.Bytes
				fit = fit && room >= 0
			}
		}
	}
	return copies, fit
}

// replicaSets lists every set of servers that a tablet may end on.
func replicaSets(servers []Server, tablet Tablet, drainOnly bool) [][]string {
	staying := slices.DeleteFunc(slices.Clone(tablet.Replicas), func(id string) bool {
		server := serverByID(servers, id)
		return !server.Fixed && (server.Draining || !drainOnly)
	})
	sets := [][]string{staying}
	for _, server := range servers {
		for _, set := range sets {
			if isOpen(server) && len(set) < len(tablet.Replicas) && !slices.Contains(set, server.ID) {
				sets = append(sets, append(slices.Clone(set), server.ID))
			}
		}
	}
	return slices.DeleteFunc(sets, func(set []string) bool { return len(set) < len(tablet.Replicas) })
}

// leastScore tries every way to give each tablet one of its sets of replicas. A
// nil score rules a placement out, and is returned if all are.
func leastScore(tablets []Tablet, sets func(Tablet) [][]string, score func([]Tablet) []int) []int {
	var least []int
	trial := slices.Clone(tablets)
	var try func(int)
	try = func(i int) {
		if i == len(tablets) {
			if s := score(trial); s != nil && (least == nil || slices.Compare(s, least) < 0) {
				least = s
			}
			return
		}
		for _, trial[i].Replicas = range sets(tablets[i]) {
			try(i + 1)
		}
	}
	try(0)
	return least
}

// leadersOnly keeps only each tablet's leader, so that leaders can be judged as replicas are.
func leadersOnly(tablets []Tablet) []Tablet {
	led := slices.Clone(tablets)
	for i := range led {
		led[i].Replicas = []string{led[i].Leader}
	}
	return led
}

// leaderChoices lists the servers that may end up leading a tablet, each as a set of one.
func leaderChoices(servers []Server) func(Tablet) [][]string {
	return func(tablet Tablet) [][]string {
		var sets [][]string
		for _, id := range tablet.Replicas {
			if isOpen(serverByID(servers, id)) && !serverByID(servers, tablet.Leader).Fixed {
				sets = append(sets, []string{id})
			}
		}
		if sets == nil {
			return [][]string{{tablet.Leader}}
		}
		return sets
	}
}
