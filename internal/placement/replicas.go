package placement

import "slices"

// Rebalance plans the final placement. Draining servers end empty. Then, in
// this order: no zone holds a tablet's majority; the servers of a zone differ
// by at most one replica of each range, of each table and in all; the moves
// are the fewest; few tablets move twice; bytes are even; few bytes are copied;
// followers move rather than leaders.
//
// The moves may run in any order. Where room is short it evens out less, and
// only a drain that cannot be done is an error: a *TooFewServersError or a
// *NoRoomError. Servers that are not listed count as Fixed, and so does one
// that is both Fixed and Draining.
func Rebalance(servers []Server, tablets []Tablet) ([]Move, error) {
	return planMoves(newLayout(servers), tablets, false)
}

// Drain is like Rebalance, but moves only the replicas of Draining servers.
func Drain(servers []Server, tablets []Tablet) ([]Move, error) {
	return planMoves(newLayout(servers), tablets, true)
}

func planMoves(l *layout, tablets []Tablet, drainOnly bool) ([]Move, error) {
	items := make([]item, 0, len(tablets))
	for _, tablet := range inGroupOrder(tablets) {
		it, err := replicaItem(l, tablet, drainOnly)
		if err != nil {
			return nil, err
		}
		items = append(items, it)
	}
	if !slices.ContainsFunc(items, func(it item) bool { return len(it.homes)+len(it.evicted) > 0 }) {
		return nil, nil
	}
	figures := drainFigures(l, items)
	if figures.Needed > figures.Room {
		return nil, figures
	}

	groups := groupItems(items, replicaWeights)
	n := newNetwork(l, items, groups)
	if !n.solve(newRoom(n, nil).enforce) {
		// The flow counts replicas, not bytes, so it can miss a tight fit.
		packing, ok := pack(l, items)
		if !ok {
			return nil, figures
		}
		// This cannot fail, as the packing is itself a way to route the drain.
		n = newNetwork(l, items, groups)
		n.solve(newRoom(n, packing).enforce)
	}
	breakTies(n)
	return n.moves(), nil
}

func replicaItem(l *layout, tablet *Tablet, drainOnly bool) (item, error) {
	it := item{Tablet: tablet}
	var fixed, pinned []standing
	for _, id := range tablet.Replicas {
		switch server := l.find(id); {
		case server.draining:
			it.evicted = append(it.evicted, id)
		case server.index < 0:
			fixed = append(fixed, server)
		case drainOnly:
			pinned = append(pinned, server)
			it.pinned = append(it.pinned, server.index)
		default:
			it.homes = append(it.homes, server.index)
		}
	}
	placed := len(tablet.Replicas) - len(fixed)
	if placed > len(l.open) {
		return item{}, &TooFewServersError{Table: tablet.Table, Replicas: len(tablet.Replicas), Servers: len(l.open) + len(fixed)}
	}
	it.quotas = l.quotas(placed, fixed)
	it.shares = l.shares(placed, it.quotas)
	if drainOnly {
		it.quotas = l.quotas(len(it.evicted), append(fixed, pinned...))
	}
	return it, nil
}
