package engine

// WavesPay reports whether going from some waves to more pays for the cycles that it costs each
// of them: together they must get through no less work in a cycle than before.
func WavesPay(waves, cycles, moreWaves, theirCycles int64) bool {
	return theirCycles*waves <= cycles*moreWaves
}
