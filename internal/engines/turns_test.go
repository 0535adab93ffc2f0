package engines

import (
	"context"
	"slices"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/targets"
)

// clocked gives each timing the next tick of a shared clock.
type clocked struct {
	engine.Engine
	clock   *int64
	crashes string // a file
}

func (e clocked) Measure(_ context.Context, in engine.Input, opts engine.Options) (result engine.Result, err error) {
	if in.Name == e.crashes {
		return engine.Result{Functions: []engine.Function{{Status: engine.Crashed}}}, nil
	}
	for range opts.Timings {
		var sample engine.Values
		*e.clock++
		sample.Set(engine.CompileMillis, *e.clock)
		result.Samples = append(result.Samples, sample)
	}
	return result, nil
}

func TestTurns(t *testing.T) {
	target, err := targets.Lookup("gfx906")
	if err != nil {
		t.Fatal(err)
	}
	var clock int64
	turns := InTurns(clocked{clock: &clock, crashes: "old.ll"}, clocked{clock: &clock, crashes: "new.ll"})
	for i, step := range []struct {
		side     engine.Engine
		file     string
		ticks    []int64
		complete bool
	}{
		{turns.Base(), "a.ll", []int64{1, 4, 5}, true},
		{turns.Base(), "b.ll", []int64{7, 10, 11}, true},
		{turns.Base(), "new.ll", nil, true},
		{turns.Base(), "old.ll", nil, true},
		{turns.Head(), "b.ll", []int64{8, 9, 12}, true},
		{turns.Head(), "a.ll", []int64{2, 3, 6}, true},
		{turns.Head(), "new.ll", nil, true},
		{turns.Head(), "old.ll", []int64{14, 15, 16}, false},
	} {
		result, err := step.side.Measure(t.Context(), engine.Input{Name: step.file}, engine.Options{Target: target, Timings: 3})
		var ticks []int64
		for _, sample := range result.Samples {
			tick, _ := sample.Get(engine.CompileMillis)
			ticks = append(ticks, tick)
		}
		if err != nil || !slices.Equal(ticks, step.ticks) || turns.Complete() != step.complete {
			t.Errorf("step %d: timed at %v, want %v; complete: %t; error: %v", i, ticks, step.ticks, turns.Complete(), err)
		}
	}
}
