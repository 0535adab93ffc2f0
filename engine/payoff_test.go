package engine

import "testing"

func TestPaysOver(t *testing.T) {
	values := func(figures map[Metric]int64) (v Values) {
		for m, n := range figures {
			v.Set(m, n)
		}
		return v
	}
	base := values(map[Metric]int64{Occupancy: 4, EstCycles: 1000, LoopCycles: 100})
	for name, c := range map[string]struct {
		five map[Metric]int64
		pays bool
	}{
		"a quarter more":                {map[Metric]int64{EstCycles: 1250, LoopCycles: 125}, true},
		"a slow loop":                   {map[Metric]int64{EstCycles: 1000, LoopCycles: 126}, false},
		"slow outside the loop":         {map[Metric]int64{EstCycles: 1251, LoopCycles: 100}, false},
		"slow outside a matrix loop":    {map[Metric]int64{EstCycles: 2000, LoopCycles: 100, MatrixInstructions: 8}, true},
		"slow matrix code without loop": {map[Metric]int64{EstCycles: 2000, MatrixInstructions: 8}, false},
		"no estimate":                   {map[Metric]int64{}, true},
	} {
		c.five[Occupancy] = 5
		if got := values(c.five).PaysOver(base); got != c.pays {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
