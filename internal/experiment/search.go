package experiment

// FindPass narrows down a span of passes that holds the difference, in three steps.
//
//  1. Both engines are stopped at the same cut, and their code is compared. Nothing before a
//     cut at which it is the same can matter. This finds the first pass that differs.
//  2. One engine's code at a cut is finished by the other: a hand-over. Early cuts give the
//     finisher's result and late ones the starter's, and a binary search finds where that turns.
//     Writing code out and reading it back can change a result by itself, so a hand-over
//     counts only if each engine, finishing its own code from that cut, keeps its own result.
//  3. llc cannot start at every pass, so several may be left. Those that leave the code as it
//     is in both engines are struck out. If one is left, it is named.
//
// Say the head has no machine-sink, which is harmless, and a scheduler that loses a wave. Step 1
// ends at machine-sink. The base still gets all its waves from the head's code after that pass,
// and from that before the scheduler, but not from that after it. So the scheduler is named.
//
// Weaknesses: where a result turns several times along the pipeline, one of the turns is found.
// Where a loss takes two passes together, one of them is named. Step 1 cannot see what llc does
// not print, such as the order of a value's uses.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/reports"
)

const (
	// A result has turned once it has come half of the way from one side's to the other's.
	turned = 0.5
	// An engine keeps its own result if that moves at most a quarter of the way to the other's.
	kept = 0.25
	// After so many cuts in a row at which no hand-over counts, a span is given up.
	mostFailures = 8
)

// search holds what is known of two pipelines.
type search struct {
	ctx      context.Context
	function string
	change   Change
	engines  [2]*stopper
	cuts     []cut
}

// span is the passes between two cuts, which are given as indexes.
type span struct {
	from, to      int
	starter       int   // the side whose code was handed over
	before, after int64 // the figure when the other side takes over at from, and at to
	sameBefore    bool  // at from, both engines have the same code
	failure       error // of a hand-over inside the span
}

// FindPass looks for the pass that makes the difference in one figure. Whatever goes wrong, and also
// the end of ctx, becomes part of the finding.
func (s *Subject) FindPass(ctx context.Context, change Change) reports.PassFinding {
	finding := reports.PassFinding{Metric: change.Metric.String()}
	x, err := s.newSearch(ctx, change)
	if err != nil {
		finding.Obstacle = err.Error()
		return finding
	}
	whole := span{to: len(x.cuts) - 1}
	if s.Base.Engine.Major() == s.Head.Engine.Major() {
		whole.from = x.lastSameCut()
		whole.sameBefore = whole.from > 0
	}
	// A newer llc may read an older one's code, but seldom the other way round.
	starters := []int{head, base}
	if s.Base.Engine.Major() < s.Head.Engine.Major() {
		starters = []int{base, head}
	}
	var narrowest span
	for i, starter := range starters {
		found := x.bisect(whole, starter)
		pass, obstacle := x.blame(found)
		if i == 0 || pass != "" || found.to-found.from < narrowest.to-narrowest.from {
			narrowest = found
			finding.Pass, finding.Obstacle, finding.Seen = pass, obstacle, x.describe(found, pass)
		}
		if pass != "" {
			return finding
		}
	}
	if ctx.Err() != nil {
		finding.Obstacle = context.Cause(ctx).Error()
	}
	return finding
}

func (s *Subject) newSearch(ctx context.Context, change Change) (*search, error) {
	x := &search{ctx: ctx, function: s.Function, change: change}
	if s.Base.Engine.Features() != s.Head.Engine.Features() {
		return nil, errors.New("the engines set different target features (-mattr), which go with the code from one engine to the other")
	}
	for i, side := range []*Side{s.Base, s.Head} {
		pipeline, err := side.Engine.PipelineFor(ctx, s.Input, side.Options)
		if err != nil {
			return nil, fmt.Errorf("the passes of the %s's engine cannot be had: %w", side.Name, cmp.Or(context.Cause(ctx), err))
		}
		x.engines[i] = &stopper{Pipeline: pipeline, name: side.Name, stops: map[int]stop{}}
	}
	x.cuts = cutsOf([2][]string{x.engines[base].Passes, x.engines[head].Passes})
	return x, nil
}

// stopper remembers an engine's code at each point. Only one goroutine uses it at a time.
type stopper struct {
	*llc.Pipeline
	name  string
	stops map[int]stop
}

type stop struct {
	code engine.Input
	err  error
}

func (s *stopper) at(ctx context.Context, point int) stop {
	found, known := s.stops[point]
	if !known {
		found.code, found.err = s.StopAt(ctx, point)
		s.stops[point] = found
	}
	return found
}

func sameCode(a, b stop) bool {
	return a.err == nil && b.err == nil && bytes.Equal(a.code.Content, b.code.Content)
}

func (x *search) stopBoth(c cut) (stops [2]stop) {
	together(
		func() { stops[base] = x.engines[base].at(x.ctx, c[base]) },
		func() { stops[head] = x.engines[head].at(x.ctx, c[head]) })
	return stops
}

// lastSameCut is step 1.
func (x *search) lastSameCut() int {
	same, different := 0, len(x.cuts)-1
	for different-same > 1 && x.ctx.Err() == nil {
		middle := (same + different) / 2
		stops := x.stopBoth(x.cuts[middle])
		if sameCode(stops[base], stops[head]) {
			same = middle
		} else {
			different = middle
		}
	}
	return same
}

func (x *search) figureOf(side int) int64 { return [2]int64{x.change.Base, x.change.Head}[side] }

// way says how far a figure has come towards one side's: 0 at the other side's, and 1 at its own.
func (x *search) way(figure int64, towards int) float64 {
	start := x.figureOf(1 - towards)
	return float64(figure-start) / float64(x.figureOf(towards)-start)
}

// bisect is step 2.
func (x *search) bisect(s span, starter int) span {
	s.starter, s.before, s.after = starter, x.figureOf(1-starter), x.figureOf(starter)
	failed := map[int]error{}
	for inARow := 0; inARow < mostFailures && x.ctx.Err() == nil; {
		next, found := s.nextCut(failed)
		if !found {
			break
		}
		figure, err := x.handOver(x.cuts[next], starter)
		switch {
		case err != nil:
			failed[next] = err
			inARow++
			continue
		case x.way(figure, starter) >= turned:
			s.to, s.after = next, figure
		default:
			s.from, s.before, s.sameBefore = next, figure, false
		}
		inARow = 0
	}
	for i := s.from + 1; i < s.to; i++ {
		s.failure = cmp.Or(s.failure, failed[i])
	}
	return s
}

// nextCut chooses where to hand over. The first pass that differs is the likeliest, so the cut after
// it comes first. Otherwise it is the cut that is farthest from all that have been tried.
func (s span) nextCut(failed map[int]error) (next int, found bool) {
	if s.sameBefore && s.from+1 < s.to && failed[s.from+1] == nil {
		return s.from + 1, true
	}
	widest, last := 1, s.from
	for i := s.from + 1; i <= s.to; i++ {
		if i < s.to && failed[i] == nil {
			continue
		}
		if i-last > widest {
			widest, next = i-last, (last+i)/2
		}
		last = i
	}
	return next, widest > 1
}

// handOver returns the figure that one side's code at a cut gets from the other side, or why that does not count.
func (x *search) handOver(c cut, starter int) (int64, error) {
	for side, e := range x.engines {
		if c[side] == len(e.Passes) {
			return 0, fmt.Errorf("the %s has no pass left to start at", e.name)
		}
	}
	stops := x.stopBoth(c)
	for side, stop := range stops {
		if stop.err != nil {
			return 0, fmt.Errorf("the %s cannot be stopped %s: %w", x.engines[side].name, x.place(c, side), stop.err)
		}
	}
	finisher := 1 - starter
	figure, err := x.finish(c, finisher, stops[starter])
	if err != nil {
		return 0, fmt.Errorf("the %s cannot finish the %s's code from %s: %w", x.engines[finisher].name, x.engines[starter].name, x.place(c, finisher), err)
	}
	var controls [2]error
	together(
		func() { controls[base] = x.control(c, base, stops[base]) },
		func() { controls[head] = x.control(c, head, stops[head]) })
	return figure, cmp.Or(controls[starter], controls[finisher])
}

// control has a side finish its own code.
func (x *search) control(c cut, side int, own stop) error {
	name := x.engines[side].name
	figure, err := x.finish(c, side, own)
	switch {
	case err != nil:
		return fmt.Errorf("the %s cannot finish its own code from %s: %w", name, x.place(c, side), err)
	case x.way(figure, side) < 1-kept:
		return fmt.Errorf("writing the %s's code out %s and reading it back changes %s from %d to %d", name, x.place(c, side), x.change.Metric, x.figureOf(side), figure)
	}
	return nil
}

func (x *search) finish(c cut, side int, from stop) (int64, error) {
	functions, err := x.engines[side].FinishFrom(x.ctx, c[side], from.code)
	if err != nil {
		return 0, err
	}
	result := resultOf(functions, x.function)
	figure, known := result.Values.Get(x.change.Metric)
	if result.Status != engine.OK || !known {
		return 0, errors.New(cmp.Or(result.Reason, "the result has no "+x.change.Metric.String()))
	}
	return figure, nil
}

// blame is step 3. It returns the pass, or else why there is none.
func (x *search) blame(s span) (pass, obstacle string) {
	var suspects []string
	// The head comes first, so that where it has replaced the allocator, it is its own that is named.
	for _, side := range []int{head, base} {
		e := x.engines[side]
		for point := x.cuts[s.from][side]; point < x.cuts[s.to][side] && len(suspects) < 2; point++ {
			name := e.Passes[point]
			known := slices.ContainsFunc(suspects, func(suspect string) bool { return kinship(suspect, name) > 0 })
			if !known && e.acts(x.ctx, point) {
				suspects = append(suspects, name)
			}
		}
	}
	switch {
	// llc turns some flags into attributes of each function as it reads it. They go with the code, so the first pass would be blamed for them.
	case s.from == 0 && len(suspects) <= 1:
		return "", "the code carries the difference from the first point at which it can be handed over, as it does with a flag that becomes an attribute"
	case len(suspects) > 1:
		return "", fmt.Sprintf("no hand-over tells the passes %s apart", x.extent(s))
	case x.way(s.after, s.starter)-x.way(s.before, s.starter) < turned:
		return "", "several passes share the difference, and the one that was found makes less than half of it"
	case len(suspects) == 0:
		return "", fmt.Sprintf("the passes %s, where the result turns, change nothing in the code that llc prints", x.extent(s))
	}
	return suspects[0], ""
}

// acts reports false only if the pass at a point is seen to leave the code as it is.
func (s *stopper) acts(ctx context.Context, point int) bool {
	// Like an allocator, this pass decides on registers, which MIR shows only once the rewriter has run.
	const reassignsImageAddresses, imageOpcode = "amdgpu-nsa-reassign", "_nsa_"
	switch name := s.Passes[point]; {
	case isAllocator(name):
		return true
	case name == rewriterPass:
		return false // it carries out what the allocator decided, and counts as part of that
	case name == reassignsImageAddresses:
		before := s.at(ctx, point)
		return before.err != nil || bytes.Contains(before.code.Content, []byte(imageOpcode))
	}
	return !sameCode(s.at(ctx, point), s.at(ctx, point+1))
}
