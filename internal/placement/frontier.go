package placement

import "container/heap"

// frontier is a priority queue of nodes. It keeps one list for each distance,
// since a great many nodes share a few distances.
type frontier struct {
	distances distanceHeap
	nodes     map[int64]*[]int32
}

func (f *frontier) add(node int, distance int64) {
	list := f.nodes[distance]
	if list == nil {
		list = new([]int32)
		f.nodes[distance] = list
		heap.Push(&f.distances, distance)
	}
	*list = append(*list, int32(node))
}

// nearest removes a node with the least distance.
func (f *frontier) nearest() (node int, ok bool) {
	for len(f.distances) > 0 {
		distance := f.distances[0]
		if list := f.nodes[distance]; len(*list) > 0 {
			node, *list = int((*list)[0]), (*list)[1:]
			return node, true
		}
		delete(f.nodes, distance)
		heap.Pop(&f.distances)
	}
	return 0, false
}

type distanceHeap []int64

func (h *distanceHeap) Len() int           { return len(*h) }
func (h *distanceHeap) Less(i, j int) bool { return (*h)[i] < (*h)[j] }
func (h *distanceHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *distanceHeap) Push(x any)         { *h = append(*h, x.(int64)) }

func (h *distanceHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
