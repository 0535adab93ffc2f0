package assign

// This file moves values to AGPRs where a function has too few VGPRs.
//
// On a unified file, loads can write AGPRs, and stores and matrix instructions can read them. llc
// finds that out late and one range at a time, and copies the rest to and fro, often inside the
// loop. A register that meets only such instructions gets a class of AGPRs here, and needs no copy.
//
//	%1:vreg_128_align2 = DS_READ_B128 ...     %1:areg_128_align2 = DS_READ_B128 ...
//	%2 = V_MFMA %1, ..., %2               =>  %2 = V_MFMA %1, ..., %2
//
// Accumulators stay where they are, since their opcodes fix their file.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// CanOverflow reports whether the allocator has AGPRs for what does not fit in VGPRs.
func CanOverflow(f *pass.Function) bool { return allocatable(f, mir.AGPR) > 0 }

// AccumulatorsOverflow reports whether the accumulators of a region leave too few VGPRs for all else.
// llc then turns some of their instructions into those for AGPRs. It does that cleanly where
// pressure is plainly too high, but tries to make do with copies where it is just a little so.
// So such a function is best left as it is. So is one whose accumulators fill the AGPRs while what
// passes through the region overfills the VGPRs: no order fits, and llc has to trade between the files.
func AccumulatorsOverflow(f *pass.Function) bool {
	const leastRest = 32
	if !f.HasMatrix || !CanOverflow(f) {
		return false
	}
	regions, _ := f.Regions()
	accumulates := make([]bool, len(f.Regs))
	for _, r := range regions {
		for _, node := range r.Nodes() {
			if pass.IsMatrix(node) && len(node.Refs) > 0 {
				result := node.Refs[len(node.Refs)-1]
				accumulates[result.Reg] = result.Write && result.Bank == mir.VGPR
			}
		}
	}
	return slices.ContainsFunc(regions, func(r *live.Region) bool {
		atBothEnds := min(r.AtStart[live.VGPRs], r.AtEnd[live.VGPRs])
		if int(atBothEnds) > f.MostVGPRs && r.Peaks.Tight[live.AGPRs] >= allocatable(f, mir.AGPR) {
			return true
		}
		var lanes int32
		for _, out := range r.Out {
			if accumulates[out.Reg] {
				lanes += live.Width(out.Lanes)
			}
		}
		return lanes > 0 && int(lanes)+leastRest > f.MostVGPRs
	})
}

// UseFreeAGPRs is [UseAGPRs] for a function in which those cost no wave that a launch could use.
func UseFreeAGPRs(f *pass.Function) error {
	if f.Limits.At(f.Limits.Budget.Waves.Max).Vector <= f.MostVGPRs {
		return nil
	}
	return UseAGPRs(f)
}

// UseAGPRs moves registers to AGPRs if the VGPRs overflow. It moves as many as cost no wave.
func UseAGPRs(f *pass.Function) error {
	room := live.Pressure{live.SGPRs: 1 << 30, live.VGPRs: int32(f.MostVGPRs), live.AGPRs: allocatable(f, mir.AGPR)}
	if f.Limits.Target.AGPRs() != targets.UnifiedAGPRs || room[live.AGPRs] == 0 || f.TightPeak()[live.VGPRs] <= room[live.VGPRs] ||
		!canReplay(f) || AccumulatorsOverflow(f) {
		return nil
	}
	movable := movableToAGPRs(f)
	var best []program.Reg
	bestPeak := f.TightPeak()
	for ; len(movable) > 0; movable = movable[:len(movable)*2/3] {
		peak := peakWithAGPRs(f, movable)
		if cmp.Or(cmp.Compare(peak.Over(room), bestPeak.Over(room)), f.Limits.Occupancy(bestPeak)-f.Limits.Occupancy(peak)) < 0 {
			best, bestPeak = movable, peak
		}
	}
	classes := map[program.Reg]string{}
	for _, r := range best {
		classes[r] = agprClass(f.ClassName(r))
	}
	if len(best) > 0 && f.SetClasses(classes) {
		f.Moved()
	}
	return f.Context.Err()
}

// agprClass returns the class of AGPRs that matches one of VGPR tuples, or "".
func agprClass(class string) string {
	bank, size, _ := strings.Cut(class, "_")
	if bank != "vreg" && bank != "av" || !strings.HasSuffix(size, "_align2") || mir.ClassFacts("areg_"+size).Bank != mir.AGPR {
		return ""
	}
	return "areg_" + size
}

// movableToAGPRs lists the registers that every mention allows in AGPRs, those that live longest first.
func movableToAGPRs(f *pass.Function) (movable []program.Reg) {
	written, barred := make([]bool, len(f.Regs)), make([]bool, len(f.Regs))
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			for i := range node.Refs {
				ref := &node.Refs[i]
				written[ref.Reg] = written[ref.Reg] || ref.Write
				barred[ref.Reg] = barred[ref.Reg] || !takesAGPRs(node, ref.Operand)
			}
		}
	}
	ranges, length := f.Live().Ranges(nil), make([]int32, len(f.Regs))
	for r := range program.Reg(len(f.Regs)) {
		if written[r] && !barred[r] && agprClass(f.ClassName(r)) != "" {
			movable, length[r] = append(movable, r), distance(ranges.Lane(r, 0))
		}
	}
	slices.SortStableFunc(movable, func(a, b program.Reg) int { return cmp.Compare(length[b], length[a]) })
	return movable
}

// takesAGPRs reports whether an operand may be in AGPRs whatever the instruction's others are.
func takesAGPRs(node *program.Node, op *mir.Operand) bool {
	at := func(position int) bool { return position < len(node.Operands) && op == &node.Operands[position] }
	is := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(node.Opcode, prefix) })
	}
	switch {
	case node.Bundled() != nil || strings.Contains(node.Opcode, "_LDS") || strings.Contains(node.Opcode, "_TFE"):
		return false
	case is("V_MFMA_"):
		return at(1) || at(2)
	case is("DS_READ_B", "DS_READ2_B", "DS_READ2ST64_B", "BUFFER_LOAD_DWORD", "GLOBAL_LOAD_DWORD", "BUFFER_STORE_DWORD"):
		return at(0)
	case is("DS_WRITE_B", "GLOBAL_STORE_DWORD"):
		return at(1)
	}
	return false
}

// peakWithAGPRs measures the function as if some registers were AGPRs.
func peakWithAGPRs(f *pass.Function, moved []program.Reg) live.Pressure {
	setBanks := func(regs []program.RegInfo) {
		f.Regs = regs
		for _, block := range f.Blocks {
			for _, node := range block.Nodes {
				for i := range node.Refs {
					node.Refs[i].Bank = regs[node.Refs[i].Reg].Bank
				}
			}
		}
	}
	trial := slices.Clone(f.Regs)
	for _, r := range moved {
		trial[r].Bank = mir.AGPR
	}
	defer setBanks(f.Regs)
	setBanks(trial)
	return f.Live().Peaks().Tight
}
