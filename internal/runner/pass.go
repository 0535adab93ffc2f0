package runner

import (
	"context"
	"errors"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/store"
)

// windowTasks is how many tasks are sorted and queued at a time. The queue holds about
// two windows at most, so neither it nor our memory grows with the corpus.
const windowTasks = 4096

// pass goes over the corpus once, and returns when all that the run lacked is measured.
// It reads each file once, so what is measured is what was hashed, even if the file changes.
func (r *runner) pass(ctx context.Context, number int) (want store.Tally, err error) {
	r.progress.restart()
	var window []task
	for chunk := range r.chunks(ctx) {
		pairs := len(chunk)
		for _, e := range chunk {
			want.Add(store.Pair{InputHash: e.InputHash})
		}
		if number > 1 || r.summary.Resumed > 0 {
			if chunk, err = r.withoutStored(ctx, chunk); err != nil {
				return want, err
			}
		}
		tasks, cached, err := r.planChunk(ctx, chunk)
		if err != nil {
			return want, err
		}
		if number == 1 {
			r.summary.Cached += cached
		}
		r.progress.plan(pairs, loadOf(tasks))
		window = append(window, tasks...)
		if len(window) >= windowTasks && want.Pairs < r.summary.Files {
			if err := r.enqueue(ctx, window, false); err != nil {
				return want, err
			}
			window = nil
		}
	}
	if err := ctx.Err(); err != nil {
		return want, err
	}
	err = r.enqueue(ctx, window, true)
	if err != nil || r.queue == nil {
		return want, err
	}
	return want, r.await(ctx, r.queue.finished, func() bool { return len(r.queue.open) == 0 })
}

func (r *runner) withoutStored(ctx context.Context, chunk []entry) ([]entry, error) {
	has, err := retried(ctx, r.db, func() ([]bool, error) { return r.db.Has(ctx, r.recording.ID(), r.pairsOf(chunk)) })
	return without(chunk, has), err
}

func (r *runner) pairsOf(entries []entry) []store.Pair {
	pairs := make([]store.Pair, len(entries))
	for i, e := range entries {
		pairs[i] = r.keys.pair(e.Task)
	}
	return pairs
}

// without returns the items that are not marked.
func without[T any](items []T, marks []bool) (kept []T) {
	for i, marked := range marks {
		if !marked {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// planChunk stores all that needs no engine, and the inputs of the rest.
func (r *runner) planChunk(ctx context.Context, chunk []entry) (tasks []task, cached int, err error) {
	var unreadable []store.Measured
	var readable []entry
	for _, e := range chunk {
		if e.file.err != nil {
			status := engine.Failed
			if _, skipped := errors.AsType[corpus.Skipped](e.file.err); skipped {
				status = engine.Skipped
			}
			unreadable = append(unreadable, store.Measured{Pair: r.keys.pair(e.Task), Result: engine.FileResult(status, e.file.err.Error())})
		} else {
			readable = append(readable, e)
		}
	}
	if err := r.db.Retry(ctx, func() error { return r.db.Save(ctx, r.recording.ID(), unreadable) }); err != nil {
		return nil, 0, err
	}
	missed := readable
	if r.plan.Cached && len(readable) > 0 {
		hit, err := retried(ctx, r.db, func() ([]bool, error) { return r.db.Reuse(ctx, r.recording.ID(), r.pairsOf(readable)) })
		if err != nil {
			return nil, 0, err
		}
		missed = without(readable, hit)
	}
	needed := map[string][]byte{}
	for _, e := range missed {
		needed[e.InputHash] = e.file.content
		tasks = append(tasks, task{e.Task, startWeight + int64(len(e.file.content))})
	}
	return tasks, len(readable) - len(missed), r.db.Retry(ctx, func() error { return r.db.PutInputs(ctx, needed) })
}
