package roundtrip

// These mends are for instructions that llc writes but refuses to read.

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// The first LLVM versions whose MIR parser reads each of these.
const (
	firstReadingPoison     = 20
	firstReadingMemoryTags = 23
)

// instructions yields those of some functions, the bundled ones too.
func instructions(functions ...*mir.Function) iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		for _, f := range functions {
			for _, block := range f.Blocks {
				for _, head := range block.Instrs {
					if !yield(head) {
						return
					}
					for _, in := range head.Bundled() {
						if !yield(in) {
							return
						}
					}
				}
			}
		}
	}
}

// dropMemoryTags removes "mmra !1". Such a tag only relaxes the memory model, so code without it
// is right, although it may wait for more than it has to.
func dropMemoryTags(file *mir.File, r Reader) (changed bool) {
	if r.Major == 0 || r.Major >= firstReadingMemoryTags {
		return false
	}
	isTag := func(op mir.Operand) bool { return strings.HasPrefix(op.Text, "mmra ") }
	for in := range instructions(file.Functions...) {
		if slices.ContainsFunc(in.Operands, isTag) {
			in.Operands = slices.DeleteFunc(in.Operands, isTag)
			changed = true
		}
	}
	return changed
}

// respellPoison writes undef for a poison pointer. Either says that the address is unknown.
func respellPoison(file *mir.File, r Reader) (changed bool) {
	if r.Major == 0 || r.Major >= firstReadingPoison {
		return false
	}
	for in := range instructions(file.Functions...) {
		if strings.Contains(in.Memory, " poison`") {
			in.Memory = strings.ReplaceAll(in.Memory, " poison`", " undef`")
			changed = true
		}
	}
	return changed
}

// dropConvergenceTokens removes CONVERGENCECTRL_ENTRY and the like, which emit no code. Once a
// function is out of SSA form they bind nothing, and the verifier takes the lowered control flow,
// which has no tokens, for a mistake.
func dropConvergenceTokens(file *mir.File, _ Reader) (changed bool) {
	makesToken := func(in *mir.Instr) bool { return strings.HasPrefix(in.Opcode, "CONVERGENCECTRL_") }
	for _, f := range file.Functions {
		tokens := map[mir.Reg]bool{}
		for in := range instructions(f) {
			if makesToken(in) && in.Results > 0 {
				tokens[in.Operands[0].Reg] = true
			}
		}
		if len(tokens) == 0 {
			continue
		}
		changed = true
		for _, block := range f.Blocks {
			block.Instrs = slices.DeleteFunc(block.Instrs, makesToken)
		}
		for in := range instructions(f) {
			in.Operands = slices.DeleteFunc(in.Operands, func(op mir.Operand) bool {
				return op.Kind == mir.Virtual && op.Is(mir.Implicit) && tokens[op.Reg]
			})
		}
	}
	return changed
}

const endOfWave = "S_ENDPGM"

// endsWaveInsideBlock finds what llvm.amdgcn.endpgm leaves in divergent control flow: an S_ENDPGM
// that is followed by the copies of lane masks and the branch of the block that it stood in.
func endsWaveInsideBlock(f *mir.Function) bool {
	for _, block := range f.Blocks {
		at := slices.IndexFunc(block.Instrs, func(in *mir.Instr) bool { return in.Opcode == endOfWave })
		if at >= 0 && slices.ContainsFunc(block.Instrs[at:], func(in *mir.Instr) bool { return !in.Has(mir.Terminator) }) {
			return true
		}
	}
	return false
}

var blockLabel = regexp.MustCompile(`(?m)^  bb\.\d+.*:\n`)

// splitAfterEnds moves what follows an S_ENDPGM into a block of its own, since the verifier allows
// only terminators after one. That code never runs, but it defines registers that other blocks
// read, so it stays in the flow graph:
//
//	bb.5:                        bb.5:
//	  successors: %bb.1            successors: %bb.11
//	  S_ENDPGM 0                   S_ENDPGM 0
//	  %90 = COPY $exec_lo   =>   bb.11:
//	  S_BRANCH %bb.1               successors: %bb.1
//	                               %90 = COPY $exec_lo
//	                               S_BRANCH %bb.1
func splitAfterEnds(file *mir.File) (*mir.File, error) {
	text := []byte(file.Preamble)
	for _, f := range file.Functions {
		if !endsWaveInsideBlock(f) {
			text = f.Append(text)
			continue
		}
		unused := slices.MaxFunc(f.Blocks, func(a, b *mir.Block) int { return a.Number - b.Number }).Number + 1
		function := string(f.Append(nil))
		labels := blockLabel.FindAllStringIndex(function, -1)
		done := 0
		for i, label := range labels {
			end := len(function)
			if i+1 < len(labels) {
				end = labels[i+1][0]
			}
			var block string
			block, unused = splitBlock(function[label[1]:end], unused)
			text = append(append(text, function[done:label[1]]...), block...)
			done = end
		}
		text = append(text, function[done:]...)
	}
	return mir.Parse("the mended MIR", string(text))
}

var (
	endWithMore   = regexp.MustCompile(`(?m)^    ` + endOfWave + ` .*\n(    )`)
	successorList = regexp.MustCompile(`(?m)^    successors:.*\n`)
)

// splitBlock takes the text after a block's label, and a number that no block has. It returns the
// next such number too.
func splitBlock(block string, unused int) (string, int) {
	at := endWithMore.FindStringSubmatchIndex(block)
	if at == nil {
		return block, unused
	}
	first, rest := block[:at[2]], block[at[2]:]
	successors := successorList.FindString(first)
	first = strings.Replace(first, successors, "", 1)
	rest, next := splitBlock(successors+rest, unused+1)
	return fmt.Sprintf("    successors: %%bb.%d\n%s\n  bb.%[1]d:\n%[3]s", unused, first, rest), next
}
