// Package pass holds what the native engine's passes share while they work on one function.
package pass

import (
	"context"

	"github.com/occubench/occubench/engine/internal/flow"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// Function is a function on its way through the passes.
type Function struct {
	*program.Func
	Limits live.Limits
	Info   mir.Info
	Tuning Tuning
	// PixelShader is set where llc will add helper lanes, which only registers carry.
	PixelShader bool
	// Waves is the occupancy that the allocator was found to reach, or 0.
	Waves int
	Counts
	Warnings []string
	Trace    func(Step) // nil for none

	// Context ends when the function's time is up. Passes ask between steps of
	// bounded length, and it never changes what they decide.
	Context context.Context

	flow            *flow.Graph
	live            *live.Info
	peak, tightPeak *live.Pressure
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
	if f.live == nil {
		f.live = live.Analyse(f.Func)
	}
	return f.live
}

// Moved must be called after nodes have left their regions, or been added.
func (f *Function) Moved() {
	f.live = nil
	f.Reordered()
}

// Restore brings back the liveness of before a move that has been undone.
func (f *Function) Restore(info *live.Info) {
	f.live = info
	f.Reordered()
}

// Reordered must be called after nodes have moved within their regions.
func (f *Function) Reordered() { f.peak, f.tightPeak = nil, nil }

// Peak returns the highest pressure in each file.
func (f *Function) Peak() live.Pressure {
	f.measure()
	return *f.peak
}

// TightPeak is [Function.Peak] where results take the registers of inputs that die.
func (f *Function) TightPeak() live.Pressure {
	f.measure()
	return *f.tightPeak
}

func (f *Function) measure() {
	if f.peak == nil {
		peak, tight := f.Live().Peaks()
		f.peak, f.tightPeak = &peak, &tight
	}
}
