package machinecode

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
)

// Listing prints the code after [Function.Figures], as [engine.Listing] has it. It keeps only the labels
// that branches lead to, and numbers them in order, so it does not depend on the function's place in its file.
// If marked, it says which lines are in loops, and which are spills.
func (f *Function) Listing(marked bool) string {
	names, renamed := f.numberLabels()
	depths := make([]uint8, len(f.code))
	for _, l := range f.loops {
		for _, b := range l.blocks {
			for i := b.start; i < b.end && marked; i++ {
				depths[i]++
			}
		}
	}
	var out strings.Builder
	if marked {
		for _, vgpr := range slices.Sorted(maps.Keys(f.laneHosts)) {
			out.WriteString("; implicit-def: $vgpr" + strconv.Itoa(vgpr) + LaneHostComment + "\n")
		}
	}
	var depth uint8
	for i := range f.code {
		if name, found := names[i]; found {
			out.WriteString(name + ":\n")
		}
		if depths[i] != depth {
			depth = depths[i]
			out.WriteString(engine.LoopDepthComment + strconv.Itoa(int(depth)) + "\n")
		}
		in := &f.code[i]
		out.WriteString(in.Opcode)
		if operands := relabel(in.Operands, renamed); operands != "" {
			out.WriteByte(' ')
			out.WriteString(operands)
		}
		if marked {
			out.WriteString(spillComment(in))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// numberLabels returns the new labels by the index of their instruction, and by their old names.
func (f *Function) numberLabels() (names map[int]string, renamed map[string]string) {
	used := map[string]bool{}
	for i := range f.code {
		if flowOf(&f.code[i]) != continues {
			used[f.targetName(i)] = true
		}
	}
	names, renamed = map[int]string{}, map[string]string{}
	for _, l := range f.labels {
		if !used[l.name] {
			continue
		}
		if names[l.at] == "" {
			names[l.at] = ".LBB0_" + strconv.Itoa(len(names)+1)
		}
		renamed[l.name] = names[l.at]
	}
	return names, renamed
}

// relabel renames the label of a branch, or the two of a long branch.
func relabel(operands string, renamed map[string]string) string {
	if name, found := renamed[operands]; found {
		return name
	}
	before, after, isLong := strings.Cut(operands, "-.Lpost_")
	if !isLong {
		return operands
	}
	start := strings.LastIndexAny(before, " (,") + 1
	return before[:start] + renamed[before[start:]] + "-.Lpost_getpc" + strings.TrimLeft(after, "abcdefghijklmnopqrstuvwxyz_0123456789")
}

func spillComment(in *instruction) string {
	if in.spillBytes == 0 && !in.spill || !hasFixedAddress(in) {
		return ""
	}
	size := strconv.Itoa(int(accessBytes(in.Opcode)))
	if isStore(in) {
		return " ; " + size + "-byte Folded Spill"
	}
	return " ; " + size + "-byte Folded Reload"
}
