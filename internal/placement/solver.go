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
	nodes    []label
	sources  []int   // the nodes with excess
	onward   []int32 // where the noted arcs lead
	copies   copySearch
	frontier frontier
}

// label is a node's price, and its part in the latest search.
type label struct {
	price, distance int64
	next, end       int32 // its untried arcs in onward
	since           int32 // arcs to it earlier in onward were beaten by a cheaper one
	settled         bool
}

// solve routes all excess at the least cost, and reports whether it could.
// After each routing, amend may bar placements and report that it has.
func (n *network) solve(amend func() bool) bool {
	if !n.hasExcess() {
		return true
	}
	s := &solver{network: n, nodes: make([]label, len(n.excess)), copies: newCopySearch(n)}
	s.frontier.labels, s.onward = s.nodes, make([]int32, 0, 2*len(s.nodes))
	for {
		for n.hasExcess() {
			if !s.reprice() {
				return false
			}
			s.flood()
		}
		if !amend() && !s.refine() {
			return true
		}
	}
}

func (n *network) hasExcess() bool {
	return slices.ContainsFunc(n.excess, func(excess int32) bool { return excess > 0 })
}

// refine makes the grain finer for one rank of groups, and reports false once
// that would change no cost. Starting at a grain of 1 would take a round for
// each unit past a band. The highest rank goes first, as it upsets all below it.
func (s *solver) refine() bool {
	var rank int64
	var grain int32
	for cell, l := range s.links[:s.firstSlot] {
		past := max(l.flow-l.high, l.low-l.flow) - 1
		if past <= 0 {
			continue
		}
		g := cell / len(s.open)
		finer := min(s.grains[g]/2, 1<<(bits.Len32(uint32(past))-1))
		if weight := s.groups[g].weight; finer > 0 && (weight > rank || weight == rank && finer > grain) {
			rank, grain = weight, finer
		}
	}
	if rank == 0 {
		return false
	}
	for g := range s.groups {
		if s.groups[g].weight == rank {
			s.grains[g] = grain
		}
	}
	for link := range s.firstSlot {
		tail, head := s.ends(link)
		gain := s.nodes[head].price - s.nodes[tail].price
		for s.links[link].flow > s.links[link].high && s.linkCost(link, -1) < -gain {
			s.shift(link, -1)
		}
		for s.links[link].flow < s.links[link].low && s.linkCost(link, 1) < gain {
			s.shift(link, 1)
		}
	}
	return true
}

// reprice runs Dijkstra's algorithm from the excess, notes all the cheapest paths
// to each shortage, and makes them free. It reports whether there are any.
func (s *solver) reprice() bool {
	s.frontier.reset()
	s.copies.reset()
	s.sources, s.onward = s.sources[:0], s.onward[:0]
	shortages, reached := 0, 0
	for node, excess := range s.excess {
		s.nodes[node] = label{price: s.nodes[node].price, distance: math.MaxInt64}
		if excess > 0 {
			s.nodes[node].distance, s.nodes[node].since = 0, math.MaxInt32
			s.sources = append(s.sources, node)
			s.frontier.add(node, 0)
		} else if excess < 0 {
			shortages++
		}
	}
	var furthest int64
	for reached < shortages {
		node, ok := s.frontier.nearest()
		if !ok {
			break
		}
		if s.nodes[node].settled {
			continue
		}
		if s.excess[node] < 0 {
			reached++
			furthest = s.nodes[node].distance
		}
		s.settle(node)
	}
	for node := range s.nodes {
		s.nodes[node].price += min(s.nodes[node].distance, furthest)
	}
	return reached > 0
}

// settle notes the arcs from a node that are the best way yet to a later one.
// Since they only lead to nodes that settle later, they form no cycle.
func (s *solver) settle(node int) {
	from := &s.nodes[node]
	from.settled, from.next = true, int32(len(s.onward))
	s.offerArcs(node, from.distance+from.price)
	from.end = int32(len(s.onward))
}

// offer notes the arc to a node if no way there is better. The base is the way's whole cost, before the node's price.
func (s *solver) offer(node int, base int64) {
	if s.improves(node, base) {
		s.onward = append(s.onward, int32(node))
	}
}

func (s *solver) improves(node int, base int64) bool {
	to := &s.nodes[node]
	distance := base - to.price
	if to.settled || distance > to.distance {
		return false
	}
	if distance < to.distance {
		to.distance, to.since = distance, int32(len(s.onward))
		s.frontier.add(node, distance)
	}
	return true
}

// flood sends all that the free paths can carry. Nodes take turns, which spreads
// a server's moves over many partners.
func (s *solver) flood() {
	clear(s.copies.closed.bits)
	for len(s.sources) > 0 {
		s.sources = slices.DeleteFunc(s.sources, func(node int) bool { return !s.advance(node) || s.excess[node] == 0 })
	}
}

// advance sends one unit from a node along free arcs to a shortage, if it can.
func (s *solver) advance(node int) bool {
	for from := &s.nodes[node]; from.next < from.end; from.next++ {
		to := int(s.onward[from.next])
		if from.next >= s.nodes[to].since && (s.excess[to] < 0 || s.advance(to)) {
			if !s.send(node, to) {
				from.next++
			}
			return true
		}
	}
	return node >= s.firstSlot && node < s.firstItem && s.advanceByCopy(node)
}
