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

	links   []link     // by the cell that it leaves or the slot that it enters
	excess  []int32    // by node
	held    [][]int    // by item: where it is now, and may leave
	left    serverSets // by item: the homes that it is not on now
	groupOf []int32    // by item, and far denser in memory than the items
	vacant  serverSets // by item: where it may be copied to
	tenants [][]tenant // by cell: the items held there, in the order in which they are asked to leave
	grains  []int32    // by group: how many units past a band cost the same; a power of two
}

type link struct{ flow, low, high int32 }

// spot is an item on a server.
type spot struct{ item, server int }

// tenant is an item in a cell, and what it cost to put it there.
type tenant struct{ item, cost int32 }

const copyCost = 1

func newNetwork(l *layout, items []item, groups []group) *network {
	n := &network{layout: l, items: items, groups: groups, grains: slices.Repeat([]int32{1 << 30}, len(groups))}
	n.firstSlot = len(groups) * len(l.open)
	n.firstItem = n.firstSlot + len(items)*len(l.members)
	n.sink = n.firstItem + len(items)
	n.links = make([]link, n.firstItem)
	n.excess = make([]int32, n.sink+1)
	n.held, n.left, n.vacant = make([][]int, len(items)), l.newSets(len(items)), l.newSets(len(items))
	n.tenants = make([][]tenant, n.firstSlot)
	anywhere := l.newSets(1)
	for server := range l.open {
		anywhere.add(0, server)
	}

	var leaders []spot
	for i, it := range items {
		n.excess[n.firstItem+i] = int32(len(it.evicted))
		n.excess[n.sink] -= int32(len(it.evicted) + len(it.homes) + len(it.pinned))
		n.groupOf = append(n.groupOf, int32(it.group))
		n.held[i] = make([]int, 0, len(it.evicted)+len(it.homes))
		if it.choices == nil {
			copy(n.vacant.of(i), anywhere.bits)
		}
		for _, server := range it.choices {
			n.vacant.add(i, server)
		}
		for _, server := range it.pinned {
			n.vacant.remove(i, server)
			n.excess[n.cell(it.group, server)]++
		}
		for _, server := range it.homes {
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

// cost is that of having an item on a server.
func (it *item) cost(server int) int64 {
	if slices.Contains(it.homes, server) {
		return 0
	}
	return copyCost
}

func (n *network) holds(item, server int) bool { return slices.Contains(n.held[item], server) }

func (n *network) hold(item, server int) {
	it := &n.items[item]
	cell := n.cell(it.group, server)
	n.tenants[cell] = append(n.tenants[cell], tenant{int32(item), int32(it.cost(server))})
	n.held[item] = append(n.held[item], server)
	n.left.remove(item, server)
	n.vacant.remove(item, server)
}

func (n *network) release(item, server int) {
	it := &n.items[item]
	cell := n.cell(it.group, server)
	n.tenants[cell] = without(n.tenants[cell], tenant{int32(item), int32(it.cost(server))})
	n.held[item] = without(n.held[item], server)
	if it.cost(server) > 0 {
		n.vacant.add(item, server)
	} else {
		n.left.add(item, server)
	}
}

func without[T comparable](list []T, member T) []T {
	at := slices.Index(list, member)
	return slices.Delete(list, at, at+1)
}
