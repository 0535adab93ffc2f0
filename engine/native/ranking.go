package native

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// candidate is one schedule of one function.
type candidate struct {
	body    string
	setting string // our tuning, or llc's flags
	llvm    bool
	peak    live.Pressure   // the fewest registers that an allocator can make do with
	passes  engine.Function // as at depth sched
	result  engine.Function // as at the depth of the search
}

// functionSearch is the search for one function's best schedule.
type functionSearch struct {
	name   string
	source *mir.Function
	limits live.Limits
	entry  bool
	most   int                // the occupancy that all but registers allow
	bound  func() (int, bool) // the VGPRs that every order needs, if that is known
	floor  engine.Function    // what no choice may fall below
	best   candidate
	tried  map[[32]byte]bool // digests of bodies
}

// spillMetrics are in the order in which they matter.
var spillMetrics = []engine.Metric{engine.VGPRSpills, engine.ScratchBytes, engine.SGPRSpills}

// figure takes what is unknown for 0. For one function, it is unknown on every side.
func figure(f engine.Function, m engine.Metric) int {
	value, _ := f.Values.Get(m)
	return int(value)
}

func (c *functionSearch) wavesFor(vgprs, agprs, sgprs int) int {
	oneWave := targets.Range{Min: 1, Max: 1} // so that only registers count
	waves := c.limits.Target.Occupancy(targets.Usage{VGPRs: vgprs, AGPRs: agprs, SGPRs: sgprs, Workgroup: oneWave})
	return min(c.most, c.limits.Target.UsableWaves(c.limits.Attributes, waves))
}

// waves is a kernel's occupancy, or that which an ordinary function leaves to its callers.
func (c *functionSearch) waves(f engine.Function) int {
	return cmp.Or(figure(f, engine.Occupancy), c.wavesFor(figure(f, engine.VGPRs), figure(f, engine.AGPRs), figure(f, engine.SGPRs)))
}

// holds reports whether a result is as good as the floor in every way that is judged.
func (c *functionSearch) holds(f engine.Function) bool {
	if f.Status != engine.OK || c.floor.Status != engine.OK {
		return f.Status == engine.OK
	}
	return c.waves(f) >= c.waves(c.floor) && !slices.ContainsFunc(spillMetrics, func(m engine.Metric) bool { return figure(f, m) > figure(c.floor, m) })
}

// cycleTolerance is the share, in percent, by which LLVM's schedule must be quicker to displace
// one of ours. The estimate is no finer than that, and only ours are verified.
const cycleTolerance = 5

func (c *functionSearch) improves(next candidate) bool {
	a, b := next.result, c.best.result
	switch {
	case a.Status != engine.OK || b.Status != engine.OK:
		return a.Status == engine.OK
	case c.holds(a) != c.holds(b):
		return c.holds(a)
	case c.waves(a) > c.waves(b):
		return c.isWorthItsWaves(a, b)
	case c.waves(a) < c.waves(b):
		return !c.isWorthItsWaves(b, a)
	}
	for _, m := range spillMetrics {
		if figure(a, m) != figure(b, m) {
			return figure(a, m) < figure(b, m)
		}
	}
	share := 100
	if next.llvm && !c.best.llvm {
		share += cycleTolerance
	}
	return figure(a, engine.EstCycles)*share < figure(b, engine.EstCycles)*100
}

// isWorthItsWaves reports whether a result is worth its waves, against one with fewer. It is if they
// pay for their cycles, or come with fewer spills. Those of an ordinary function are its callers'.
func (c *functionSearch) isWorthItsWaves(more, fewer engine.Function) bool {
	return !c.entry || !c.holds(fewer) || more.Values.PaysOver(fewer.Values) ||
		slices.ContainsFunc(spillMetrics, func(m engine.Metric) bool { return figure(more, m) < figure(fewer, m) })
}

// spills reports whether the best result so far spills. llc does not say so of most ordinary
// functions, but one that has scratch and is at its budget probably does.
func (c *functionSearch) spills() bool {
	f := c.best.result
	if _, known := f.Values.Get(engine.VGPRSpills); !known {
		return figure(f, engine.ScratchBytes) > 0 && figure(f, engine.VGPRs) >= c.limits.Budget.VGPRs
	}
	return figure(f, engine.VGPRSpills)+figure(f, engine.SGPRSpills) > 0
}

// gainsAt reports whether a schedule that needs at least these registers can beat the best so far.
func (c *functionSearch) gainsAt(peak live.Pressure) bool {
	if c.best.result.Status != engine.OK {
		return c.floor.Status == engine.OK
	}
	sgprs := min(int(peak[live.SGPRs]), c.limits.Budget.SGPRs) // the rest spill
	return !c.holds(c.best.result) || c.spills() || c.wavesFor(int(peak[live.VGPRs]), int(peak[live.AGPRs]), sgprs) > c.waves(c.best.result)
}

func (c *functionSearch) canGain() bool { return c.gainsAt(live.Pressure{}) }

// canGainByOrder is canGain for a scheduler that does little else than reorder.
func (c *functionSearch) canGainByOrder() bool {
	if !c.canGain() {
		return false
	}
	vgprs, _ := c.bound()
	return c.gainsAt(live.Pressure{live.VGPRs: int32(vgprs)})
}

// losesToFloor reports whether the floor itself would be the better choice.
func (c *functionSearch) losesToFloor() bool {
	return c.improves(candidate{llvm: true, result: c.floor})
}

func (c *functionSearch) isBelowFloor() bool {
	return c.floor.Status == engine.OK && !c.holds(c.best.result)
}

// beatsFloor reports whether the best candidate has a wave more, or fewer spills.
func (c *functionSearch) beatsFloor() bool {
	f := c.best.result
	return c.holds(f) && (figure(f, engine.Occupancy) > figure(c.floor, engine.Occupancy) ||
		slices.ContainsFunc(spillMetrics, func(m engine.Metric) bool { return figure(f, m) < figure(c.floor, m) }))
}
