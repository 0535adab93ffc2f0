package spill

import (
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

func opcodes(class mir.Class) (save, restore string) {
	bank := [...]string{mir.SGPR: "S", mir.VGPR: "V", mir.AGPR: "A", mir.AnyVector: "AV"}[class.Bank]
	stem := fmt.Sprint("SI_SPILL_", bank, class.Bits)
	return stem + "_SAVE", stem + "_RESTORE"
}

// rewrite gives each plan a stack slot and each segment a register, and inserts the
// saves and reloads.
func rewrite(f *pass.Function, plans []*plan) error {
	firstSlot, err := f.Header().NextStackID()
	if err != nil {
		return err
	}
	info, err := f.Header().Info()
	if err != nil {
		return err
	}
	w := writer{Function: f, stackPointer: info.StackPointer}
	if w.stackPointer == "" || w.stackPointer == "$sp_reg" {
		w.stackPointer = "$sgpr32"
	}

	var slots []mir.SpillSlot
	before, after := map[*program.Node][]*program.Node{}, map[*program.Node][]*program.Node{}
	for i, p := range plans {
		class := f.Regs[p.reg].Class
		slots = append(slots, mir.SpillSlot{Bytes: class.Bits / 8, Scalar: class.Bank == mir.SGPR})
		// One segment keeps the name, which the header and debug instructions may use.
		keeper := slices.IndexFunc(p.segments, func(s segment) bool { return !s.reload })
		for j, seg := range p.segments {
			reg, nodes := p.reg, seg.block.Nodes
			if j != keeper {
				reg = f.NewReg(p.reg)
			}
			for _, node := range nodes[seg.first : seg.last+1] {
				f.Rename(node, p.reg, reg)
			}
			if seg.reload {
				before[nodes[seg.first]] = append(before[nodes[seg.first]], w.access(reg, firstSlot+i, false))
			}
			if seg.lastWrite >= 0 {
				after[nodes[seg.lastWrite]] = append(after[nodes[seg.lastWrite]], w.access(reg, firstSlot+i, true))
			}
		}
	}
	for _, block := range f.Blocks {
		nodes := make([]*program.Node, 0, len(block.Nodes))
		for _, node := range block.Nodes {
			nodes = append(append(append(nodes, before[node]...), node), after[node]...)
		}
		block.Nodes = nodes
	}
	f.Moved()
	return f.Header().AddSpillSlots(slots)
}

type writer struct {
	*pass.Function
	stackPointer string
}

// access makes the instruction that saves a register to a slot, or reloads it.
func (w writer) access(reg program.Reg, slot int, saving bool) *program.Node {
	class := w.Regs[reg].Class
	save, restore := opcodes(class)
	object := fmt.Sprintf("%%stack.%d", slot)
	in := &mir.Instr{
		Opcode: restore, Results: 1, Operands: []mir.Operand{w.Operand(reg, mir.Def)},
		Memory: fmt.Sprintf("(load (s%d) from %s, align 4, addrspace 5)", class.Bits, object),
	}
	if saving {
		in = &mir.Instr{
			Opcode: save, Operands: []mir.Operand{w.Operand(reg, 0)},
			Memory: fmt.Sprintf("(store (s%d) into %s, align 4, addrspace 5)", class.Bits, object),
		}
	}
	exec := mir.Operand{Kind: mir.Physical, Flags: mir.Implicit, Text: "$exec"}
	stackPointer := mir.Operand{Kind: mir.Physical, Text: w.stackPointer}
	count := &w.VGPRSpills
	if class.Bank == mir.SGPR {
		stackPointer.Flags, count = mir.Implicit, &w.SGPRSpills
		in.Operands = append(in.Operands, mir.Operand{Text: object}, exec, stackPointer)
	} else {
		in.Operands = append(in.Operands, mir.Operand{Text: object}, stackPointer, mir.Operand{Kind: mir.Immediate, Text: "0"}, exec)
	}
	if saving {
		*count += class.Bits / 32
	}
	return w.NewNode(in, reg)
}
