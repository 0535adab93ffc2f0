package live

import (
	"fmt"
	"iter"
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

func (p *Pressure) raise(s, v, a int32) {
	p[SGPRs], p[VGPRs], p[AGPRs] = max(p[SGPRs], s), max(p[VGPRs], v), max(p[AGPRs], a)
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

// Peaks is the highest pressure in each file, as [NewTracker] and [NewTightTracker] count.
type Peaks struct{ Loose, Tight Pressure }

// Max returns the higher figures.
func (p Peaks) Max(q Peaks) Peaks { return Peaks{p.Loose.Max(q.Loose), p.Tight.Max(q.Tight)} }

// Peaks returns those of the function.
func (info *Info) Peaks() (peaks Peaks) {
	t := NewTracker(info.Func)
	for _, block := range info.Func.Blocks {
		info.Enter(t, block)
		peaks = peaks.Max(t.Back(block.Nodes, nil))
	}
	return peaks
}

// Walk yields every node's place with the pressure at it, each block from its end.
// The tracker, which must be new, is then just before that node.
func (info *Info) Walk(t *Tracker) iter.Seq2[program.Place, Pressure] {
	return func(yield func(program.Place, Pressure) bool) {
		for _, block := range info.Func.Blocks {
			info.Enter(t, block)
			for i, node := range slices.Backward(block.Nodes) {
				if !yield(program.Place{Block: block, Index: i}, t.StepBack(node)) {
					return
				}
			}
		}
	}
}

// Profiles yields each block with the pressure at its nodes, in a list that the next reuses.
func (info *Info) Profiles(t *Tracker) iter.Seq2[*program.Block, []Pressure] {
	return func(yield func(*program.Block, []Pressure) bool) {
		var profile []Pressure
		for _, block := range info.Func.Blocks {
			profile = slices.Grow(profile[:0], len(block.Nodes))[:len(block.Nodes)]
			info.Enter(t, block)
			t.Back(block.Nodes, profile)
			if !yield(block, profile) {
				return
			}
		}
	}
}

// Forward enters a block, and returns a function that moves the tracker to just before a
// node of it. The indexes that it is given must not fall.
func (info *Info) Forward(t *Tracker, block *program.Block) (stepTo func(index int)) {
	type change struct {
		index int
		after Value
	}
	changes := make([]change, 0, 4*len(block.Nodes)) // the last node's first
	info.Enter(t, block)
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
	for place, at := range info.Walk(NewTracker(info.Func)) {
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
	info.Enter(t, place.Block)
	t.Back(place.Block.Nodes[place.Index:], nil)
	for _, ref := range place.Node().Refs {
		if ref.Write {
			t.set(ref.Reg, t.lanes[ref.Reg]|ref.Lanes)
		}
	}
	return t.Live()
}
