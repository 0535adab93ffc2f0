// Package program is the form in which analyses and passes see a machine function.
//
// Debug instructions are not in it. Build hangs each on the instruction that it
// follows, in a field that no other package can read, and numbers the registers
// without looking at them; Store puts them back. So they cannot influence a pass.
package program

import (
	"strconv"

	"github.com/occubench/occubench/internal/mir"
)

// Func is a function being analysed or changed.
type Func struct {
	Blocks []*Block // the entry first
	Regs   []RegInfo
	// Unknown counts the instructions whose opcode is not in the table.
	Unknown int
	// WritesMode is set if the floating-point mode may change within the function.
	WritesMode bool
	// WholeWaves is set if a later pass will switch on inactive lanes for parts of the
	// function. It finds those parts by following registers, so it must not lose the
	// trail in memory.
	WholeWaves bool
	// WaitsByHand is set if inline assembly may leave results on their way, and the code has waits
	// that may be for them. Such a result is not in its register until then.
	WaitsByHand bool

	source     *mir.Function
	byNumber   map[int]*Block
	nextNumber int // 0 until a register is added
}

// Reg indexes Func.Regs.
type Reg int32

// RegInfo describes a virtual register.
type RegInfo struct {
	mir.Class
	source mir.Reg
}

// Block is a basic block.
type Block struct {
	Index        int // in Func.Blocks
	Number       int // in the text
	Nodes        []*Node
	Preds, Succs []*Block
	LiveIns      []string // physical registers

	debug []*mir.Instr // before the first node
}

// Store writes the blocks' nodes back to the function, each with its debug instructions.
func (f *Func) Store() {
	for i, block := range f.Blocks {
		instrs := append(f.source.Blocks[i].Instrs[:0], block.debug...)
		for _, node := range block.Nodes {
			instrs = append(append(instrs, node.Instr), node.debugInstrs()...)
		}
		f.source.Blocks[i].Instrs = instrs
	}
}

// Classless counts the registers whose file is unknown, such as generic ones. Pressure
// leaves them out.
func (f *Func) Classless() (count int) {
	for _, reg := range f.Regs {
		if reg.Bank == mir.NoBank {
			count++
		}
	}
	return count
}

// LaneIndex numbers the 32-bit lanes of all registers. It returns where each register's
// lanes start, and last their count.
func (f *Func) LaneIndex() []int32 {
	first := make([]int32, len(f.Regs)+1)
	for r, reg := range f.Regs {
		first[r+1] = first[r] + int32(max(1, (reg.Bits+31)/32))
	}
	return first
}

// Name returns a register as the text has it, such as "%12".
func (f *Func) Name(r Reg) string { return "%" + f.source.Regs[f.Regs[r].source].Name }

// ClassName returns the name of a register's class.
func (f *Func) ClassName(r Reg) string { return f.source.Regs[f.Regs[r].source].Class }

// NewReg adds a register of the same class as another. Its number may depend on those in
// debug instructions, and decides nothing.
func (f *Func) NewReg(like Reg) Reg {
	if f.nextNumber == 0 {
		for _, reg := range f.source.Regs {
			if number, err := strconv.Atoi(reg.Name); err == nil {
				f.nextNumber = max(f.nextNumber, number+1)
			}
		}
	}
	reg := f.source.Regs[f.Regs[like].source]
	reg.Name, f.nextNumber = strconv.Itoa(f.nextNumber), f.nextNumber+1
	f.Regs = append(f.Regs, RegInfo{f.Regs[like].Class, mir.Reg(len(f.source.Regs))})
	f.source.Regs = append(f.source.Regs, reg)
	return Reg(len(f.Regs) - 1)
}

// ForgetRegs takes back the registers that were added after there were so many.
func (f *Func) ForgetRegs(count int) {
	f.source.Regs = f.source.Regs[:len(f.source.Regs)-(len(f.Regs)-count)]
	f.Regs, f.nextNumber = f.Regs[:count], 0
}

// Rank orders registers as llc numbers them: by the header's list, and the rest as the
// code first mentions them.
func (f *Func) Rank(r Reg) int {
	if source := int(f.Regs[r].source); source < f.source.Declared {
		return source
	}
	return f.source.Declared + int(r)
}

// Preference is a hint for [Func.Prefer].
func (f *Func) Preference(r Reg, physical string) mir.Preference {
	return mir.Preference{Reg: f.Regs[r].source, Physical: physical}
}

// Prefer writes hints for the allocator to the header.
func (f *Func) Prefer(preferences []mir.Preference) { f.source.Prefer(preferences) }

// Operand returns an operand for a whole register.
func (f *Func) Operand(r Reg, flags mir.RegFlags) mir.Operand {
	op := mir.Operand{Kind: mir.Virtual, Reg: f.Regs[r].source, Flags: flags, Text: f.Name(r)}
	if op.Is(mir.Def) {
		op.Text += ":" + f.ClassName(r)
	}
	return op
}

// Rename makes a node refer to another register, and drops its claims that the old
// one dies there.
func (f *Func) Rename(node *Node, from, to Reg) {
	for i := range node.Refs {
		ref := &node.Refs[i]
		if ref.Reg != from {
			continue
		}
		old := *ref.Operand
		*ref.Operand, ref.Reg = f.Operand(to, old.Flags&^mir.Killed), to
		ref.Operand.Text = old.Renamed(f.Name(to), f.ClassName(to))
	}
}

// Header gives access to the function's header, but not to its instructions.
func (f *Func) Header() *mir.Header { return &f.source.Header }
