package placement

import "cmp"

// swapSample is how many partners an arrival tries from each list, which keeps
// the work linear.
const swapSample = 16

// swapper chooses among plans with the same counts and number of moves, by
// letting two tablets trade servers.
type swapper struct {
	*network
	stored, free []int64 // by server, after the plan
	copies       []int64 // by item
}

// effect is what a swap changes, in order of importance. Less is better.
type effect struct {
	// queued counts the pairs of moves of one tablet, which run one after another.
	queued       int64
	byteSpread   float64
	bytesCopied  int64
	leadersMoved int64
}

func (e effect) less(other effect) bool {
	return cmp.Or(cmp.Compare(e.queued, other.queued), cmp.Compare(e.byteSpread, other.byteSpread), cmp.Compare(e.bytesCopied, other.bytesCopied),
		cmp.Compare(e.leadersMoved, other.leadersMoved)) < 0
}

// breakTies gives each arrival one chance to swap: with a tablet that stays on
// the server that it left, or with another arrival. Neither adds a move.
func breakTies(n *network) {
	s := &swapper{network: n, stored: make([]int64, len(n.open)), copies: make([]int64, len(n.items))}
	for _, server := range n.open {
		s.free = append(s.free, server.Room)
	}
	arrivals := make([][]spot, len(n.groups))
	for i, it := range n.items {
		for _, server := range it.pinned {
			s.stored[server] += it.Bytes
		}
		stays := 0
		for _, server := range it.homes {
			if n.holds(i, server) {
				stays++
				s.account(spot{i, server}, 1)
			}
		}
		if stays == len(it.homes)+len(it.evicted) {
			continue
		}
		for _, server := range n.arrivals(i) {
			arrivals[it.group] = append(arrivals[it.group], spot{i, server})
			s.account(spot{i, server}, 1)
		}
	}
	for _, group := range arrivals {
		for turn := range group {
			s.improve(group, turn)
		}
	}
	s.swapAcrossGroups()
}

func (s *swapper) improve(arrivals []spot, turn int) {
	a := arrivals[turn]
	var buffer [4 * swapSample]spot
	partners := buffer[:0]
	for _, server := range s.items[a.item].homes {
		if s.holds(a.item, server) {
			continue
		}
		tenants := s.tenants[s.cell(s.items[a.item].group, server)]
		for i := range min(len(tenants), swapSample) {
			partners = append(partners, spot{int(tenants[(turn*swapSample+i)%len(tenants)].item), server})
		}
	}
	for i := range min(len(arrivals), swapSample) {
		partners = append(partners, arrivals[(turn*swapSample+i)%len(arrivals)])
	}
	s.swapWithBest(a, partners)
}

// swapWithBest says whether any of the partners was worth a swap.
func (s *swapper) swapWithBest(a spot, partners []spot) bool {
	var best effect
	var partner spot
	for _, b := range partners {
		if e, ok := s.weigh(a, b); ok && e.less(best) && s.countsAllow(a, b) {
			best, partner = e, b
		}
	}
	if !best.less(effect{}) {
		return false
	}
	s.relocate(a, partner.server)
	s.relocate(partner, a.server)
	return true
}

// weigh reports the effect of a swap, and whether it keeps the higher aims.
func (s *swapper) weigh(a, b spot) (effect, bool) {
	var e effect
	for _, pair := range [][2]spot{{a, b}, {b, a}} {
		from, to := pair[0], spot{pair[0].item, pair[1].server}
		it := &s.items[from.item]
		welcome := s.vacant.has(to.item, to.server) || s.left.has(to.item, to.server)
		if !welcome || !s.holds(from.item, from.server) || s.copied(to)-s.copied(pair[1]) > max(0, s.free[to.server]) {
			return e, false
		}
		if zone := s.zoneOf[to.server]; zone != s.zoneOf[from.server] && s.linkCost(s.slot(to.item, zone), 1) > 0 {
			return e, false
		}
		e.bytesCopied += s.copied(to) - s.copied(from)
		before := s.copies[from.item]
		after := before + it.cost(to.server) - it.cost(from.server)
		e.queued += (after*(after-1) - before*(before-1)) / 2
		switch it.Leader {
		case s.open[from.server].ID:
			e.leadersMoved++
		case s.open[to.server].ID:
			e.leadersMoved--
		}
	}
	// This is half the change in the sum of the squares of the servers' bytes.
	shifted := s.items[a.item].Bytes - s.items[b.item].Bytes
	e.byteSpread = float64(shifted) * float64(shifted+s.stored[b.server]-s.stored[a.server])
	return e, true
}

func (s *swapper) copied(at spot) int64 {
	return s.items[at.item].cost(at.server) * s.items[at.item].Bytes
}

func (s *swapper) account(at spot, sign int64) {
	s.stored[at.server] += sign * s.items[at.item].Bytes
	s.free[at.server] -= sign * s.copied(at)
	s.copies[at.item] += sign * s.items[at.item].cost(at.server)
}

func (s *swapper) relocate(from spot, server int) {
	s.release(from.item, from.server)
	s.links[s.slot(from.item, s.zoneOf[from.server])].flow--
	s.account(from, -1)
	s.hold(from.item, server)
	s.links[s.slot(from.item, s.zoneOf[server])].flow++
	s.account(spot{from.item, server}, 1)
	for g := s.items[from.item].group; g > 0; g = s.groups[g].parent {
		s.links[s.cell(g, from.server)].flow--
		s.links[s.cell(g, server)].flow++
	}
}
