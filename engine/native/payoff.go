package native

// This file decides whether a wave pays for itself.
//
// A wave more leaves each wave fewer registers, and so more stalls and more instructions that are
// computed again. It pays if the cycles of one wave rise by less than the number of waves does:
// from 4 waves to 5, by less than a quarter. Where a floor on the cycles shows that it does, no
// more is done. Otherwise the passes run again with a lower aim, and the two results are compared.
//
// Only waves that were bought by rematerialization are given back. Those that an order alone
// reaches, LLVM may reach too, and the engine is never to have fewer.

import (
	"context"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/internal/mir"
)

// pace is what a result's waves are weighed by.
type pace struct {
	waves int
	// lower is the next occupancy to try, or 0 if all its waves are certain to pay.
	lower int
	// cycles is for the whole function, and loopCycles for its matrix loops, if those were timed.
	cycles, loopCycles int64
}

func paceOf(f *pass.Function, waves int) pace {
	p := pace{waves: waves, loopCycles: f.LoopCycles}
	lower := f.Limits.Below(waves)
	inDoubt := f.OrderedWaves > 0
	if !inDoubt && f.Tuning.MostWaves == 0 {
		return p
	}
	var floor int64
	p.cycles, floor = cycles.Weighted(f.Func, f.Limits.Target, f.Flow().Frequency)
	floor = discounted(floor - f.AddedWork)
	if lower < f.OrderedWaves {
		lower = f.OrderedWaves // the allocator did not follow, so the instructions were added in vain
	} else if p.loopCycles > 0 {
		inDoubt = inDoubt && !engine.WavesPay(int64(lower), f.LoopFloor, int64(waves), p.loopCycles)
	} else {
		inDoubt = inDoubt && !engine.WavesPay(int64(lower), floor, int64(waves), p.cycles)
	}
	if inDoubt {
		p.lower = lower
	}
	return p
}

// discounted allows for the roughness of an estimate of a whole function, in favour of fewer waves.
func discounted(cycles int64) int64 { return cycles * (100 - cycleTolerance) / 100 }

// paysOver reports whether a result's waves pay, against one with no more of them.
func (p pace) paysOver(modest pace) bool {
	if p.loopCycles > 0 && modest.loopCycles > 0 {
		return engine.WavesPay(int64(modest.waves), modest.loopCycles, int64(p.waves), p.loopCycles)
	}
	return engine.WavesPay(int64(modest.waves), discounted(modest.cycles), int64(p.waves), p.cycles)
}

// bestPaced runs the passes on clones of a function, and returns the result whose waves pay.
func (d driver) bestPaced(ctx context.Context, file *mir.File, f *mir.Function, name string) (outcome, *mir.Function) {
	edited := f.Clone()
	best := d.isolate(ctx, file, edited, name)
	for best.problem == nil && best.pace.lower > 0 {
		if best.pace.lower == d.tuning.MostWaves {
			break
		}
		d.tuning.MostWaves = best.pace.lower
		other := f.Clone()
		modest := d.isolate(ctx, file, other, name)
		modest.cpu += best.cpu
		if modest.problem == nil && (modest.pace.waves != best.pace.lower || best.pace.paysOver(modest.pace)) {
			best.cpu = modest.cpu
			break
		}
		best, edited = modest, other
	}
	return best, edited
}
