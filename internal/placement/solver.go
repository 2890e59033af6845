package placement

import (
	"math"
	"math/bits"
	"slices"
)

// solver is the primal-dual method for a minimum-cost flow. Prices on the nodes
// keep every arc's reduced cost at zero or more, and units travel only along
// arcs where it is zero. So the flow is the cheapest once no excess is left.
type solver struct {
	*network
	prices, distances []int64
	depths            []int32
	spans             []span // by node: its part of onward
	onward            []int32
	queue             []int32
	buffer            []arc
}

type span struct{ next, end int32 }

// solve routes all excess at the least cost, and reports whether it could.
// After each routing, amend may bar placements and report that it has.
func (n *network) solve(amend func() bool) bool {
	if !n.hasExcess() {
		return true
	}
	nodes := len(n.excess)
	s := &solver{
		network: n, prices: make([]int64, nodes), distances: make([]int64, nodes),
		depths: make([]int32, nodes), spans: make([]span, nodes),
	}
	for {
		for n.hasExcess() {
			if !s.reprice() {
				return false
			}
			for s.layer() {
				s.flood()
			}
		}
		if !amend() && !s.refine() {
			return true
		}
	}
}

func (n *network) hasExcess() bool {
	return slices.ContainsFunc(n.excess, func(excess int32) bool { return excess > 0 })
}

// refine makes the grain finer, and reports false once that would change no
// cost. Starting at a grain of 1 would take a round for each unit past a band.
func (s *solver) refine() bool {
	var past int32
	for _, l := range s.links {
		past = max(past, l.flow-l.high-1, l.low-l.flow-1)
	}
	if past == 0 || s.grain == 1 {
		return false
	}
	s.grain = min(s.grain/2, 1<<(bits.Len32(uint32(past))-1))
	for link := range s.links {
		tail, head := s.ends(link)
		gain := s.prices[head] - s.prices[tail]
		for s.links[link].flow > s.links[link].high && s.linkCost(link, -1) < -gain {
			s.shift(link, -1)
		}
		for s.links[link].flow < s.links[link].low && s.linkCost(link, 1) < gain {
			s.shift(link, 1)
		}
	}
	return true
}

// reprice makes the cheapest path from the excess to each shortage free, by
// Dijkstra's algorithm. It reports whether there is such a path.
func (s *solver) reprice() bool {
	frontier := frontier{nodes: map[int64]*[]int32{}}
	shortages, reached := 0, 0
	for node, excess := range s.excess {
		s.distances[node] = math.MaxInt64
		if excess > 0 {
			s.distances[node] = 0
			frontier.add(node, 0)
		} else if excess < 0 {
			shortages++
		}
	}
	var furthest int64
	for reached < shortages {
		node, distance, ok := frontier.nearest()
		if !ok {
			break
		}
		if distance > s.distances[node] {
			continue
		}
		if s.excess[node] < 0 {
			reached++
			furthest = distance
		}
		base := distance + s.prices[node]
		s.buffer = s.arcs(node, s.buffer[:0])
		for _, a := range s.buffer {
			if d := base + a.cost - s.prices[a.to]; d < s.distances[a.to] {
				s.distances[a.to] = d
				frontier.add(a.to, d)
			}
		}
	}
	for node, distance := range s.distances {
		s.prices[node] += min(distance, furthest)
	}
	return reached > 0
}

// layer collects the free arcs that lead away from the excess, breadth first as
// in Dinic's algorithm. It reports whether they reach a shortage.
func (s *solver) layer() bool {
	clear(s.depths)
	s.queue, s.onward = s.queue[:0], s.onward[:0]
	for node, excess := range s.excess {
		if excess > 0 {
			s.depths[node] = 1
			s.queue = append(s.queue, int32(node))
		}
	}
	reached := false
	for i := 0; i < len(s.queue); i++ {
		node := int(s.queue[i])
		reached = reached || s.excess[node] < 0
		start, depth, price := len(s.onward), s.depths[node]+1, s.prices[node]
		s.buffer = s.arcs(node, s.buffer[:0])
		for _, a := range s.buffer {
			if price+a.cost != s.prices[a.to] {
				continue
			}
			if s.depths[a.to] == 0 {
				s.depths[a.to] = depth
				s.queue = append(s.queue, int32(a.to))
			}
			if s.depths[a.to] == depth {
				s.onward = append(s.onward, int32(a.to))
			}
		}
		s.spans[node] = span{int32(start), int32(len(s.onward))}
	}
	return reached
}

// flood sends all that the layers can carry. Nodes take turns, which spreads a
// tablet's or a server's moves over many partners.
func (s *solver) flood() {
	sources := slices.DeleteFunc(s.queue, func(node int32) bool { return s.excess[node] <= 0 })
	for len(sources) > 0 {
		sources = slices.DeleteFunc(sources, func(node int32) bool { return !s.advance(int(node)) || s.excess[node] == 0 })
	}
}

// advance sends one unit from a node through the layers to a shortage, if it can.
func (s *solver) advance(node int) bool {
	for span := &s.spans[node]; span.next < span.end; span.next++ {
		to := int(s.onward[span.next])
		if s.excess[to] < 0 || s.advance(to) {
			if !s.send(node, to) {
				span.next++
			}
			return true
		}
	}
	return false
}
