package targets

import (
	"path/filepath"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

func TestOccupancyAsLaunched(t *testing.T) {
	upTo := func(size int) Range { return Range{1, size} }
	for _, c := range []struct {
		why, target  string
		with         Attributes
		vgprs, sgprs int
		want         int
	}{
		{"LDS comes in blocks of 512", "gfx906", Attributes{Workgroup: Range{256, 256}, LDS: 13104}, 8, 8, 4},
		{"the trap handler takes 16 SGPRs", "gfx906", Attributes{HSA: true}, 8, 85, 7},
		{"there is no trap handler", "gfx906", Attributes{}, 8, 85, 8},
		{"the last step with 10 waves", "gfx906", Attributes{HSA: true}, 8, 64, 10},
		{"no count of SGPRs gives 9", "gfx906", Attributes{HSA: true}, 8, 66, 8},
		{"static LDS for 9 waves has the SGPRs padded", "gfx906", Attributes{HSA: true, Workgroup: Range{256, 256}, LDS: 6656}, 8, 8, 8},
		{"LDS at launch has not", "gfx906", Attributes{HSA: true, Workgroup: Range{256, 256}, Launch: Launch{LDS: 6656}}, 8, 8, 9},
		{"a range is not rounded", "gfx942", Attributes{Workgroup: upTo(512)}, 96, 8, 5},
		{"an exact size is", "gfx942", Attributes{Workgroup: Range{512, 512}}, 96, 8, 4},
		{"a launch makes the size exact", "gfx942", Attributes{Workgroup: upTo(512), Launch: Launch{Workgroup: 512}}, 96, 8, 4},
		{"three groups of 20480 bytes", "gfx942", Attributes{Workgroup: upTo(256), Launch: Launch{Workgroup: 256, LDS: 20480}}, 100, 8, 3},
		{"both kinds of LDS add up", "gfx942", Attributes{LDS: 16384, Launch: Launch{Workgroup: 256, LDS: 16384}}, 8, 8, 2},
		{"a processor of LLVM 23", "gfx1310", Attributes{}, 8, 8, 16},
	} {
		target := lookup(t, c.target)
		if got := target.KernelOccupancy(c.with, c.vgprs, 0, c.sgprs); got != c.want {
			t.Errorf("%s: got %d waves, want %d", c.why, got, c.want)
		}
		if got := target.PressureOccupancy(c.with, c.vgprs, 0, c.sgprs); got != c.want {
			t.Errorf("%s: got %d waves by pressure, want %d", c.why, got, c.want)
		}
	}
}

func TestALaunchCapsTheWavesButNotTheRegisters(t *testing.T) {
	a := Attributes{Workgroup: Range{1, 256}, WavesPerEU: Range{4, 0}, Launch: Launch{Workgroup: 256, LDS: 32768}}
	want := Budget{Range{2, 2}, 128, 128, 102}
	if got := lookup(t, "gfx942").Budget(a); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// Meeting every limit must reach the next occupancy, and meeting all but one must gain nothing.
func TestLimitsLeadToTheNextOccupancy(t *testing.T) {
	meet := func(u Usage, limits []Limit, except int) Usage {
		for i, limit := range limits {
			switch {
			case i == except:
			case limit.Resource == VGPRs:
				u.VGPRs = limit.Need
			case limit.Resource == SGPRs:
				u.SGPRs = limit.Need
			case limit.Resource == LDS:
				u.LDS = limit.Need
			case limit.Resource == Workgroup:
				u.Workgroup = Range{limit.Need, limit.Need}
			}
		}
		return u
	}
	for _, name := range []string{"gfx906", "gfx950", "gfx1100", "gfx1310"} {
		target := lookup(t, name)
		for size := 64; size <= 1024; size += 64 {
			for step := range 60 {
				u := Usage{VGPRs: 4 * step, SGPRs: step * 7 % 100, LDS: step % 7 * 5000, Workgroup: Range{size, size}}
				limits, next := target.Limits(u), target.NextOccupancy(u)
				if got := target.Occupancy(meet(u, limits, -1)); got < next {
					t.Fatalf("%s %+v: %v gives %d waves, not %d", name, u, limits, got, next)
				}
				for i := range limits {
					if target.Occupancy(meet(u, limits, i)) >= next {
						t.Fatalf("%s %+v: %v is not needed", name, u, limits[i])
					}
				}
			}
		}
	}
}

func TestUnknownProcessor(t *testing.T) {
	target, err := Unknown("GFX1400").WithFeatures("+wavefrontsize64")
	if err != nil || target.Known() || target.Name() != "gfx1400" || !target.Is("gfx1400") {
		t.Errorf("got %+v, %v", target, err)
	}
	if !lookup(t, "gfx12-5-generic").Known() {
		t.Error("gfx12-5-generic is modelled")
	}
}

func TestTritonCaches(t *testing.T) {
	expected := filepath.Join(testenv.Corpus(t, "triton-caches"), "expected.csv")
	rows := testenv.ParseCSV(t, testenv.ReadFile(t, expected))
	for _, row := range rows {
		size := atoi(row["workgroup"])
		a := Attributes{HSA: true, Workgroup: Range{1, size}, Launch: Launch{Workgroup: size, LDS: atoi(row["dynamic_lds"])}}
		got := lookup(t, row["target"]).KernelOccupancy(a, atoi(row["vgprs"]), atoi(row["agprs"]), atoi(row["sgprs"]))
		if got != atoi(row["occupancy"]) {
			t.Errorf("%v: got %d", row, got)
		}
	}
	t.Logf("%d kernels", len(rows))
}
