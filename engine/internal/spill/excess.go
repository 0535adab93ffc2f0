package spill

// excess holds, for each node of a function, by how much the pressure in one register file
// is over its ceiling. It is a segment tree, so that taking a register off a whole live range
// and asking for the worst point of a range both cost a logarithm.
type excess struct {
	size  int     // of the last level, a power of two
	most  []int32 // the greatest value under each vertex, with what was added at or below it
	added []int32 // to all that is under each vertex
}

func newExcess(values []int32) *excess {
	size := 1
	for size < len(values) {
		size *= 2
	}
	e := &excess{size: size, most: make([]int32, 2*size), added: make([]int32, 2*size)}
	copy(e.most[size:], values)
	for i := size - 1; i > 0; i-- {
		e.most[i] = max(e.most[2*i], e.most[2*i+1])
	}
	return e
}

// add changes the values from first up to, but without, end.
func (e *excess) add(first, end int, amount int32) { e.addUnder(1, 0, e.size, first, end, amount) }

func (e *excess) addUnder(vertex, from, to, first, end int, amount int32) {
	switch middle := (from + to) / 2; {
	case end <= from || to <= first || end <= first:
	case first <= from && to <= end:
		e.most[vertex] += amount
		e.added[vertex] += amount
	default:
		e.addUnder(2*vertex, from, middle, first, end, amount)
		e.addUnder(2*vertex+1, middle, to, first, end, amount)
		e.most[vertex] = e.added[vertex] + max(e.most[2*vertex], e.most[2*vertex+1])
	}
}

// any reports whether a value from first up to, but without, end is above zero.
func (e *excess) any(first, end int) bool { return e.first(first, end) < end }

// first returns the index of the first such value, or else end.
func (e *excess) first(first, end int) int { return e.firstUnder(1, 0, e.size, first, end, 0) }

// firstUnder is given what was added above the vertex.
func (e *excess) firstUnder(vertex, from, to, first, end int, above int32) int {
	switch {
	case end <= from || to <= first || end <= first || e.most[vertex]+above <= 0:
		return end
	case to-from == 1:
		return from
	}
	middle := (from + to) / 2
	above += e.added[vertex]
	if found := e.firstUnder(2*vertex, from, middle, first, end, above); found < end {
		return found
	}
	return e.firstUnder(2*vertex+1, middle, to, first, end, above)
}
