package placement

// arc is a way to send one more unit out of a node.
type arc struct {
	to   int
	cost int64
}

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

func (m mark) cost() int64 { return int64(^m & home) }

// arcs appends a node's arcs. They are worked out on demand, since there is one
// for every tablet and server.
func (n *network) arcs(node int, arcs []arc) []arc {
	switch {
	case node < n.firstSlot:
		g, server := node/len(n.open), node%len(n.open)
		_, parent := n.ends(node)
		arcs = append(arcs, arc{parent, n.linkCost(node, 1)})
		for _, child := range n.groups[g].children {
			cell := n.cell(child, server)
			arcs = append(arcs, arc{cell, n.linkCost(cell, -1)})
		}
		for _, item := range n.tenants[node] {
			if m := *n.mark(int(item), server); m&held != 0 {
				arcs = append(arcs, arc{n.slot(int(item), n.zoneOf[server]), -m.cost()})
			}
		}
	case node < n.firstItem:
		item, zone := (node-n.firstSlot)/len(n.members), (node-n.firstSlot)%len(n.members)
		marks, cells := n.marks[item*len(n.open):], n.cell(n.items[item].group, 0)
		for _, server := range n.items[item].choices[zone] {
			if m := marks[server]; m&(held|barred) == 0 {
				arcs = append(arcs, arc{cells + server, m.cost()})
			}
		}
		if len(n.members) > 1 && n.links[node].flow > 0 {
			arcs = append(arcs, arc{n.firstItem + item, n.linkCost(node, -1)})
		}
	case node < n.sink:
		for zone := range n.members {
			slot := n.slot(node-n.firstItem, zone)
			arcs = append(arcs, arc{slot, n.linkCost(slot, 1)})
		}
	default:
		for server := range n.open {
			arcs = append(arcs, arc{server, n.linkCost(server, -1)})
		}
	}
	return arcs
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
