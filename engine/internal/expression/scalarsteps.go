package expression

// scalarWavesOfLLVM22 is the scalar rule inside the occupancy expression of 7 arguments.
// It serves only to report what that llc would have printed; our model is another.
func scalarWavesOfLLVM22(generation, sgprs, maxWaves int64) int64 {
	const gfx8, gfx10 = 7, 9 // in LLVM's numbering of generations
	if generation >= gfx10 {
		return maxWaves
	}
	steps := []int64{48, 56, 64, 72, 80} // the most SGPRs for 10 waves, 9 waves, and so on
	if generation >= gfx8 {
		steps = []int64{80, 88, 100}
	}
	waves := int64(10)
	for _, most := range steps {
		if sgprs > most {
			waves--
		}
	}
	return waves
}
