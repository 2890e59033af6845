package placement

import (
	"math"
	"slices"
)

// network states a plan as a minimum-cost flow. Each replica is one unit:
//
//	item → slot (item, zone) → cell (range, server) → cell (table, server) → cell (cluster, server) → sink
//
// The arc from a slot to a cell is the placement itself, and costs 1 unless the
// replica is there already. Every other arc is a link, which is free while its
// flow is within a band: a zone's quota, or a server's share rounded down and up.
// The shares are a fractional flow within all bands, so a whole one exists too,
// unless pinned replicas, room or a leader's few choices stand in the way.
//
// The flow starts as the present placement with each link forced into its band.
// What that leaves over or short at a node is its excess, for solve to route.
type network struct {
	*layout
	items  []item
	groups []group

	// Nodes are numbered in this order: cells, slots, items, the sink.
	firstSlot, firstItem, sink int

	links   []link    // by the cell that it leaves or the slot that it enters
	excess  []int32   // by node
	marks   []mark    // by item, then server
	tenants [][]int32 // by cell: the items that have ever been held there
	grains  []int32   // by group: how many units past a band cost the same; a power of two
}

type link struct{ flow, low, high int32 }

// spot is an item on a server.
type spot struct{ item, server int }

// mark is what is known of one item on one server.
type mark uint8

const (
	home   mark = 1 << iota // it was there before the plan
	held                    // it is there now, and may leave
	barred                  // it may not come
	listed                  // it is among the cell's tenants
)

func newNetwork(l *layout, items []item, groups []group) *network {
	n := &network{layout: l, items: items, groups: groups, grains: slices.Repeat([]int32{1 << 30}, len(groups))}
	n.firstSlot = len(groups) * len(l.open)
	n.firstItem = n.firstSlot + len(items)*len(l.members)
	n.sink = n.firstItem + len(items)
	n.links = make([]link, n.firstItem)
	n.excess = make([]int32, n.sink+1)
	n.marks = make([]mark, len(items)*len(l.open))
	n.tenants = make([][]int32, n.firstSlot)

	var leaders []spot
	for i, it := range items {
		n.excess[n.firstItem+i] = int32(len(it.evicted))
		n.excess[n.sink] -= int32(len(it.evicted) + len(it.homes) + len(it.pinned))
		for _, server := range it.pinned {
			*n.mark(i, server) = barred
			n.excess[n.cell(it.group, server)]++
		}
		for _, server := range it.homes {
			*n.mark(i, server) = home
			if l.open[server].ID == it.Leader {
				leaders = append(leaders, spot{i, server})
			} else {
				n.hold(i, server)
			}
			n.excess[n.cell(it.group, server)]++
			n.links[n.slot(i, l.zoneOf[server])].flow++
		}
		for zone, quota := range it.quotas {
			slot := n.slot(i, zone)
			n.links[slot].high = int32(quota)
			n.shift(slot, min(0, int32(quota)-n.links[slot].flow))
		}
	}
	// Tenants are asked to leave in the order in which they came.
	for _, leader := range leaders {
		n.hold(leader.item, leader.server)
	}
	n.setBands()
	return n
}

// setBands gives each cell its band, and passes on as much of its count as fits.
func (n *network) setBands() {
	// A sum of fractions that should be whole may be off by a rounding error.
	const tolerance = 1e-6
	zones := len(n.members)
	shares := make([]float64, len(n.groups)*zones)
	for _, it := range n.items {
		for zone, share := range it.shares {
			shares[it.group*zones+zone] += share
		}
	}
	for g, group := range slices.Backward(n.groups) {
		for zone, members := range n.members {
			share := shares[g*zones+zone]
			if g > 0 {
				shares[group.parent*zones+zone] += share
			}
			low, high := int32(share+tolerance), int32(math.Ceil(share-tolerance))
			for _, server := range members {
				cell := n.cell(g, server)
				n.links[cell] = link{low: low, high: high}
				n.shift(cell, min(max(n.excess[cell], low), high))
			}
		}
	}
}

func (n *network) cell(group, server int) int { return group*len(n.open) + server }

func (n *network) slot(item, zone int) int { return n.firstSlot + item*len(n.members) + zone }

func (n *network) mark(item, server int) *mark { return &n.marks[item*len(n.open)+server] }

func (n *network) hold(item, server int) {
	m := n.mark(item, server)
	if *m&listed == 0 {
		cell := n.cell(n.items[item].group, server)
		n.tenants[cell] = append(n.tenants[cell], int32(item))
	}
	*m |= held | listed
}

func (n *network) release(item, server int) { *n.mark(item, server) &^= held }
