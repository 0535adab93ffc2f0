package assign

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/targets"
)

// reloadRoom lists the numbers of registers to leave for reloads and holes, in turn.
var reloadRoom = [...]int32{2, 4, 7}

// spillEffort multiplies the steps of the search, since each failure costs spills.
const spillEffort = 2

// SteerSpills places all but some victims of a function that the allocator will have to
// spill in. Those get no hint, so it comes to them last, finds no room, and spills them.
// Left to itself, it would also spill many short values that fall between its holes.
func SteerSpills(f *pass.Function) error {
	judge, waves := NewJudge(f), f.Limits.Budget.Waves.Min
	// Where there are AGPRs, the allocator overflows into them, and needs no advice.
	if f.Waves > 0 || f.VGPRSpills > 0 || !judge.IsExact(waves) || f.Tuning.NoHints || f.Limits.Target.AGPRs() != targets.NoAGPRs {
		return nil
	}
	registers := int32(judge.Usable(waves, f.TightPeak()))
	if registers <= slices.Max(reloadRoom[:])+int32(f.Tuning.Margin) {
		return nil
	}
	m := newModel(f, layout{vgprs: registers}, waves)
	v := newVictims(f, m)
	for _, room := range reloadRoom {
		v.choose(registers - room - int32(f.Tuning.Margin))
		for i := range m.intervals {
			if in := &m.intervals[i]; !in.copied {
				in.hint = nowhere
			}
		}
		// Hints for only a part of the registers do more harm than none.
		if m.settle(m.replay(), spillEffort) {
			m.withHints().Install()
			break
		}
	}
	return f.Context.Err()
}

// victims chooses what to spill.
type victims struct {
	*model
	pressure []int32   // by slot
	traffic  []float64 // by interval: its saves and reloads, were it spilled
}

// saveCost is how much more than a reload a save counts, since it is what llc reports.
const saveCost = 4

func newVictims(f *pass.Function, m *model) *victims {
	v := &victims{model: m, pressure: make([]int32, 2*m.points+1), traffic: make([]float64, len(m.intervals))}
	for _, in := range m.intervals {
		for lane := range in.width {
			for _, s := range m.ranges.Lane(in.reg, lane) {
				v.pressure[s.Start]++
				v.pressure[s.End]--
			}
		}
	}
	for slot := range v.pressure[1:] {
		v.pressure[slot+1] += v.pressure[slot]
	}

	// The allocator splits a range around the blocks that have no room for it, so only
	// what those do with it counts, and one save.
	saves, reloads := make([]float64, len(f.Regs)), make([]float64, len(f.Regs))
	for _, block := range f.Blocks {
		if slices.Max(v.pressure[2*m.ranges.Labels[block.Index]:2*m.ranges.Labels[block.Index+1]]) < m.file.registers {
			continue
		}
		frequency := float64(1 + f.Flow().Depth(block))
		for _, node := range block.Nodes {
			for _, ref := range node.Refs {
				if ref.Write {
					saves[ref.Reg] += frequency
				} else {
					reloads[ref.Reg] += frequency
				}
			}
		}
	}
	for i, in := range m.intervals {
		v.traffic[i] = float64(in.width) * (saveCost*max(1, saves[in.reg]) + reloads[in.reg])
	}
	return v
}

// choose adds victims until pressure is within a ceiling. It goes by the traffic for each
// slot of excess that a victim relieves, and counts again as the excess shrinks.
func (v *victims) choose(ceiling int32) {
	type offer struct {
		interval int32
		price    float64
	}
	hotBefore := make([]int32, len(v.pressure)+1)
	var offers []offer
	for {
		for slot, p := range v.pressure {
			hotBefore[slot+1] = hotBefore[slot] + min(1, max(0, p-ceiling))
		}
		offers = offers[:0]
		for i := range v.intervals {
			var relief int32
			for lane := int32(0); !v.intervals[i].spilled && lane < v.intervals[i].width; lane++ {
				for _, s := range v.ranges.Lane(v.intervals[i].reg, lane) {
					relief += hotBefore[s.End] - hotBefore[s.Start]
				}
			}
			if relief > 0 {
				offers = append(offers, offer{int32(i), v.traffic[i] / float64(relief)})
			}
		}
		if len(offers) == 0 {
			return
		}
		slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(a.price, b.price) })
		// Each round takes offers up to twice the best price, so there are few rounds.
		for _, o := range offers {
			in := &v.intervals[o.interval]
			if o.price > 2*offers[0].price {
				break
			}
			if relief := v.visit(in, ceiling, 0); relief > 0 && v.traffic[o.interval]/float64(relief) <= 2*offers[0].price {
				v.visit(in, ceiling, -1)
				in.spilled = true
			}
		}
	}
}

// visit adds to the pressure where an interval is live, and counts the slots there that
// were above the ceiling.
func (v *victims) visit(in *interval, ceiling, add int32) (hot int32) {
	for lane := range in.width {
		for _, s := range v.ranges.Lane(in.reg, lane) {
			hot += addTo(v.pressure, s, add, ceiling)
		}
	}
	return hot
}

func addTo(pressure []int32, s live.Span, add, ceiling int32) (hot int32) {
	for slot, p := range pressure[s.Start:s.End] {
		pressure[int(s.Start)+slot] += add
		if p > ceiling {
			hot++
		}
	}
	return hot
}
