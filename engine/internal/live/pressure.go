package live

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// File is a register file.
type File int

const (
	SGPRs File = iota
	VGPRs      // and registers that may be either a VGPR or an AGPR
	AGPRs
	Files // how many there are, and the file of a generic register
)

func (f File) String() string { return [...]string{"sgprs", "vgprs", "agprs"}[f] }

// FileOf returns the file that a register counts towards.
func FileOf(r program.RegInfo) File { return fileOfBank[r.Bank] }

var fileOfBank = [...]File{mir.NoBank: Files, mir.SGPR: SGPRs, mir.VGPR: VGPRs, mir.AGPR: AGPRs, mir.AnyVector: VGPRs}

// Pressure is a number of 32-bit registers in each file.
type Pressure [Files]int32

// Max returns the higher figure for each file.
func (p Pressure) Max(q Pressure) Pressure {
	return Pressure{max(p[0], q[0]), max(p[1], q[1]), max(p[2], q[2])}
}

// Over is by how many registers, in all files together, a pressure exceeds a ceiling.
func (p Pressure) Over(ceiling Pressure) int32 {
	return max(0, p[0]-ceiling[0]) + max(0, p[1]-ceiling[1]) + max(0, p[2]-ceiling[2])
}

func (p Pressure) String() string {
	return fmt.Sprintf("%d sgprs, %d vgprs, %d agprs", p[SGPRs], p[VGPRs], p[AGPRs])
}

// Covered returns one bit, the lower of its two, for each 32-bit lane that is in use.
func Covered(lanes mir.Lanes) mir.Lanes { return (lanes | lanes>>1) & 0x5555555555555555 }

// Width is the number of 32-bit registers that the lanes take.
func Width(lanes mir.Lanes) int32 { return int32(bits.OnesCount64(uint64(Covered(lanes)))) }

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

// Peaks returns the highest pressure in each file, as [NewTracker] and [NewTightTracker] count.
func (info *Info) Peaks() (loose, tight Pressure) {
	t := NewTracker(info.Func)
	for _, block := range info.Func.Blocks {
		info.Enter(t, block)
		for _, node := range slices.Backward(block.Nodes) {
			a, b := t.stepBack(node)
			loose, tight = loose.Max(a), tight.Max(b)
		}
	}
	return loose, tight
}

// Walk yields every node's place with the pressure at it, each block from its end.
// The tracker is then just before that node.
func (info *Info) Walk(t *Tracker) func(func(program.Place, Pressure) bool) {
	return info.walk(t, func(t *Tracker, block *program.Block) { t.Reset(info.Out[block.Index]) })
}

// Pressures is [Info.Walk] for callers that do not ask the tracker what is live.
func (info *Info) Pressures(t *Tracker) func(func(program.Place, Pressure) bool) {
	return info.walk(t, info.Enter)
}

func (info *Info) walk(t *Tracker, enter func(*Tracker, *program.Block)) func(func(program.Place, Pressure) bool) {
	return func(yield func(program.Place, Pressure) bool) {
		for _, block := range info.Func.Blocks {
			enter(t, block)
			for i := len(block.Nodes) - 1; i >= 0; i-- {
				if !yield(program.Place{Block: block, Index: i}, t.StepBack(block.Nodes[i])) {
					return
				}
			}
		}
	}
}

// Forward returns a function that moves the tracker to just before a node of the block.
// The indexes that it is given must not fall.
func (info *Info) Forward(t *Tracker, block *program.Block) (stepTo func(index int)) {
	type change struct {
		index int
		after Value
	}
	var changes []change // the last node's first
	t.Reset(info.Out[block.Index])
	for i, node := range slices.Backward(block.Nodes) {
		for _, ref := range node.Refs {
			changes = append(changes, change{i, Value{t.lanes[ref.Reg], ref.Reg}})
		}
		t.StepBack(node)
	}
	return func(index int) {
		for ; len(changes) > 0 && changes[len(changes)-1].index < index; changes = changes[:len(changes)-1] {
			after := changes[len(changes)-1].after
			t.set(after.Reg, after.Lanes)
		}
	}
}

// Peak returns the highest pressure in each file, and where each is first reached.
func (info *Info) Peak() (peak Pressure, where [Files]program.Place) {
	for place, at := range info.Pressures(NewTracker(info.Func)) {
		for file, n := range at {
			if n > peak[file] || n > 0 && n == peak[file] && place.Block == where[file].Block {
				peak[file], where[file] = n, place
			}
		}
	}
	return peak, where
}

// At lists what counts towards the pressure at a node.
func (info *Info) At(place program.Place) Set {
	t := NewTracker(info.Func)
	t.Reset(info.Out[place.Block.Index])
	for i := len(place.Block.Nodes) - 1; i >= place.Index; i-- {
		t.StepBack(place.Block.Nodes[i])
	}
	for _, ref := range place.Node().Refs {
		if ref.Write {
			t.set(ref.Reg, t.lanes[ref.Reg]|ref.Lanes)
		}
	}
	return t.Live()
}
