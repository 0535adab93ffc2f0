package engines

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/occubench/occubench/engine"
)

// Turns times two engines alternately on each file, so that a machine whose speed drifts
// favours neither. Base must be run over a corpus before Head is.
type Turns struct {
	base, head engine.Engine
	waiting    sync.Map // the head's []engine.Values, by timed
	missed     atomic.Bool
}

type timed struct{ target, file string }

// InTurns pairs two engines.
func InTurns(base, head engine.Engine) *Turns { return &Turns{base: base, head: head} }

// Base is the base engine, which also takes the head's timings.
func (t *Turns) Base() engine.Engine { return turnTaker{t.base, t.measureBase} }

// Head is the head engine, with the timings that Base took.
func (t *Turns) Head() engine.Engine { return turnTaker{t.head, t.measureHead} }

// Complete reports whether every file that Head measured was timed in turns.
func (t *Turns) Complete() bool { return !t.missed.Load() }

type turnTaker struct {
	engine.Engine
	measure func(context.Context, engine.Input, engine.Options) (engine.Result, error)
}

func (e turnTaker) Measure(ctx context.Context, in engine.Input, opts engine.Options) (engine.Result, error) {
	return e.measure(ctx, in, opts)
}

// KnowsProcessor implements [engine.ProcessorKnower] for the engine that it wraps.
func (e turnTaker) KnowsProcessor(ctx context.Context, name string, opts engine.Options) (bool, error) {
	knower, ok := e.Engine.(engine.ProcessorKnower)
	if !ok {
		return false, nil
	}
	return knower.KnowsProcessor(ctx, name, opts)
}

// measureBase takes the base's figures once, and then times both engines on the file, without
// the work for remats and listings. The head's timings wait for measureHead.
func (t *Turns) measureBase(ctx context.Context, in engine.Input, opts engine.Options) (engine.Result, error) {
	repeats, bare := opts.Timings, opts
	opts.Timings = 0
	bare.Timings, bare.Remats, bare.Listings = 1, false, false
	result, err := t.base.Measure(ctx, in, opts)
	if err != nil || !result.Repeatable() {
		return result, err
	}
	sides := [2]engine.Engine{t.base, t.head}
	var samples [2][]engine.Values
	for repeat := range repeats {
		// Each goes first in every other round, since the second finds the caches warm.
		for _, side := range []int{repeat % 2, 1 - repeat%2} {
			once, err := sides[side].Measure(ctx, in, bare)
			if err != nil || !once.Repeatable() {
				return result, err
			}
			samples[side] = append(samples[side], once.Samples...)
		}
	}
	result.Samples = samples[0]
	t.waiting.Store(timed{opts.Target.Name(), in.Name}, samples[1])
	return result, nil
}

func (t *Turns) measureHead(ctx context.Context, in engine.Input, opts engine.Options) (engine.Result, error) {
	samples, taken := t.waiting.LoadAndDelete(timed{opts.Target.Name(), in.Name})
	if !taken {
		result, err := t.head.Measure(ctx, in, opts)
		if len(result.Samples) > 0 {
			t.missed.Store(true)
		}
		return result, err
	}
	opts.Timings = 0
	result, err := t.head.Measure(ctx, in, opts)
	result.Samples = samples.([]engine.Values)
	return result, err
}
