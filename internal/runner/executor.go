package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/store"
)

const (
	// A job's results are stored when they are this large or this old, and at its end.
	heldBytes = 8 << 20
	heldTime  = 5 * time.Second

	// A task that was lost this often is measured alone, so that the next death names it.
	suspectLosses = 2
	// After this many deaths of its own it counts as crashed.
	maxStrikes = 3
)

// executor does the jobs of one run, in the slots of a pool.
type executor struct {
	*pool
	offer  store.Offer
	engine engine.Engine
	keys   cacheKeys
}

// do measures a job and stores the results. If it is cut short, it still stores what it has.
func (x executor) do(ctx context.Context, row *river.Job[store.Job]) (err error) {
	// River would swallow it, and the job would come round for ever.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("bench panicked while working on a job: %v", cause)
		}
	}()
	job := row.Args
	if err := cmp.Or(ctx.Err(), x.check(job)); err != nil {
		return err
	}
	if row.Attempt > 1 {
		var pairs []store.Pair
		for _, t := range job.Tasks {
			pairs = append(pairs, x.keys.pair(t))
		}
		has, err := retried(ctx, x.db, func() ([]bool, error) { return x.db.Has(ctx, job.Run, pairs) })
		if err != nil {
			return err
		}
		job.Tasks = without(job.Tasks, has)
	}
	lasting, cancel := withGrace(ctx)
	defer cancel()
	out := &outbox{store: func(results []store.Measured) error {
		return x.db.Retry(ctx, func() error { return x.db.Save(lasting, job.Run, results) })
	}}
	err = x.measure(ctx, job, out)
	if err := cmp.Or(err, out.flush()); err != nil {
		return err
	}
	return x.db.Retry(ctx, func() error { return x.db.DeleteJob(lasting, row.ID) })
}

// check holds a job to its run's row, since a role that may not alter the run may have written it.
func (x executor) check(job store.Job) error {
	if job.Run != x.offer.Run {
		return fmt.Errorf("a job on the queue of run %d is for run %d", x.offer.Run, job.Run)
	}
	for _, t := range job.Tasks {
		if !slices.Contains(x.offer.Targets, t.Target) || !slices.Contains([]engine.Format{engine.IR, engine.Bitcode, engine.MIR}, t.Format) {
			return fmt.Errorf("a job asks for the target %q and the format %q, which run %d does not have", t.Target, t.Format, job.Run)
		}
	}
	return nil
}

func (x executor) measure(ctx context.Context, job store.Job, out *outbox) error {
	contents, err := retried(ctx, x.db, func() (map[string][]byte, error) { return x.db.JobInputs(ctx, job) })
	if err != nil {
		return err
	}
	for hash, content := range contents {
		if launch.Hash(launch.Unpack(hash, content)) != hash {
			return fmt.Errorf("the stored input %s does not have that hash; delete its row from the table inputs", hash)
		}
	}
	suspicions, err := retried(ctx, x.db, func() ([]store.Suspicion, error) { return x.db.Suspicions(ctx, job) })
	if err != nil {
		return err
	}
	for i, t := range job.Tasks {
		content, ok := contents[t.InputHash]
		if !ok {
			continue // the database has lost it, and the run's next pass stores it again
		}
		if suspicions[i].Losses >= suspectLosses {
			err = x.measureSuspect(ctx, t, content, suspicions[i].Strikes, out)
		} else {
			err = x.withSlots(ctx, 1, func() error { return x.measureTask(ctx, t, content, out) })
		}
		if err == nil && out.isFull() {
			err = out.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x executor) withSlots(ctx context.Context, n int, do func() error) error {
	if err := x.slots.Acquire(ctx, int64(n)); err != nil {
		return err
	}
	defer x.slots.Release(int64(n))
	return do()
}

func (x executor) measureTask(ctx context.Context, t store.Task, content []byte, out *outbox) (err error) {
	options := x.offer.Options
	if options.Target, err = engine.TargetNamed(t.Target); err != nil {
		return err
	}
	in := launch.Unpack(t.InputHash, content)
	in.Name, in.Format, in.Launches = string(t.Path), t.Format, append(in.Launches, t.Launches...)
	result, err := measureFile(ctx, x.engine, in, options)
	if err == nil {
		out.add(x.keys.pair(t), result)
	}
	return err
}

// measureSuspect gives a task the whole process, and leaves word first, as it may not survive.
func (x executor) measureSuspect(ctx context.Context, t store.Task, content []byte, strikes int, out *outbox) error {
	if strikes >= maxStrikes {
		out.add(x.keys.pair(t), engine.FileResult(engine.Crashed, fmt.Sprintf("bench itself died %d times while measuring only this file", maxStrikes)))
		return nil
	}
	if err := out.flush(); err != nil {
		return err
	}
	lasting, cancel := withGrace(ctx)
	defer cancel()
	setStrikes := func(n int) error {
		return x.db.Retry(ctx, func() error { return x.db.SetStrikes(lasting, x.offer.Run, t, n) })
	}
	return x.withSlots(ctx, x.size, func() error {
		if err := setStrikes(strikes + 1); err != nil {
			return err
		}
		return cmp.Or(x.measureTask(ctx, t, content, out), out.flush(), setStrikes(0))
	})
}

// outbox holds results until they are worth a transaction.
type outbox struct {
	store   func([]store.Measured) error
	results []store.Measured
	bytes   int
	since   time.Time
}

func (o *outbox) add(pair store.Pair, result engine.Result) {
	const functionBytes = 256
	if len(o.results) == 0 {
		o.since = time.Now()
	}
	o.results = append(o.results, store.Measured{Pair: pair, Result: result})
	o.bytes += functionBytes * len(result.Functions)
	for _, listing := range result.Listings {
		o.bytes += len(listing.Scheduled) + len(listing.Code)
	}
}

func (o *outbox) isFull() bool { return o.bytes >= heldBytes || time.Since(o.since) >= heldTime }

func (o *outbox) flush() error {
	results := o.results
	o.results, o.bytes = nil, 0
	return o.store(results)
}
