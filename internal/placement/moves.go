package placement

import "slices"

// arrivals lists the servers that the plan brings an item to.
func (n *network) arrivals(item int) []int {
	var servers []int
	for _, server := range n.held[item] {
		if n.items[item].cost(server) > 0 {
			servers = append(servers, server)
		}
	}
	slices.Sort(servers)
	return servers
}

// moves pairs the servers that each item leaves with those that it comes to.
// Pairs within a zone come first, so that no order of moves crowds a zone
// needlessly.
func (n *network) moves() []Move {
	var moves []Move
	for i, it := range n.items {
		sources := slices.Clone(it.evicted)
		for _, server := range it.homes {
			if !n.holds(i, server) {
				sources = append(sources, n.open[server].ID)
			}
		}
		if len(sources) == 0 {
			continue
		}
		targets := n.arrivals(i)
		for _, anyZone := range []bool{false, true} {
			sources = slices.DeleteFunc(sources, func(from string) bool {
				at := slices.IndexFunc(targets, func(to int) bool { return anyZone || n.zoneOf[to] == n.find(from).zone })
				if at >= 0 {
					moves = append(moves, Move{Tablet: it.ID, From: from, To: n.open[targets[at]].ID, Bytes: it.Bytes})
					targets = slices.Delete(targets, at, at+1)
				}
				return at >= 0
			})
		}
	}
	return moves
}
