package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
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

// shift is a crew's work for one run.
type shift struct {
	*crew
	offer  store.Offer
	engine engine.Engine
	keys   cacheKeys
}

// do measures a job and stores the results. If it is cut short, it still stores what it has.
func (s shift) do(ctx context.Context, row *river.Job[store.Job]) (err error) {
	// River would swallow it, and the job would come round for ever.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("bench panicked while working on a job: %v", cause)
		}
	}()
	job := row.Args
	if err := cmp.Or(ctx.Err(), s.check(job)); err != nil {
		return err
	}
	if row.Attempt > 1 {
		var pairs []store.Pair
		for _, t := range job.Tasks {
			pairs = append(pairs, s.keys.pair(t))
		}
		has, err := retried(ctx, s.db, func() ([]bool, error) { return s.db.Has(ctx, job.Run, pairs) })
		if err != nil {
			return err
		}
		job.Tasks = without(job.Tasks, has)
	}
	lasting, cancel := withGrace(ctx)
	defer cancel()
	out := &outbox{store: func(results []store.Measured) error {
		return s.db.Retry(ctx, func() error { return s.db.Save(lasting, job.Run, results) })
	}}
	err = s.measure(ctx, job, out)
	if err := cmp.Or(err, out.flush()); err != nil {
		return err
	}
	return s.db.Retry(ctx, func() error { return s.db.DeleteJob(lasting, row.ID) })
}

// check holds a job to its run's row, since a role that may not alter the run may have written it.
func (s shift) check(job store.Job) error {
	if job.Run != s.offer.Run {
		return fmt.Errorf("a job on the queue of run %d is for run %d", s.offer.Run, job.Run)
	}
	for _, t := range job.Tasks {
		if !slices.Contains(s.offer.Targets, t.Target) || !slices.Contains([]engine.Format{engine.IR, engine.Bitcode, engine.MIR}, t.Format) {
			return fmt.Errorf("a job asks for the target %q and the format %q, which run %d does not have", t.Target, t.Format, job.Run)
		}
	}
	return nil
}

func (s shift) measure(ctx context.Context, job store.Job, out *outbox) error {
	contents, err := retried(ctx, s.db, func() (map[string][]byte, error) { return s.db.JobInputs(ctx, job) })
	if err != nil {
		return err
	}
	for hash, content := range contents {
		if inputfile.Hash(content) != hash {
			return fmt.Errorf("the stored input %s does not have that hash; delete its row from the table inputs", hash)
		}
	}
	suspicions, err := retried(ctx, s.db, func() ([]store.Suspicion, error) { return s.db.Suspicions(ctx, job) })
	if err != nil {
		return err
	}
	for i, t := range job.Tasks {
		content, ok := contents[t.InputHash]
		if !ok {
			continue // the database has lost it, and the run's next pass stores it again
		}
		if suspicions[i].Losses >= suspectLosses {
			err = s.measureSuspect(ctx, t, content, suspicions[i].Strikes, out)
		} else {
			err = s.withSlots(ctx, 1, func() error { return s.measureTask(ctx, t, content, out) })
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

func (s shift) withSlots(ctx context.Context, n int, do func() error) error {
	if err := s.slots.Acquire(ctx, int64(n)); err != nil {
		return err
	}
	defer s.slots.Release(int64(n))
	return do()
}

func (s shift) measureTask(ctx context.Context, t store.Task, content []byte, out *outbox) (err error) {
	options := s.offer.Options
	if options.Target, err = targets.Lookup(t.Target); err != nil {
		return err
	}
	result, err := measureFile(ctx, s.engine, engine.Input{Name: string(t.Path), Format: t.Format, Content: content}, options)
	if err == nil {
		out.add(s.keys.pair(t), result)
	}
	return err
}

// measureSuspect gives a task the whole process, and leaves word first, as it may not survive.
func (s shift) measureSuspect(ctx context.Context, t store.Task, content []byte, strikes int, out *outbox) error {
	if strikes >= maxStrikes {
		out.add(s.keys.pair(t), engine.FileResult(engine.Crashed, fmt.Sprintf("bench itself died %d times while measuring only this file", maxStrikes)))
		return nil
	}
	if err := out.flush(); err != nil {
		return err
	}
	lasting, cancel := withGrace(ctx)
	defer cancel()
	setStrikes := func(n int) error {
		return s.db.Retry(ctx, func() error { return s.db.SetStrikes(lasting, s.offer.Run, t, n) })
	}
	return s.withSlots(ctx, s.size, func() error {
		if err := setStrikes(strikes + 1); err != nil {
			return err
		}
		return cmp.Or(s.measureTask(ctx, t, content, out), out.flush(), setStrikes(0))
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
