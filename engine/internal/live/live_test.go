package live

import (
	"slices"
	"testing"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/mirgen"
)

// The ranges, the tracker and its short way are three ways to one answer.
func TestRangesAgreeWithTheTracker(t *testing.T) {
	for seed := range uint64(40) {
		file, err := mir.Parse("", mirgen.Generate(seed, mirgen.Some(seed)))
		if err != nil {
			t.Fatal(err)
		}
		f := program.Build(file.Functions[0])
		info, tracker := Analyse(f), NewTracker(f)
		ranges := info.Ranges(nil)
		var pressures []Pressure
		for place, at := range info.Walk(tracker) {
			pressures = append(pressures, at)
			for r := range program.Reg(len(f.Regs)) {
				if in := info.In(place.Block, r); place.Index == 0 && tracker.Lanes(r) != in {
					t.Fatalf("seed %d: %s enters bb.%d with %x, and with %x by the tracker", seed, f.Name(r), place.Block.Number, in, tracker.Lanes(r))
				}
				for lane := range ranges.Lanes(r) {
					want := tracker.Lanes(r)>>(2*lane)&3 != 0
					if Contains(ranges.Lane(r, lane), 2*ranges.Point(place)) != want && !place.Node().Does(program.ClobbersEarly) {
						t.Fatalf("seed %d: lane %d of %s should be live (%v) before %s", seed, lane, f.Name(r), want, place.Node())
					}
				}
			}
		}
		for block, profile := range info.Profiles(NewTracker(f)) {
			if slices.Reverse(profile); !slices.Equal(profile, pressures[:len(profile)]) {
				t.Fatalf("seed %d: bb.%d has %v, and %v by the short way", seed, block.Number, pressures[:len(profile)], profile)
			}
			pressures = pressures[len(profile):]
		}
	}
}

func TestSpanArithmetic(t *testing.T) {
	// Each of the first 6 numbers is in a set if its bit is.
	spans := func(set int) (list []Span) {
		for i := range int32(6) {
			if set>>i&1 != 0 {
				list = Union(list, []Span{{i, i + 1}})
			}
		}
		return list
	}
	for a := range 64 {
		for b := range 64 {
			x, y := spans(a), spans(b)
			if !slices.Equal(Union(x, y), spans(a|b)) || !slices.Equal(Without(x, y), spans(a&^b)) || Overlap(x, y) != (a&b != 0) || Contains(x, int32(b%8)) != (a>>(b%8)&1 != 0) {
				t.Fatalf("%v and %v", x, y)
			}
		}
	}
}
