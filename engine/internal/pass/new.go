package pass

import (
	"context"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// New readies a function for the passes. Its source is nil if the file has no IR for it.
func New(ctx context.Context, code *mir.Function, source *ir.Function, limits live.Limits) *Function {
	f := &Function{Func: program.Build(code), Limits: limits, Source: source, Context: ctx, LaunchWaves: limits.Budget.Waves.Max}
	f.Info, _ = code.Info() // the limits have been read from it
	var agprRequest string
	if source != nil {
		f.PixelShader = source.CallingConv == "amdgpu_ps"
		f.Callee = !source.IsEntryPoint()
		agprRequest, _ = source.Attribute("amdgpu-agpr-alloc")
	}
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			f.HasMatrix = f.HasMatrix || IsMatrix(node)
			f.HasHints = f.HasHints || IsPipelineHint(node)
		}
	}
	f.MostVGPRs = mostVGPRs(limits, agprRequest)
	f.Limits.Budget.Waves.Max = max(f.LaunchWaves, f.printedWaves())
	return f
}

// IsMatrix reports whether a node multiplies matrices. LLVM's flag for that leaves out WMMA.
func IsMatrix(node *program.Node) bool {
	if !node.Does(program.CrossLane) && !node.Has(mir.Matrix) {
		return false
	}
	_, operation, _ := strings.Cut(node.Opcode, "_")
	stem, _, _ := strings.Cut(operation, "_")
	return stem == "MFMA" || stem == "SMFMAC" || stem == "WMMA" || stem == "SWMMAC"
}

// IsPipelineHint reports whether a node asks for an order, and forbids none.
func IsPipelineHint(node *program.Node) bool {
	return node.Does(program.Boundary) && (node.Opcode == "SCHED_GROUP_BARRIER" || node.Opcode == "IGLP_OPT")
}

// mostVGPRs cuts a unified file as llc 22 does: in half, unless the function says how many AGPRs it needs.
func mostVGPRs(limits live.Limits, agprRequest string) int {
	budget := limits.Budget
	if limits.Target.AGPRs() != targets.UnifiedAGPRs {
		return budget.VGPRs
	}
	least, _, _ := strings.Cut(agprRequest, ",")
	agprs, err := strconv.ParseUint(strings.TrimSpace(least), 0, 8)
	if err != nil {
		return min(budget.VGPRs, budget.Vector/2)
	}
	return max(0, min(budget.VGPRs, budget.Vector-(int(agprs)+3)&^3))
}

// printedWaves is the most that llc may print for a kernel whose waves are limited by static LDS.
// Before LLVM 23 it does not round LDS up to a granule, and so can count one wave too many. An
// order that keeps that wave costs little, and one that drops it would read as a loss.
func (f *Function) printedWaves() int {
	a := f.Limits.Attributes
	if a.LDS == 0 || a.Launch.LDS > 0 || a.WavesPerEU != (targets.Range{}) {
		return 0
	}
	return f.Limits.Target.UsableWaves(a, min(f.Info.Occupancy, f.Limits.Target.CompilerWaves(a)+1, f.Limits.Target.MaxWaves()))
}
