//go:build e2e

package bench

import (
	"math"
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// fewestMoves returns the least number of moves that leave only the first servers holding replicas, with counts
// that differ by at most one for each range, each table and in all. It shares no code with the planner.
func fewestMoves(tablets []cluster.Tablet, from arrangement, servers int) int {
	// A group is the cluster, a table or a range. A replica flows through the three on its server.
	type group struct{ table, tableRange string }
	type cell struct {
		group
		server int
	}
	const source, sink, mandatory = "source", "sink", 1 << 20
	var network flowNetwork
	sizes, parents := map[group]int{}, map[group]group{}
	for _, tablet := range tablets {
		table, tableRange := group{table: tablet.TableID}, group{tablet.TableID, "range " + tablet.Range}
		parents[tableRange] = table
		for _, g := range []group{{}, table, tableRange} {
			sizes[g] += tablet.ReplicationFactor
		}
		network.connect(source, tablet.ID, tablet.ReplicationFactor, 0)
		for server := range servers {
			cost := 1
			if slices.Contains(from[tablet.ID], server) {
				cost = 0
			}
			network.connect(tablet.ID, cell{tableRange, server}, 1, cost)
		}
	}
	reward := 0
	for g, size := range sizes {
		for server := range servers {
			var next any = cell{parents[g], server}
			if g == (group{}) {
				next = sink
			}
			// Each server must take its share rounded down, and may take one more.
			network.connect(cell{g, server}, next, size/servers, -mandatory)
			network.connect(cell{g, server}, next, 1, 0)
			reward += size / servers * mandatory
		}
	}
	return network.cheapestFlow(source, sink) + reward
}

// flowNetwork holds edges in pairs: each is followed by its reverse.
type flowNetwork struct {
	nodes map[any]int
	edges []flowEdge
}

type flowEdge struct{ from, to, room, cost int }

func (n *flowNetwork) connect(from, to any, room, cost int) {
	if n.nodes == nil {
		n.nodes = map[any]int{}
	}
	for _, name := range []any{from, to} {
		if _, known := n.nodes[name]; !known {
			n.nodes[name] = len(n.nodes)
		}
	}
	n.edges = append(n.edges, flowEdge{n.nodes[from], n.nodes[to], room, cost}, flowEdge{n.nodes[to], n.nodes[from], 0, -cost})
}

// cheapestFlow sends one unit after another along the cheapest path, by Bellman and Ford, and returns their cost.
func (n *flowNetwork) cheapestFlow(source, sink any) (total int) {
	for first, last := n.nodes[source], n.nodes[sink]; ; {
		distance, via := slices.Repeat([]int{math.MaxInt}, len(n.nodes)), make([]int, len(n.nodes))
		distance[first] = 0
		for improved := true; improved; {
			improved = false
			for i, e := range n.edges {
				if e.room > 0 && distance[e.from] < math.MaxInt && distance[e.from]+e.cost < distance[e.to] {
					distance[e.to], via[e.to], improved = distance[e.from]+e.cost, i, true
				}
			}
		}
		if distance[last] == math.MaxInt {
			return total
		}
		total += distance[last]
		for node := last; node != first; node = n.edges[via[node]].from {
			n.edges[via[node]].room--
			n.edges[via[node]^1].room++
		}
	}
}
