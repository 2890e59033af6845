package placement

const (
	// crossBudget is how many swaps between groups are weighed in all. A plan too large for it has so many
	// tablets on each server that their sizes average out.
	crossBudget = 1 << 18
	crossSample = 128
)

// swapAcrossGroups trades tablets of different tables and ranges. Those of one range
// are much of a size, so bytes depend most on which servers get each range's odd replicas.
func (s *swapper) swapAcrossGroups() {
	if len(s.groups) == 1 {
		return
	}
	for budget, improved := crossBudget, true; improved && budget > 0; {
		var arrivals, partners []spot
		stayers := make([][]spot, len(s.open))
		for i, servers := range s.held {
			for _, server := range servers {
				if s.items[i].cost(server) > 0 {
					arrivals = append(arrivals, spot{i, server})
				} else if len(stayers[server]) < crossSample {
					stayers[server] = append(stayers[server], spot{i, server})
				}
			}
			budget--
		}
		improved = false
		for turn := 0; turn < len(arrivals) && budget > 0; turn++ {
			a := arrivals[turn]
			partners = partners[:0]
			for _, server := range s.items[a.item].homes {
				if !s.holds(a.item, server) {
					partners = append(partners, stayers[server]...)
				}
			}
			for i := range min(len(arrivals), crossSample) {
				partners = append(partners, arrivals[(turn*crossSample+i)%len(arrivals)])
			}
			budget -= len(partners)
			improved = s.swapWithBest(a, partners) || improved
		}
	}
}

// countsAllow says that a swap leaves no group less even. It changes only those that hold one of the two.
func (s *swapper) countsAllow(a, b spot) bool {
	for g, other := s.items[a.item].group, s.items[b.item].group; g != other; g = s.groups[g].parent {
		// A group comes after its parent.
		if g < other {
			g, other, a, b = other, g, b, a
		}
		if s.linkCost(s.cell(g, a.server), -1)+s.linkCost(s.cell(g, b.server), 1) > 0 {
			return false
		}
	}
	return true
}
