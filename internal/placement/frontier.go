package placement

import (
	"math"
	"math/bits"
	"slices"
)

// frontier is a radix heap: a priority queue to which nothing nearer than its last node is
// added. Nodes at one distance, which are a great many, leave in the order of their coming.
type frontier struct {
	labels []label
	// A node's bucket is the highest bit in which its distance differs from least.
	buckets [64][]int32
	least   int64
	taken   int // from the first bucket
}

func (f *frontier) reset() {
	for i := range f.buckets {
		f.buckets[i] = f.buckets[i][:0]
	}
	f.least, f.taken = 0, 0
}

// add is called again whenever a node's distance falls.
func (f *frontier) add(node int, distance int64) {
	bucket := &f.buckets[bits.Len64(uint64(distance^f.least))]
	*bucket = append(*bucket, int32(node))
}

// nearest removes a node with the least distance. It may have settled already.
func (f *frontier) nearest() (node int, ok bool) {
	for f.taken == len(f.buckets[0]) {
		f.buckets[0], f.taken = f.buckets[0][:0], 0
		next := slices.IndexFunc(f.buckets[:], func(bucket []int32) bool { return len(bucket) > 0 })
		if next < 0 {
			return 0, false
		}
		f.spread(next)
	}
	f.taken++
	return int(f.buckets[0][f.taken-1]), true
}

// spread empties the lowest bucket into those below it.
func (f *frontier) spread(bucket int) {
	nodes, least := f.buckets[bucket][:0], int64(math.MaxInt64)
	for _, node := range f.buckets[bucket] {
		if l := &f.labels[node]; !l.settled {
			nodes, least = append(nodes, node), min(least, l.distance)
		}
	}
	f.buckets[bucket] = nodes[:0]
	for _, node := range nodes {
		f.least = least
		f.add(int(node), f.labels[node].distance)
	}
}
