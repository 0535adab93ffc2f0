package live

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// Tracker follows liveness and pressure from the end of a block or region to its start.
type Tracker struct {
	Pressure Pressure // of what is live at the current point
	regs     []program.RegInfo
	lanes    []mir.Lanes
	touched  []program.Reg
	tight    bool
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
	t.touched, t.Pressure = t.touched[:0], Pressure{}
	for _, v := range values {
		t.set(v.Reg, v.Lanes)
	}
}

// Lanes returns a register's live lanes at the current point.
func (t *Tracker) Lanes(r program.Reg) mir.Lanes { return t.lanes[r] }

// Live lists what is live at the current point.
func (t *Tracker) Live() (set Set) {
	t.touched = slices.DeleteFunc(t.touched, func(r program.Reg) bool { return t.lanes[r] == 0 })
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
	if file := FileOf(t.regs[r]); file != Files {
		t.Pressure[file] += Width(lanes) - Width(old)
	}
	t.lanes[r] = lanes
}

// StepBack moves from after a node to before it, and returns the pressure at the node.
func (t *Tracker) StepBack(node *program.Node) Pressure {
	loose, tight := t.stepBack(node)
	if t.tight {
		return tight
	}
	return loose
}

func (t *Tracker) stepBack(node *program.Node) (loose, tight Pressure) {
	refs, after := node.Refs, t.Pressure
	reads := len(refs)
	if reads > 0 && refs[reads-1].Write && (reads == 1 || !refs[reads-2].Write) {
		return t.stepBackOneResult(node)
	}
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
	loose = t.Pressure
	t.addResults(&loose, refs[reads:])
	if node.Does(program.ClobbersEarly) {
		return loose, loose
	}
	return loose, after.Max(t.Pressure)
}

// stepBackOneResult is stepBack for nearly all nodes, in half the time.
func (t *Tracker) stepBackOneResult(node *program.Node) (loose, tight Pressure) {
	var now [Files + 1]int32
	copy(now[:], t.Pressure[:])
	last := len(node.Refs) - 1
	result := &node.Refs[last]
	file, old := fileOfBank[result.Bank], t.lanes[result.Reg]
	after := now
	after[file] += Width(old|result.Lanes) - Width(old)
	now[file] += Width(old&^result.Lanes) - Width(old)
	t.lanes[result.Reg] = old &^ result.Lanes
	for i := range node.Refs[:last] {
		ref := &node.Refs[i]
		if old := t.lanes[ref.Reg]; ref.Live&^old != 0 {
			if old == 0 {
				t.touch(ref.Reg)
			}
			now[fileOfBank[ref.Bank]] += Width(old|ref.Live) - Width(old)
			t.lanes[ref.Reg] = old | ref.Live
		}
	}
	t.Pressure = Pressure{now[0], now[1], now[2]}
	held := t.lanes[result.Reg]
	now[file] += Width(held|result.Lanes) - Width(held)
	if loose = (Pressure{now[0], now[1], now[2]}); node.Does(program.ClobbersEarly) {
		return loose, loose
	}
	return loose, t.Pressure.Max(Pressure{after[0], after[1], after[2]})
}

// touch notes a register that has become live. Those that have died are dropped when the
// list is full, so that it stays about as long as what is live.
func (t *Tracker) touch(r program.Reg) {
	if len(t.touched) == cap(t.touched) {
		t.touched = slices.DeleteFunc(t.touched, func(r program.Reg) bool { return t.lanes[r] == 0 })
		t.touched = slices.Grow(t.touched, len(t.touched)+512)
	}
	t.touched = append(t.touched, r)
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
