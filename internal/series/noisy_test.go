package series

import (
	"math"
	"math/rand/v2"
	"testing"
)

// simulatedTimes has 2% of noise from night to night, which repeats do not see, and 1% between repeats.
// One night in fifty is 30% slower. From the night at step on, all is slower by a factor.
func simulatedTimes(random *rand.Rand, nights, repeats, step int, factor float64) []Point {
	points := make([]Point, nights)
	for i := range points {
		p := &points[i]
		if p.Level = 100 * math.Exp(0.02*random.NormFloat64()); random.IntN(50) == 0 && i < nights-2 {
			p.Level *= 1.3
		}
		if i >= step {
			p.Level *= factor
		}
		for range repeats {
			p.Repeats = append(p.Repeats, p.Level*math.Exp(0.01*random.NormFloat64()))
		}
	}
	return points
}

func TestFalseAlarmsAndPowerOfNoisySteps(t *testing.T) {
	const trials = 200
	for _, c := range []struct {
		name                  string
		nights, repeats, step int
		factor                float64
		least, most           float64 // the share of trials with a step at the right place; for a factor of 1, at any
	}{
		{"no change", 60, 0, 0, 1, 0, 0.05},
		{"no change, with repeats", 60, 5, 0, 1, 0, 0.05},
		{"no change in a short history", 10, 5, 0, 1, 0, 0.05},
		{"under the least effect", 60, 0, 30, 1.02, 0, 0.05},
		{"10% halfway", 60, 0, 30, 1.1, 0.95, 1},
		{"10% eight nights ago", 60, 0, 52, 1.1, 0.85, 1},
		{"20% last night, with repeats", 60, 5, 59, 1.2, 0.9, 1},
		{"20% between two runs, with repeats", 2, 5, 1, 1.2, 0.95, 1},
		{"two runs without repeats", 2, 0, 1, 2, 0, 0},
	} {
		random := rand.New(rand.NewPCG(5, 6))
		found := 0
		for range trials {
			for _, step := range findNoisySteps(simulatedTimes(random, c.nights, c.repeats, c.step, c.factor)) {
				if c.factor == 1 || max(step.index-c.step, c.step-step.index) <= 1 {
					found++
					break
				}
			}
		}
		share := float64(found) / trials
		if t.Logf("%s: %.1f%%", c.name, 100*share); share < c.least || share > c.most {
			t.Errorf("%s: found in %g of the trials, want %g to %g", c.name, share, c.least, c.most)
		}
	}
}
