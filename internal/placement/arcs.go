package placement

// ends returns the nodes that a link leaves and enters.
func (n *network) ends(link int) (tail, head int) {
	switch {
	case link >= n.firstSlot:
		return n.firstItem + (link-n.firstSlot)/len(n.members), link
	case link < len(n.open):
		return link, n.sink
	default:
		return link, n.cell(n.groups[link/len(n.open)].parent, link%len(n.open))
	}
}

// shift changes a link's flow, and leaves the difference as excess at its ends.
func (n *network) shift(link int, units int32) {
	tail, head := n.ends(link)
	n.links[link].flow += units
	n.excess[tail] -= units
	n.excess[head] += units
}

// linkCost is the cost of changing a link's flow by one unit, up or down. It
// grows with the distance from the band, so unevenness that cannot be avoided
// is shared out.
func (n *network) linkCost(link int, direction int32) int64 {
	l := n.links[link]
	lower := l.flow + min(0, direction)
	var past int32
	switch {
	case lower >= l.high:
		past = lower - l.high
	case lower < l.low:
		past, direction = l.low-1-lower, -direction
	default:
		return 0
	}
	if link >= n.firstSlot {
		return zoneRank * int64(direction*(1+past))
	}
	g := link / len(n.open)
	return n.groups[g].weight * int64(direction*(1+past&^(n.grains[g]-1)))
}

// offerArcs offers each node that one more unit could go to from this one. The arcs are worked out on demand.
func (s *solver) offerArcs(node int, base int64) {
	offerLink := func(to, link int, direction int32) {
		if !s.nodes[to].settled {
			s.offer(to, base+s.linkCost(link, direction))
		}
	}
	switch {
	case node < s.firstSlot:
		g, server := node/len(s.open), node%len(s.open)
		s.copies.closed.add(g, server)
		parent := s.sink
		if g > 0 {
			parent = s.cell(s.groups[g].parent, server)
		}
		offerLink(parent, node, 1)
		for _, child := range s.groups[g].children {
			offerLink(s.cell(child, server), s.cell(child, server), -1)
		}
		for _, t := range s.tenants[node] {
			s.offer(s.slot(int(t.item), s.zoneOf[server]), base-int64(t.cost))
		}
	case node < s.firstItem:
		item, zone := (node-s.firstSlot)/len(s.members), (node-s.firstSlot)%len(s.members)
		for word, left := range s.left.of(item) {
			for left &= s.inZone.of(zone)[word]; left != 0; left &= left - 1 {
				s.offer(s.cell(int(s.groupOf[item]), firstServer(word, left)), base)
			}
		}
		s.offerCopies(item, zone, base)
		if len(s.members) > 1 && s.links[node].flow > 0 {
			offerLink(s.firstItem+item, node, -1)
		}
	case node < s.sink:
		for zone := range s.members {
			offerLink(s.slot(node-s.firstItem, zone), s.slot(node-s.firstItem, zone), 1)
		}
	default:
		for server := range s.open {
			offerLink(server, server, -1)
		}
	}
}

// send passes one unit along an arc, and reports whether the next would cost the same.
func (n *network) send(from, to int) bool {
	n.excess[from]--
	n.excess[to]++
	// A link is named by its end with the lower number, except between two cells.
	low, high := min(from, to), max(from, to)
	link, forward := low, from == low
	switch {
	case high < n.firstSlot:
		link, forward = high, from == high
	case high < n.firstItem:
		item, server := (high-n.firstSlot)/len(n.members), low%len(n.open)
		if from == high {
			n.hold(item, server)
		} else {
			n.release(item, server)
		}
		return false
	case high < n.sink:
		forward = from == high
	}
	direction := int32(-1)
	if forward {
		direction = 1
	}
	before := n.linkCost(link, direction)
	n.links[link].flow += direction
	return n.linkCost(link, direction) == before
}
