package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// measureBatch measures a batch and stores the results, calling measured after
// each task. If it is cut short, it still stores what it has.
func measureBatch(ctx context.Context, db *store.Store, e engine.Engine, b batch, measured func(task)) error {
	if b.Fingerprint != e.Identity().Fingerprint {
		return errors.New("the job is for another engine, or the engine changed during the run")
	}
	results, err := measureTasks(ctx, db, e, b, measured)
	ctx, cancel := withGrace(ctx)
	defer cancel()
	return cmp.Or(err, db.Save(ctx, b.Run, results))
}

// measureTasks returns the results up to the first error.
func measureTasks(ctx context.Context, db *store.Store, e engine.Engine, b batch, measured func(task)) (results []store.Measured, err error) {
	options := b.options()
	var content []byte
	for i, t := range b.Tasks {
		if options.Target, err = targets.Lookup(t.Target); err != nil {
			return results, err
		}
		// A file's targets follow one another, and share one load.
		if i == 0 || t.InputHash != b.Tasks[i-1].InputHash {
			if content, err = db.Input(ctx, t.InputHash); err != nil {
				return results, err
			}
		}
		result, err := measureFile(ctx, e, engine.Input{Name: string(t.Path), Format: t.Format, Content: content}, options)
		if err != nil {
			return results, err
		}
		results = append(results, store.Measured{Pair: t.pair(), Result: result})
		measured(t)
	}
	return results, nil
}

func measureFile(ctx context.Context, e engine.Engine, input engine.Input, options engine.Options) (engine.Result, error) {
	if err := ctx.Err(); err != nil {
		return engine.Result{}, err
	}
	result, err := measureGuarded(ctx, e, input, options)
	// A loaded machine can cause a timeout, so only the second one counts.
	if err == nil && ctx.Err() == nil && slices.ContainsFunc(result.Functions, timedOut) {
		result, err = measureGuarded(ctx, e, input, options)
	}
	// What an engine reports while it is being stopped may be due to the stopping.
	return result, cmp.Or(err, ctx.Err())
}

func timedOut(f engine.Function) bool { return f.Status == engine.Timeout }

// measureGuarded confines a fault in the engine to the file that brought it out.
func measureGuarded(ctx context.Context, e engine.Engine, input engine.Input, options engine.Options) (result engine.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = engine.FileResult(engine.Crashed, fmt.Sprint("the engine panicked: ", cause)), nil
		}
	}()
	if result, err = e.Measure(ctx, input, options); err != nil {
		return result, err
	}
	if flaw := flawIn(result); flaw != "" {
		return engine.FileResult(engine.Crashed, "the engine returned "+flaw), nil
	}
	return result, nil
}

// flawIn names what would make a result lose rows or count wrong ones.
func flawIn(result engine.Result) string {
	if len(result.Functions) == 0 {
		return "no function"
	}
	seen := map[string]bool{}
	for _, f := range result.Functions {
		switch {
		case seen[f.Name]:
			return fmt.Sprintf("the function %q twice", f.Name)
		case !slices.Contains(engine.Statuses(), f.Status):
			return fmt.Sprintf("the unknown status %q", f.Status)
		case f.Name == "" && f.Status == engine.OK:
			return "a measured function without a name"
		}
		seen[f.Name] = true
	}
	return ""
}
