package live

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// Tracker follows liveness and pressure from the end of a block or region to its start.
type Tracker struct {
	now     [Files + 1]int32 // the pressure of what is live at the current point
	regs    []program.RegInfo
	lanes   []mir.Lanes
	touched []program.Reg
	edge    int32 // the end of the block that it has entered, or 0
	tight   bool
}

// NewTracker returns a tracker with nothing live.
func NewTracker(f *program.Func) *Tracker {
	return &Tracker{regs: f.Regs, lanes: make([]mir.Lanes, len(f.Regs))}
}

// NewTightTracker returns a tracker that lets a node's results take the registers of the
// inputs that die there, as the allocator does.
func NewTightTracker(f *program.Func) *Tracker {
	t := NewTracker(f)
	t.tight = true
	return t
}

// Reset makes exactly these values live.
func (t *Tracker) Reset(values []Value) {
	for _, r := range t.touched {
		t.lanes[r] = 0
	}
	t.touched, t.now, t.edge = t.touched[:0], [Files + 1]int32{}, 0
	for _, v := range values {
		t.set(v.Reg, v.Lanes)
	}
}

// Pressure is that of what is live at the current point.
func (t *Tracker) Pressure() Pressure { return Pressure{t.now[0], t.now[1], t.now[2]} }

// Pick returns the one of two peaks that is counted as the tracker counts.
func (t *Tracker) Pick(peaks Peaks) Pressure {
	if t.tight {
		return peaks.Tight
	}
	return peaks.Loose
}

// Lanes returns a register's live lanes at the current point.
func (t *Tracker) Lanes(r program.Reg) mir.Lanes { return t.lanes[r] }

// Live lists what is live at the current point.
func (t *Tracker) Live() (set Set) {
	t.dropDead()
	slices.Sort(t.touched)
	t.touched = slices.Compact(t.touched)
	for _, r := range t.touched {
		set = append(set, Value{t.lanes[r], r})
	}
	return set
}

func (t *Tracker) set(r program.Reg, lanes mir.Lanes) {
	old := t.lanes[r]
	if old == lanes {
		return
	}
	if old == 0 {
		t.touch(r)
	}
	t.now[FileOf(t.regs[r])] += Width(lanes) - Width(old)
	t.lanes[r] = lanes
}

// StepBack moves from after a node to before it, and returns the pressure at the node.
func (t *Tracker) StepBack(node *program.Node) Pressure { return t.Pick(t.stepBack(node)) }

func (t *Tracker) stepBack(node *program.Node) Peaks {
	refs, after := node.Refs, t.Pressure()
	reads := len(refs)
	for reads > 0 && refs[reads-1].Write {
		reads--
	}
	t.addResults(&after, refs[reads:])
	for i := reads; i < len(refs); i++ {
		t.set(refs[i].Reg, t.lanes[refs[i].Reg]&^refs[i].Lanes)
	}
	for i := range refs[:reads] {
		t.set(refs[i].Reg, t.lanes[refs[i].Reg]|refs[i].Live)
	}
	loose := t.Pressure()
	t.addResults(&loose, refs[reads:])
	if node.Does(program.ClobbersEarly) {
		return Peaks{loose, loose}
	}
	return Peaks{loose, after.Max(t.Pressure())}
}

// Back moves from after some nodes to before them, and returns their peaks. Unless the
// profile is nil, it gets the pressure at each.
//
// This is the engine's hottest loop. It has a short way for nodes with one result, and copies
// no arrays there, since reading one right after its elements were written stalls.
func (t *Tracker) Back(nodes []*program.Node, profile []Pressure) (peaks Peaks) {
	now, lanes := &t.now, t.lanes
	for at := len(nodes) - 1; at >= 0; at-- {
		refs := nodes[at].Refs
		last := len(refs) - 1
		if last < 0 || !refs[last].Write || last > 0 && refs[last-1].Write || nodes[at].Does(program.ClobbersEarly) {
			here := t.stepBack(nodes[at])
			peaks = peaks.Max(here)
			if profile != nil {
				profile[at] = t.Pick(here)
			}
			continue
		}
		result := &refs[last]
		file, old := fileOfBank[result.Bank], lanes[result.Reg]
		written := Width(old | result.Lanes)
		now[file] += written - Width(old)
		s, v, a := now[SGPRs], now[VGPRs], now[AGPRs]
		now[file] += Width(old&^result.Lanes) - written
		lanes[result.Reg] = old &^ result.Lanes
		for i := range refs[:last] {
			ref := &refs[i]
			if old := lanes[ref.Reg]; ref.Live&^old != 0 {
				if old == 0 {
					t.touch(ref.Reg)
				}
				now[fileOfBank[ref.Bank]] += Width(old|ref.Live) - Width(old)
				lanes[ref.Reg] = old | ref.Live
			}
		}
		s, v, a = max(s, now[SGPRs]), max(v, now[VGPRs]), max(a, now[AGPRs])
		peaks.Tight.raise(s, v, a)
		beside := Width(lanes[result.Reg]|result.Lanes) - Width(lanes[result.Reg])
		now[file] += beside
		peaks.Loose.raise(now[SGPRs], now[VGPRs], now[AGPRs])
		if !t.tight {
			s, v, a = now[SGPRs], now[VGPRs], now[AGPRs]
		}
		now[file] -= beside
		if profile != nil {
			p := &profile[at]
			p[SGPRs], p[VGPRs], p[AGPRs] = s, v, a
		}
	}
	return peaks
}

// touch notes a register that has become live. Those that have died are dropped when the
// list is full, so that it stays about as long as what is live.
func (t *Tracker) touch(r program.Reg) {
	if len(t.touched) == cap(t.touched) {
		t.dropDead()
	}
	t.touched = append(t.touched, r)
}

func (t *Tracker) dropDead() {
	kept := t.touched[:0]
	for _, r := range t.touched {
		if t.lanes[r] != 0 {
			kept = append(kept, r)
		}
	}
	t.touched = slices.Grow(kept, len(kept)+512)
}

// addResults adds the lanes of some writes that are not live at the current point.
func (t *Tracker) addResults(p *Pressure, writes []program.Ref) {
	for i := range writes {
		ref := &writes[i]
		held := t.lanes[ref.Reg]
		if held&ref.Lanes == ref.Lanes {
			continue
		}
		for _, earlier := range writes[:i] {
			if earlier.Reg == ref.Reg {
				held |= earlier.Lanes
			}
		}
		if file := FileOf(t.regs[ref.Reg]); file != Files {
			p[file] += Width(held|ref.Lanes) - Width(held)
		}
	}
}
