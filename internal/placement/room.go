package placement

import (
	"cmp"
	"slices"
)

// room keeps a flow within the servers' room, which a flow cannot express. It
// never counts on the bytes that leave a server, since those may leave last.
type room struct {
	*network
	// reserved spots have their bytes set aside, and are never barred.
	reserved map[spot]bool
	free     []int64 // by server, after the reserved spots
}

func newRoom(n *network, reserved []spot) *room {
	r := &room{network: n, reserved: map[spot]bool{}}
	for _, server := range n.open {
		r.free = append(r.free, server.Room)
	}
	for _, s := range reserved {
		r.reserved[s] = true
		r.free[s.server] -= n.items[s.item].Bytes
	}
	var largest int64
	for _, it := range n.items {
		largest = max(largest, it.Bytes)
	}
	for server, free := range r.free {
		if free < largest {
			r.barLarger(server, free)
		}
	}
	return r
}

// enforce turns away the arrivals that overfill a server, and reports whether
// there were any.
func (r *room) enforce() bool {
	arrivals := make([][]int, len(r.open))
	for item := range r.items {
		for _, server := range r.arrivals(item) {
			if !r.reserved[spot{item, server}] {
				arrivals[server] = append(arrivals[server], item)
			}
		}
	}
	amended := false
	for server, items := range arrivals {
		if r.bytes(items) <= r.free[server] {
			continue
		}
		slices.SortFunc(items, r.byClaim)
		free, overfilled := r.free[server], false
		for _, item := range items {
			if it := &r.items[item]; it.Bytes <= free {
				free -= it.Bytes
			} else {
				overfilled = true
				r.send(r.cell(it.group, server), r.slot(item, r.zoneOf[server]))
			}
		}
		if overfilled {
			amended = true
			r.barLarger(server, free)
		}
	}
	return amended
}

func (r *room) bytes(items []int) (sum int64) {
	for _, item := range items {
		sum += r.items[item].Bytes
	}
	return sum
}

// byClaim puts drained tablets first, the hardest to place leading. The rest
// only even out counts, which the smallest do with the least room.
func (r *room) byClaim(a, b int) int {
	claim := func(it *item) int64 {
		if len(it.evicted) > 0 {
			return -it.Bytes - 1
		}
		return it.Bytes
	}
	return cmp.Or(cmp.Compare(claim(&r.items[a]), claim(&r.items[b])), a-b)
}

func (r *room) barLarger(server int, free int64) {
	for item := range r.items {
		if r.vacant.has(item, server) && r.items[item].Bytes > free && !r.reserved[spot{item, server}] {
			r.vacant.remove(item, server)
		}
	}
}
