package placement

import (
	"cmp"
	"math"
	"slices"
)

// packRetries bounds the search, since packing is NP-hard.
const packRetries = 20_000

// packer searches for any way to fit the drained replicas, the largest first.
type packer struct {
	*layout
	items   []item
	pending []int // an item for each replica; one item's replicas are adjacent
	free    []int64
	spots   []spot
	retries int
}

// drainFigures sums the drained bytes, and the room of the servers that may take any of them.
func drainFigures(l *layout, items []item) *NoRoomError {
	figures := &NoRoomError{}
	var drained []*item
	for i := range items {
		if it := &items[i]; len(it.evicted) > 0 {
			figures.Needed += it.Bytes * int64(len(it.evicted))
			drained = append(drained, it)
		}
	}
	for i, server := range l.open {
		if server.Room > 0 && slices.ContainsFunc(drained, func(it *item) bool { return !it.isOn(i) }) {
			figures.Room += min(server.Room, math.MaxInt64-figures.Room)
		}
	}
	return figures
}

// pack finds a server with room for each drained replica, and reports whether it could.
func pack(l *layout, items []item) ([]spot, bool) {
	p := &packer{layout: l, items: items}
	for i, it := range items {
		for range it.evicted {
			p.pending = append(p.pending, i)
		}
	}
	for _, server := range l.open {
		p.free = append(p.free, server.Room)
	}
	slices.SortStableFunc(p.pending, func(a, b int) int { return cmp.Compare(items[b].Bytes, items[a].Bytes) })
	ok := p.placeRest()
	return p.spots, ok
}

func (it *item) isOn(server int) bool {
	return slices.Contains(it.homes, server) || slices.Contains(it.pinned, server)
}

func (p *packer) placeRest() bool {
	if len(p.spots) == len(p.pending) {
		return true
	}
	item := p.pending[len(p.spots)]
	for _, server := range p.candidates(item) {
		p.spots = append(p.spots, spot{item, server})
		p.free[server] -= p.items[item].Bytes
		if p.placeRest() {
			return true
		}
		p.spots = p.spots[:len(p.spots)-1]
		p.free[server] += p.items[item].Bytes
		if p.retries++; p.retries > packRetries {
			break
		}
	}
	return false
}

// candidates lists the servers that can take one more replica of an item: first
// those whose zone is under its quota, and the roomiest first.
func (p *packer) candidates(item int) []int {
	it := &p.items[item]
	taken := slices.Clone(it.homes)
	for i := len(p.spots) - 1; i >= 0 && p.spots[i].item == item; i-- {
		taken = append(taken, p.spots[i].server)
	}
	quotas := slices.Clone(it.quotas)
	for _, server := range taken {
		quotas[p.zoneOf[server]]--
	}
	var servers []int
	for server, free := range p.free {
		if it.Bytes <= free && !it.isOn(server) && !slices.Contains(taken, server) {
			servers = append(servers, server)
		}
	}
	slices.SortStableFunc(servers, func(a, b int) int {
		return cmp.Or(cmp.Compare(min(1, quotas[p.zoneOf[b]]), min(1, quotas[p.zoneOf[a]])), cmp.Compare(p.free[b], p.free[a]))
	})
	return servers
}
