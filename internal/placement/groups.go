package placement

import (
	"cmp"
	"slices"
	"strings"
)

// item is the part of a tablet that a plan places: its replicas, or its
// leadership. Servers are indexes into layout.open.
type item struct {
	*Tablet
	homes   []int     // where it is, and may leave
	pinned  []int     // where it is, and must stay
	evicted []string  // the Draining servers that it must leave
	choices []int     // where it may go, or nil for anywhere
	quotas  []int     // by zone: how many homes it may end with
	shares  []float64 // by zone: what one server holds of it in a perfectly even cluster
	group   int       // the smallest group that it belongs to
}

// group is a set of items to be spread evenly: the cluster, its tables that are
// not hidden, a table or a range. The cluster comes first, and every group
// comes after its parent.
type group struct {
	parent   int
	children []int
	weight   int64
}

// weights are the costs of unevenness in each kind of group. A move costs 1,
// and each rank is far enough above the last that no saving there outweighs it.
type weights struct {
	cluster, visible, table, tableRange int64
}

const (
	thirdRank  = 1 << 10
	secondRank = 1 << 26
	firstRank  = 1 << 40
	zoneRank   = 1 << 54
)

var (
	replicaWeights = weights{tableRange: firstRank, table: secondRank, visible: thirdRank, cluster: thirdRank}
	leaderWeights  = weights{cluster: firstRank, table: thirdRank}
)

// inGroupOrder orders tablets by table and range, so that what a search reads together lies together in memory.
func inGroupOrder(tablets []Tablet) []*Tablet {
	order := make([]*Tablet, len(tablets))
	for i := range tablets {
		order[i] = &tablets[i]
	}
	slices.SortFunc(order, func(a, b *Tablet) int {
		if a.Table != b.Table {
			return strings.Compare(a.Table, b.Table)
		}
		return cmp.Or(strings.Compare(a.Range, b.Range), strings.Compare(a.ID, b.ID))
	})
	return order
}

// groupItems builds the tree of groups and sets each item's group. It leaves out
// those that add nothing: a group of one tablet, and a table's only range.
func groupItems(items []item, w weights) []group {
	type rangeKey struct{ table, start string }
	type tally struct{ tablets, group int }
	tables, ranges := map[string]tally{}, map[rangeKey]tally{}
	for _, it := range items {
		key := rangeKey{it.Table, it.Range}
		tables[it.Table] = tally{tablets: tables[it.Table].tablets + 1}
		ranges[key] = tally{tablets: ranges[key].tablets + 1}
	}

	groups := []group{{weight: w.cluster}}
	add := func(parent int, weight int64) int {
		groups[parent].children = append(groups[parent].children, len(groups))
		groups = append(groups, group{parent: parent, weight: weight})
		return len(groups) - 1
	}
	visible := 0
	if w.visible > 0 && slices.ContainsFunc(items, func(it item) bool { return it.Hidden }) {
		visible = add(0, w.visible)
	}
	for i := range items {
		it := &items[i]
		if !it.Hidden {
			it.group = visible
		}
		key := rangeKey{it.Table, it.Range}
		table, tableRange := tables[it.Table], ranges[key]
		if table.group == 0 && table.tablets > 1 {
			table.group = add(it.group, w.table)
			tables[it.Table] = table
		}
		if tableRange.group == 0 && w.tableRange > 0 && tableRange.tablets > 1 && tableRange.tablets < table.tablets {
			tableRange.group = add(table.group, w.tableRange)
			ranges[key] = tableRange
		}
		it.group = max(it.group, table.group, tableRange.group)
	}
	return groups
}
