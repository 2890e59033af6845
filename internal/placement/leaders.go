package placement

import "slices"

// Leaders plans the hand-offs that make leaders as even as the replicas allow:
// first per server, then per table, then with the fewest hand-offs. A Draining
// server keeps only the tablets that no open server can lead. Tablets that have
// no leader, or one on a Fixed server, are left alone.
func Leaders(servers []Server, tablets []Tablet) []Handoff {
	// A hand-off copies nothing, so zones and room do not matter.
	servers = slices.Clone(servers)
	for i := range servers {
		servers[i].Zone = ""
	}
	l := newLayout(servers)
	quotas := []int{1}
	shares := []float64{1 / float64(max(1, len(l.open)))}

	items := make([]item, 0, len(tablets))
	for _, tablet := range inGroupOrder(tablets) {
		var candidates []int
		for _, id := range tablet.Replicas {
			if server := l.find(id); server.index >= 0 {
				candidates = append(candidates, server.index)
			}
		}
		if len(candidates) == 0 || !slices.Contains(tablet.Replicas, tablet.Leader) {
			continue
		}
		it := item{Tablet: tablet, choices: candidates, quotas: quotas, shares: shares}
		switch leader := l.find(tablet.Leader); {
		case leader.draining:
			it.evicted = []string{tablet.Leader}
		case leader.index >= 0:
			it.homes = []int{leader.index}
		default:
			continue
		}
		items = append(items, it)
	}

	n := newNetwork(l, items, groupItems(items, leaderWeights))
	n.solve(func() bool { return false })
	var handoffs []Handoff
	for _, move := range n.moves() {
		handoffs = append(handoffs, Handoff{Tablet: move.Tablet, From: move.From, To: move.To})
	}
	return handoffs
}
