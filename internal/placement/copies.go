package placement

import "math"

// copySearch is a search's account of the arcs that copy an item to a server. There is one
// for nearly every tablet and server, so they are handled as sets. All cost the same, so
// once a slot has offered a cell a distance, no slot with as high a base can offer less.
type copySearch struct {
	bases []int64 // by group, then zone: the lowest among the slots that have settled
	// By group: the cells that were offered that base, those that had no better offer, and those that are done with.
	offered, taken, closed serverSets
	noted                  serverSets // by slot: the cells that it may be a best way to
}

func newCopySearch(n *network) copySearch {
	return copySearch{
		bases:   make([]int64, len(n.groups)*len(n.members)),
		offered: n.newSets(len(n.groups)), taken: n.newSets(len(n.groups)), closed: n.newSets(len(n.groups)),
		noted: n.newSets(n.firstItem - n.firstSlot),
	}
}

func (c *copySearch) reset() {
	for i := range c.bases {
		c.bases[i] = math.MaxInt64
	}
	clear(c.closed.bits)
	clear(c.noted.bits)
}

// offerCopies is offer for each server that an item may be copied to in a zone.
func (s *solver) offerCopies(item, zone int, base int64) {
	c, group := &s.copies, int(s.groupOf[item])
	lowest := &c.bases[group*len(s.members)+zone]
	offered, taken, closed := c.offered.of(group), c.taken.of(group), c.closed.of(group)
	vacant, noted := s.vacant.of(item), c.noted.of(item*len(s.members)+zone)
	for word, inZone := range s.inZone.of(zone) {
		if base < *lowest {
			offered[word] &^= inZone
			taken[word] &^= inZone
		}
		targets := vacant[word] & inZone &^ closed[word]
		for rest := targets &^ offered[word]; rest != 0; rest &= rest - 1 {
			if s.improves(s.cell(group, firstServer(word, rest)), base+copyCost) {
				noted[word] |= rest & -rest
			}
		}
		if base <= *lowest {
			offered[word] |= targets
			taken[word] |= noted[word]
			noted[word] = taken[word] & targets
		}
	}
	*lowest = min(*lowest, base)
}

// advanceByCopy is advance for the copies that a slot has noted.
func (s *solver) advanceByCopy(slot int) bool {
	group := int(s.groupOf[(slot-s.firstSlot)/len(s.members)])
	noted, closed := s.copies.noted.of(slot-s.firstSlot), s.copies.closed.of(group)
	for word := range noted {
		for noted[word] &^= closed[word]; noted[word] != 0; {
			server := firstServer(word, noted[word])
			noted[word] &= noted[word] - 1
			cell := s.cell(group, server)
			if s.nodes[slot].price+copyCost != s.nodes[cell].price {
				continue
			}
			if s.excess[cell] < 0 || s.advance(cell) {
				s.send(slot, cell)
				return true
			}
			s.copies.closed.add(group, server)
		}
	}
	return false
}
