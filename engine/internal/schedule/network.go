package schedule

import "slices"

const unlimited = 1 << 30

// network is a flow network in which every path from source to sink has an arc of capacity 1.
type network struct {
	heads []int32 // each vertex's latest arc, or -1
	arcs  []arc   // an arc and its reverse are neighbours
}

type arc struct{ to, next, capacity int32 }

func newNetwork(vertices int32) *network {
	return &network{heads: slices.Repeat([]int32{-1}, int(vertices))}
}

func (n *network) connect(from, to, capacity int32) {
	n.arcs = append(n.arcs, arc{to, n.heads[from], capacity}, arc{from, n.heads[to], 0})
	n.heads[from], n.heads[to] = int32(len(n.arcs)-2), int32(len(n.arcs)-1)
}

func (n *network) maxFlow(source, sink int32) (flow int32) {
	via, seenIn := make([]int32, len(n.heads)), make([]int32, len(n.heads))
	var queue []int32
	for ; ; flow++ {
		round := flow + 1
		queue, seenIn[source] = append(queue[:0], source), round
		for i := 0; i < len(queue) && seenIn[sink] != round; i++ {
			for a := n.heads[queue[i]]; a >= 0; a = n.arcs[a].next {
				if to := n.arcs[a].to; n.arcs[a].capacity > 0 && seenIn[to] != round {
					queue, via[to], seenIn[to] = append(queue, to), a, round
				}
			}
		}
		if seenIn[sink] != round {
			return flow
		}
		for at := sink; at != source; at = n.arcs[via[at]^1].to {
			n.arcs[via[at]].capacity--
			n.arcs[via[at]^1].capacity++
		}
	}
}
