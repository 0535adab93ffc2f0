// Package pass holds what the native engine's passes share while they work on one function.
package pass

import (
	"context"

	"github.com/occubench/occubench/engine/internal/flow"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// Function is a function on its way through the passes.
type Function struct {
	*program.Func
	Limits live.Limits
	Info   mir.Info
	Tuning Tuning
	// Source is the function's IR, or nil.
	Source *ir.Function
	// HasMatrix and HasHints are set if [IsMatrix] and [IsPipelineHint] hold for some node.
	HasMatrix, HasHints bool
	// HasOpenBarriers is set once some scheduling barrier no longer ends a region.
	HasOpenBarriers bool
	// Staged holds the members of the scheduling groups that are followed.
	Staged map[*program.Node]bool
	// PixelShader is set where llc will add helper lanes, which only registers carry.
	PixelShader bool
	// Callee is set for a function that is called. Each of its registers may cost a caller a wave.
	Callee bool
	// MostVGPRs is the part of the budget that the allocator keeps for VGPRs; AGPRs get the rest.
	MostVGPRs int
	// LaunchWaves is the most waves that are worth an added instruction. Limits may allow more.
	LaunchWaves int
	// Waves is the occupancy that the allocator was found to reach, or 0.
	Waves int
	// OrderedWaves is the occupancy before instructions were added for more, or 0 if none were.
	// AddedWork counts those, weighted by loop depth.
	OrderedWaves int
	AddedWork    int64
	// LoopCycles is the predicted time of a trip of each matrix loop, added up, or 0. LoopFloor is
	// the time that those loops' instructions, other than the added ones, take to issue.
	LoopCycles, LoopFloor int64
	Counts
	Warnings []string
	Trace    func(Step) // nil for none

	// Context ends when the function's time is up. Passes ask between steps of
	// bounded length, and it never changes what they decide.
	Context context.Context

	flow     *flow.Graph
	analyses Analyses
}

// Analyses is what is known of the nodes in their present regions.
type Analyses struct {
	live    *live.Info
	regions []*live.Region
	fixed   *live.Peaks // nil until the regions are found
	peaks   *live.Peaks
}

// Counts is what the passes have done.
type Counts struct {
	Remats, Sinks          int
	SGPRSpills, VGPRSpills int // 32-bit registers per save instruction, as llc counts
}

// Step is what one stage of scheduling did to one region.
type Step struct {
	Stage         string
	Block         *program.Block
	Start, End    int // of its nodes
	Before, After live.Pressure
	Outcome       Outcome
}

// Outcome says what became of a region's order.
type Outcome string

const (
	Kept      Outcome = "kept"
	Reverted  Outcome = "reverted"
	Unchanged Outcome = "unchanged" // the stage had no need, or no other order, to try
)

// Flow returns the control-flow analysis.
func (f *Function) Flow() *flow.Graph {
	if f.flow == nil {
		f.flow = flow.Analyse(f.Func)
	}
	return f.flow
}

// Live returns the current liveness.
func (f *Function) Live() *live.Info {
	if f.analyses.live == nil {
		f.analyses.live = live.Analyse(f.Func)
	}
	return f.analyses.live
}

// Regions is [live.Info.Regions] for the current order.
func (f *Function) Regions() ([]*live.Region, live.Peaks) {
	if f.analyses.fixed == nil {
		regions, fixed := f.Live().Regions()
		f.analyses.regions, f.analyses.fixed = regions, &fixed
	}
	return f.analyses.regions, *f.analyses.fixed
}

// Moved must be called after nodes have left their regions, or been added. It returns what
// was known before.
func (f *Function) Moved() (before Analyses) {
	before, f.analyses = f.analyses, Analyses{}
	return before
}

// Restore brings back what was known before a move that has been undone.
func (f *Function) Restore(before Analyses) { f.analyses = before }

// Reorder gives one of the regions, or its first nodes, a new order with the given peaks.
func (f *Function) Reorder(r *live.Region, nodes []*program.Node, peaks live.Peaks) {
	copy(r.Nodes(), nodes)
	r.Peaks, f.analyses.peaks = peaks, nil
}

// Peak returns the highest pressure in each file.
func (f *Function) Peak() live.Pressure { return f.peaks().Loose }

// TightPeak is [Function.Peak] where results take the registers of inputs that die.
func (f *Function) TightPeak() live.Pressure { return f.peaks().Tight }

func (f *Function) peaks() *live.Peaks {
	if f.analyses.peaks == nil {
		regions, peaks := f.Regions()
		for _, r := range regions {
			peaks = peaks.Max(r.Peaks)
		}
		f.analyses.peaks = &peaks
	}
	return f.analyses.peaks
}
