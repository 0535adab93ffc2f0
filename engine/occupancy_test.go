package engine

import (
	"math/rand/v2"
	"testing"

	"github.com/occubench/occubench/targets"
)

func figures(vgprs, sgprs, lds int) (v Values) {
	v.Set(VGPRs, int64(vgprs))
	v.Set(AGPRs, 0)
	v.Set(SGPRs, int64(sgprs))
	v.Set(LDSBytes, int64(lds))
	return v
}

// What is stored of a function must give its occupancy again, also to a row without conditions.
func TestConditionsKeepAllThatOccupancyDependsOn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	for range 50_000 {
		name := pick("gfx700", "gfx906", "gfx942", "gfx1010", "gfx1100", "gfx1250", "gfx1310")
		target, _ := targets.Lookup(name)
		target, err := target.WithFeatures(pick("", "+cumode", "+wavefrontsize64", "+wavefrontsize64,+cumode"))
		if err != nil {
			continue
		}
		a := targets.Attributes{HSA: random.IntN(2) == 0, Graphics: random.IntN(9) == 0, LDS: random.IntN(2) * random.IntN(20000)}
		a.WavesPerEU = targets.Range{Min: random.IntN(6), Max: random.IntN(2) * random.IntN(40)}
		a.Workgroup.Max = random.IntN(1100)
		a.Workgroup.Min = a.Workgroup.Max - random.IntN(2)*random.IntN(a.Workgroup.Max+1)
		if sizes := target.WorkgroupRange(a); random.IntN(2) == 0 {
			a.Launch = targets.Launch{Workgroup: sizes.Min + random.IntN(sizes.Max-sizes.Min+1), LDS: random.IntN(20000)}
		}
		m := Model{Target: target, Attributes: a, Depth: Depth(pick(string(Full), string(Sched)))}

		v := figures(random.IntN(130), random.IntN(100), a.LDS)
		old := v
		old.Set(Occupancy, 99)
		v.SetLaunch(a.Launch)
		v.SetOccupancy(m)
		want, _ := v.Get(Occupancy)
		for _, row := range []Values{v, old} {
			if got, known := row.OccupancyUnder(name, v); got != want || !known {
				t.Fatalf("%s %+v: got %d, %t; want %d", name, m, got, known, want)
			}
		}
	}
}

func TestConditionsAreAStoredFormat(t *testing.T) {
	target, _ := targets.Lookup("gfx942")
	a := targets.Attributes{HSA: true, Workgroup: targets.Range{Min: 256, Max: 256}, WavesPerEU: targets.Range{Min: 2, Max: 4}, LDS: 1024}
	if got := packConditions(Model{Target: target, Attributes: a, Depth: Sched}); got != 0x400_0082_18fb {
		t.Errorf("got %#x", got)
	}
}

func TestOccupancyUnderNeedsEvidence(t *testing.T) {
	target, _ := targets.Lookup("gfx906")
	current := figures(8, 8, 0)
	current.SetOccupancy(Model{Target: target, Depth: Full})
	old, onlyOccupancy, unmodelled := figures(8, 8, 0), Values{}, figures(8, 8, 0)
	old.Set(Occupancy, 10)
	onlyOccupancy.Set(Occupancy, 10)
	unmodelled.SetOccupancy(Model{Target: targets.Unknown("gfx1400"), Depth: Full})
	for why, c := range map[string]struct {
		target   string
		v, other Values
	}{
		"neither has conditions":      {"gfx906", old, old},
		"it is an ordinary function":  {"gfx906", figures(8, 8, 0), current},
		"its registers are not known": {"gfx906", onlyOccupancy, current},
		"the processor is not known":  {"gfx1400", unmodelled, unmodelled},
	} {
		if waves, known := c.v.OccupancyUnder(c.target, c.other); known {
			t.Errorf("%d waves, although %s", waves, why)
		}
	}
}

func TestAnOldRowKeepsItsMode(t *testing.T) {
	processor, _ := targets.Lookup("gfx1100")
	wide, _ := processor.WithWave(64)
	head := figures(91, 8, 0)
	head.Set(ReportedOccupancy, 8)
	head.SetOccupancy(Model{Target: wide, Attributes: targets.Attributes{HSA: true, Workgroup: targets.Range{Min: 1, Max: 256}}, Depth: Full})
	for name, c := range map[string]struct{ stored, reported, want int64 }{
		"wave32":                               {16, 16, 16},
		"wave64":                               {8, 8, 8},
		"wave64 by a wrapper, which we missed": {16, 8, 8},
		"wave64, by another formula":           {8, 16, 8},
	} {
		old := figures(91, 8, 0)
		old.Set(Occupancy, c.stored)
		old.Set(ReportedOccupancy, c.reported)
		if got, _ := old.OccupancyUnder("gfx1100", head); got != c.want {
			t.Errorf("%s: %d waves, want %d", name, got, c.want)
		}
	}
}

func TestAnOldRowKeepsItsModeAtDepthSched(t *testing.T) {
	processor, _ := targets.Lookup("gfx1100")
	wide, _ := processor.WithWave(64)
	head := figures(91, 8, 0)
	head.SetOccupancy(Model{Target: wide, Attributes: targets.Attributes{HSA: true, Workgroup: targets.Range{Min: 1, Max: 256}}, Depth: Sched})
	for _, stored := range []int64{16, 8} {
		old := figures(91, 8, 0)
		old.Set(Occupancy, stored)
		if got, _ := old.OccupancyUnder("gfx1100", head); got != stored {
			t.Errorf("%d waves became %d", stored, got)
		}
	}
}
