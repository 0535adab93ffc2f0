package program

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

type builder struct {
	*Func
	regs []Reg // by mir.Reg, plus one so that 0 is unseen
	refs []Ref // a slab
	seen handWritten
}

// Build makes the passes' view of a function.
func Build(source *mir.Function) *Func {
	b := builder{Func: &Func{source: source, byNumber: make(map[int]*Block, len(source.Blocks))}, regs: make([]Reg, len(source.Regs))}
	instrs := 0
	for i, from := range source.Blocks {
		instrs += len(from.Instrs)
		block := &Block{Index: i, Number: from.Number, LiveIns: from.LiveIns}
		b.Blocks, b.byNumber[from.Number] = append(b.Blocks, block), block
	}
	b.Regs = make([]RegInfo, 0, min(instrs, len(source.Regs))+instrs/16)
	nodes, pointers := make([]Node, instrs), make([]*Node, instrs)
	for i, from := range source.Blocks {
		block := b.Blocks[i]
		block.Nodes, pointers = pointers[:0:len(from.Instrs)], pointers[len(from.Instrs):]
		for _, in := range from.Instrs {
			if in.IsDebug() {
				block.addDebug(in)
				continue
			}
			b.fill(&nodes[0], in)
			block.Nodes, nodes = append(block.Nodes, &nodes[0]), nodes[1:]
		}
		block.pinAheadOfBarriers()
		block.keepLaterReadersOfBranchMask()
		b.link(block, from)
	}
	b.respectWaits()
	return b.Func
}

func (b *Block) addDebug(in *mir.Instr) {
	list := &b.debug
	if len(b.Nodes) > 0 {
		last := b.Nodes[len(b.Nodes)-1]
		if last.debug == nil {
			last.debug = &debugList{}
		}
		list = &last.debug.instrs
	}
	*list = append(*list, in)
}

// NewNode makes a node of an instruction whose only virtual register is r.
func (f *Func) NewNode(in *mir.Instr, r Reg) *Node {
	in.Facts = mir.OpcodeFacts(in.Opcode)
	node := &Node{Instr: in, Effects: effectsOf(in)}
	for i := range in.Operands {
		if op := &in.Operands[i]; op.Kind == mir.Virtual {
			node.Refs = append(node.Refs, Ref{})
			f.describe(&node.Refs[len(node.Refs)-1], op, r)
		}
	}
	return node
}

func (b *builder) fill(node *Node, head *mir.Instr) {
	node.Instr = head
	count, reads := 0, 0
	for in := range node.Parts {
		effects := effectsOf(in)
		node.Effects |= effects
		b.seen.note(in)
		if !in.Has(mir.Known) {
			b.Unknown++
		}
		if effects != 0 || !in.Has(mir.VALU) { // plain arithmetic does neither
			b.WritesMode = b.WritesMode || writesMode(in)
			b.WholeWaves = b.WholeWaves || isWholeWave(in.Opcode)
		}
		b.WholeWaves = b.WholeWaves || strings.HasPrefix(in.Opcode, "V_SET_INACTIVE")
		for i := range in.Operands {
			if op := &in.Operands[i]; op.Kind == mir.Virtual {
				count++
				if !op.Is(mir.Def) {
					reads++
				}
			}
		}
	}
	if count > len(b.refs) {
		b.refs = make([]Ref, max(count, min(len(b.Regs)+16, 4096)))
	}
	node.Refs, b.refs = b.refs[:count:count], b.refs[count:]
	read, write := 0, reads
	for in := range node.Parts {
		for i := range in.Operands {
			switch op := &in.Operands[i]; {
			case op.Kind != mir.Virtual:
			case op.Is(mir.Def):
				b.describe(&node.Refs[write], op, b.reg(op.Reg))
				write++
			default:
				b.describe(&node.Refs[read], op, b.reg(op.Reg))
				read++
			}
		}
	}
}

func (b *builder) reg(source mir.Reg) Reg {
	if b.regs[source] == 0 {
		b.Regs = append(b.Regs, RegInfo{b.source.Regs[source].Facts, source})
		b.regs[source] = Reg(len(b.Regs))
	}
	return b.regs[source] - 1
}

// describe fills in a ref that is zero.
func (f *Func) describe(ref *Ref, op *mir.Operand, r Reg) {
	all := f.Regs[r].Lanes()
	lanes := all
	if part, _ := op.Lanes(); part&all != 0 {
		lanes &= part
	}
	ref.Write = op.Is(mir.Def)
	if ref.Write {
		ref.Resets = lanes == all || op.Is(mir.Undef)
	} else if op.Is(mir.Undef | mir.Internal) {
		lanes = 0
	}
	ref.Operand, ref.Reg, ref.Bank, ref.Lanes, ref.Live = op, r, f.Regs[r].Bank, lanes, lanes
}

// link adds a block's edges, inferring them as llc does where the text has none.
func (b *builder) link(block *Block, from *mir.Block) {
	add := func(to *Block) {
		if to != nil && !slices.Contains(block.Succs, to) {
			block.Succs, to.Preds = append(block.Succs, to), append(to.Preds, block)
		}
	}
	for _, number := range from.Successors {
		add(b.byNumber[number])
	}
	if from.ListsSuccessors {
		return
	}
	fallsThrough := true
	for _, node := range block.Nodes {
		for i := range node.Operands {
			if op := &node.Operands[i]; op.Kind == mir.BlockRef && !node.IsPHI() {
				add(b.byNumber[op.Block()])
			}
		}
		fallsThrough = !node.Has(mir.Barrier)
	}
	if fallsThrough && block.Index+1 < len(b.Blocks) {
		add(b.Blocks[block.Index+1])
	}
}
