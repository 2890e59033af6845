package placement

import "math/bits"

// serverSets is a list of sets of open servers, with a bit for each server.
type serverSets struct {
	words int
	bits  []uint64
}

func (l *layout) newSets(count int) serverSets {
	words := (len(l.open) + 63) / 64
	return serverSets{words, make([]uint64, count*words)}
}

func (s serverSets) of(set int) []uint64 { return s.bits[set*s.words:][:s.words] }

// firstServer is the lowest server in one word of a set.
func firstServer(word int, set uint64) int { return word<<6 + bits.TrailingZeros64(set) }

func (s serverSets) has(set, server int) bool {
	return s.bits[set*s.words+server>>6]&(1<<(server&63)) != 0
}

func (s serverSets) add(set, server int) { s.bits[set*s.words+server>>6] |= 1 << (server & 63) }

func (s serverSets) remove(set, server int) { s.bits[set*s.words+server>>6] &^= 1 << (server & 63) }
