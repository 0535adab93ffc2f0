package verify

// Besides moving instructions, llc's sinking splits edges to make room for them, and
// coalesces plain copies. This file does the same to the original, so that only the moves
// are left to prove. The branches around a split edge are taken on trust.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

var metadataName = regexp.MustCompile(`<0x\w+>|!\d+`)

// withoutMetadata returns a clone in which all metadata has one name. Two runs of llc name a
// node that only the machine code has by its address, or by the order of its first use.
func withoutMetadata(f *mir.Function) *mir.Function {
	blank := func(text *string) {
		if strings.ContainsAny(*text, "!<") {
			*text = metadataName.ReplaceAllString(*text, "!0")
		}
	}
	f = f.Clone()
	for _, block := range f.Blocks {
		for _, bundle := range block.Instrs {
			for in := range members(bundle) {
				blank(&in.Memory)
				for i := range in.Operands {
					blank(&in.Operands[i].Text)
				}
			}
		}
	}
	return f
}

// coalesceCopies takes out of before the copies in SSA form that after has done away with.
// Their readers read the source instead.
func coalesceCopies(before, after *mir.Function) {
	remains := map[string]bool{}
	for op := range virtualOperands(after) {
		remains[after.Regs[op.Reg].Name] = true
	}
	writes := make([]int, len(before.Regs))
	for op := range virtualOperands(before) {
		if op.Is(mir.Def) {
			writes[op.Reg]++
		}
	}
	isWhole := func(op mir.Operand) bool { return op.Kind == mir.Virtual && op.SubReg() == "" && writes[op.Reg] == 1 }
	isGone := func(in *mir.Instr) bool {
		return in.Opcode == "COPY" && len(in.Operands) > 1 && isWhole(in.Operands[0]) && isWhole(in.Operands[1]) &&
			!remains[before.Regs[in.Operands[0].Reg].Name]
	}
	sources := map[mir.Reg]mir.Reg{}
	for _, block := range before.Blocks {
		block.Instrs = slices.DeleteFunc(block.Instrs, func(in *mir.Instr) bool {
			if isGone(in) {
				sources[in.Operands[0].Reg] = in.Operands[1].Reg
			}
			return isGone(in)
		})
	}
	for op := range virtualOperands(before) {
		source := op.Reg
		for range sources { // a bound, in case the copies form a cycle
			next, coalesced := sources[source]
			if !coalesced {
				break
			}
			source = next
		}
		if source != op.Reg {
			op.Text, op.Reg = op.Renamed("%"+before.Regs[source].Name, before.Regs[source].Class), source
		}
	}
}

func virtualOperands(f *mir.Function) func(yield func(*mir.Operand) bool) {
	return func(yield func(*mir.Operand) bool) {
		for _, block := range f.Blocks {
			for _, bundle := range block.Instrs {
				for in := range members(bundle) {
					for i := range in.Operands {
						if op := &in.Operands[i]; op.Kind == mir.Virtual && !in.IsDebug() && !yield(op) {
							return
						}
					}
				}
			}
		}
	}
}

// withSplitEdges gives before, which it may change, an empty block for each that after has
// on one of its edges. If the two differ in any other way, their blocks will not compare.
func withSplitEdges(before, after *mir.Function) *mir.Function {
	old := map[int]int{} // from a block's number to its place
	for i, block := range before.Blocks {
		old[block.Number] = i
	}
	leadsTo := map[int]int{} // for each new block
	for i, block := range after.Blocks {
		if _, known := old[block.Number]; known {
			continue
		}
		next := successors(after, i)
		if len(next) != 1 {
			return before
		}
		leadsTo[block.Number] = next[0]
	}
	if len(leadsTo) == 0 || len(after.Blocks) != len(before.Blocks)+len(leadsTo) {
		return before
	}
	registers := map[string]mir.Reg{}
	for r, reg := range before.Regs {
		registers[reg.Name] = mir.Reg(r)
	}

	split := *before
	split.Blocks = nil
	for i, block := range after.Blocks {
		next := successors(after, i)
		made := &mir.Block{Number: block.Number, Line: block.Line, Successors: next, ListsSuccessors: true, LiveIns: block.LiveIns}
		split.Blocks = append(split.Blocks, made)
		at, known := old[block.Number]
		if !known {
			made.Instrs = terminators(block)
			continue
		}
		made.Instrs, made.LiveIns = before.Blocks[at].Instrs, before.Blocks[at].LiveIns
		var ends []int
		for _, number := range next {
			end, isNew := leadsTo[number]
			if !isNew {
				end = number
			} else if place, known := old[end]; known {
				redirectPhis(before.Blocks[place], block.Number, number)
			}
			ends = append(ends, end)
		}
		if !slices.Equal(slices.Compact(slices.Sorted(slices.Values(ends))), successors(before, at)) {
			return before
		}
		if !slices.Equal(ends, next) {
			made.Instrs = append(slices.Clone(made.Instrs[:len(made.Instrs)-len(terminators(made))]), terminators(block)...)
		}
	}
	// The terminators that were taken over name registers by after's numbers.
	for _, block := range split.Blocks {
		for i, in := range block.Instrs {
			if in.Has(mir.Terminator) {
				block.Instrs[i] = withRegisters(in, registers)
			}
		}
	}
	return &split
}

func terminators(block *mir.Block) []*mir.Instr {
	first := slices.IndexFunc(block.Instrs, func(in *mir.Instr) bool { return in.Has(mir.Terminator) })
	if first < 0 {
		return nil
	}
	return slices.Clone(block.Instrs[first:])
}

func withRegisters(in *mir.Instr, registers map[string]mir.Reg) *mir.Instr {
	in = in.Copy(true)
	for i := range in.Operands {
		if op := &in.Operands[i]; op.Kind == mir.Virtual {
			r, known := registers[op.Name()[1:]]
			op.Reg = r
			if !known {
				op.Kind = mir.Other // so that it differs
			}
		}
	}
	return in
}

func redirectPhis(block *mir.Block, from, to int) {
	for _, in := range block.Instrs {
		for i := 0; isPhi(in) && i < len(in.Operands); i++ {
			if op := &in.Operands[i]; op.Kind == mir.BlockRef && op.Block() == from {
				op.Text = "%bb." + strconv.Itoa(to)
			}
		}
	}
}
