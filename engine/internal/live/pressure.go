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
