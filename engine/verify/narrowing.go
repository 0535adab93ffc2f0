package verify

// This file tells whether a region has the lanes of an earlier one, or is seen to have fewer.
// It walks back from the later EXEC, and steps over each stretch that a restore closes:
//
//	%s = SI_IF %c    the EXEC after this has fewer lanes
//	SI_END_CF %s     the EXEC after this is that from before the SI_IF
//
// A restore whose mask was put together in another way, as after a loop, is not followed.

// laneChange is how one EXEC stands to an earlier one. A merge has the greatest of its inputs.
type laneChange uint8

const (
	sameLanes laneChange = iota
	unknownLanes
	fewerLanes
)

// compare says how the EXEC of a region stands to that of one which dominates it.
func (m *masks) compare(later, earlier regionID) (change laneChange) {
	for half, old := range m.regions[earlier].exec {
		w := narrowing{masks: m, old: m.source(old), since: earlier, seen: map[valueID]bool{}}
		change = max(change, w.of(m.regions[later].exec[half]))
	}
	return change
}

type narrowing struct {
	*masks
	old   valueID
	since regionID
	seen  map[valueID]bool
}

func (w narrowing) of(mask valueID) laneChange {
	mask = w.source(mask)
	switch {
	case mask == w.old || w.seen[mask]:
		return sameLanes
	case mask < 0:
		return unknownLanes
	}
	w.seen[mask] = true
	v := w.values[mask]
	if !w.isLater(v) {
		return unknownLanes
	}
	if v.kind == merge {
		change := sameLanes
		for edge := range w.graph.blocks[v.block].preds {
			change = max(change, w.of(w.incoming[int(v.index)+edge]))
		}
		return change
	}
	switch n, _ := w.writer(v); w.operation(n) {
	case maskAnd, maskAndNot, maskXor, maskAndSaving, maskNarrow, maskCopy: // the copy is of a constant
		if constant, ok := immediate(n.in, 1); ok && constant == -1 {
			return unknownLanes
		}
		return fewerLanes
	case maskEndIf:
		return w.of(w.restoredBy(w.input(v, 0)))
	case maskOr:
		return w.of(w.restoredBy(w.input(v, 1)))
	}
	return unknownLanes
}

// isLater reports whether a value comes to be after the earlier region has begun.
func (w narrowing) isLater(v value) bool {
	if v.kind != merge && v.kind != result {
		return false
	}
	home := w.blockOf(w.since)
	return w.graph.strictlyDominates(home, v.block) || v.block == home && v.kind == result && w.regionOf(v) >= w.since
}

// restoredBy returns the EXEC that comes back when a saved mask is added to the current one.
func (w narrowing) restoredBy(saved valueID) valueID {
	saved = w.source(saved)
	if saved < 0 || w.values[saved].kind != result {
		return saved // a copy of an EXEC, or no value that leads to one
	}
	v := w.values[saved]
	n, def := w.writer(v)
	switch {
	case def.writes.isExec():
		return saved
	case n.in.Opcode == "SI_IF":
		return w.oldExec(v)
	case n.in.Opcode == "SI_ELSE":
		return w.restoredBy(w.input(v, 0))
	}
	return anyLanes
}
