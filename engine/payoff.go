package engine

// WavesPay reports whether going from some waves to more pays for the cycles that it costs each
// of them: together they must get through no less work in a cycle than before.
func WavesPay(waves, cycles, moreWaves, theirCycles int64) bool {
	return theirCycles*waves <= cycles*moreWaves
}

// PaysOver reports whether a result's waves pay, against one that has fewer. It goes by the
// hottest loop, and without matrix instructions by the whole function too. Cycles that are
// unknown on either side do not speak against it.
func (v Values) PaysOver(modest Values) bool {
	waves, _ := v.Get(Occupancy)
	fewer, _ := modest.Get(Occupancy)
	paysBy := func(m Metric) (pays, known bool) {
		cycles, ours := v.Get(m)
		base, theirs := modest.Get(m)
		known = ours && theirs && base > 0
		return !known || WavesPay(fewer, base, waves, cycles), known
	}
	inLoop, hasLoop := paysBy(LoopCycles)
	overall, _ := paysBy(EstCycles)
	matrix, _ := v.Get(MatrixInstructions)
	return inLoop && (overall || hasLoop && matrix > 0)
}
