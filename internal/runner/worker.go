package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

const (
	offerInterval = 250 * time.Millisecond
	// restInterval is how long a worker leaves a run to others after an error.
	restInterval = 15 * time.Second
	// recheckInterval is how often it looks whether an engine has become the run's, by a rebuild.
	recheckInterval = time.Minute
)

// WorkerConfig describes a worker.
type WorkerConfig struct {
	// Engines opens those that are on this machine. Each is called again, in case it was rebuilt.
	Engines  []func(context.Context) (LocalEngine, error)
	Builds   []config.Engine // those that it builds at the commit that a run names
	CacheKey string          // for Builds, in place of their own
	Home     string          // holds the work trees for Builds
	Jobs     int             // files measured at once; by default one per core
	Progress io.Writer       // nil for silence
}

// LocalEngine is an engine that is on the worker's machine.
type LocalEngine struct {
	engine.Engine
	Origin   record.Origin
	Revision string // as the user gave it
}

// worker serves the runs that the database offers.
type worker struct {
	*pool
	config   WorkerConfig
	bench    string
	log      *progress
	builders map[string]*builder

	opening sync.Mutex
	engines []LocalEngine // one for each of config.Engines
}

// refusal is a reason to leave a run alone that trying again would not change.
type refusal struct {
	state  store.WorkerState
	reason string
}

func (r refusal) Error() string { return r.reason }

func declined(format string, args ...any) error {
	return refusal{store.Declined, fmt.Sprintf(format, args...)}
}

// Work takes jobs for the worker's engines until ctx ends, and then hands back those
// that it holds. It outlasts failures of the database and of its engines.
func Work(ctx context.Context, db *store.Store, c WorkerConfig) error {
	member, err := db.Join(ctx)
	if err != nil {
		return err
	}
	defer member.Close()
	may, err := retried(ctx, member, func() (bool, error) { return member.MayWork(ctx) })
	if err != nil {
		return err
	}
	if !may {
		return errors.New("this database role may only read; a worker needs one from bench db grant --writer or --pull-request")
	}
	w := &worker{
		pool: newPool(member, cmp.Or(c.Jobs, runtime.GOMAXPROCS(0))), config: c,
		log: &progress{out: cmp.Or(c.Progress, io.Discard)}, builders: map[string]*builder{},
	}
	if w.bench, err = thisBench(); err != nil {
		return err
	}
	for _, open := range c.Engines {
		opened, err := open(ctx)
		if err != nil {
			return err
		}
		w.engines = append(w.engines, opened)
	}
	for _, e := range c.Builds {
		if w.builders[e.Name] != nil {
			continue
		}
		b, err := openBuilder(ctx, c.Home, e, c.CacheKey, w.log)
		if err != nil {
			return err
		}
		defer b.tree.Close()
		w.builders[e.Name] = b
	}
	w.log.note("Worker %s is waiting for jobs, with --jobs %d; %s", w.name, w.size, w.inventory())

	// The heartbeat goes on until the last job is handed back.
	beating, stopBeating := context.WithCancel(context.WithoutCancel(ctx))
	var heart sync.WaitGroup
	heart.Go(func() { w.beat(beating) })
	w.follow(ctx)
	stopBeating()
	heart.Wait()
	// If this fails, the runs see the worker go when its lease ends.
	_ = member.Beat(context.WithoutCancel(ctx), nil)
	return nil
}

// follow serves each run for as long as it is on offer. It polls the offers, starts a goroutine
// for each new run, and stops that when the run has ended or its process has been gone for a lease.
func (w *worker) follow(ctx context.Context) {
	type served struct {
		stop  func()
		alive time.Time
	}
	runs := map[int64]*served{}
	var group sync.WaitGroup
	defer group.Wait()
	for away := false; ctx.Err() == nil; pause(ctx, offerInterval, nil) {
		offers, err := retried(ctx, w.db, func() ([]store.Offer, error) {
			offers, err := w.db.Offers(ctx)
			if err != nil && !away && ctx.Err() == nil {
				away = true
				w.log.note("Trying again after this: %v", err)
			}
			return offers, err
		})
		if err != nil {
			continue
		}
		for _, offer := range offers {
			if runs[offer.Run] == nil && offer.Alive {
				serving, cancel := context.WithCancel(ctx)
				ended := make(chan struct{})
				runs[offer.Run] = &served{stop: func() { cancel(); <-ended }}
				group.Go(func() {
					defer close(ended)
					w.serve(serving, offer)
				})
			}
			// A run gets a lease's time to connect again, too.
			if run := runs[offer.Run]; run != nil && (offer.Alive || away) {
				run.alive = time.Now()
			}
		}
		if away {
			away = false
			w.log.note("The database is back")
		}
		for id, run := range runs {
			offered := slices.ContainsFunc(offers, func(o store.Offer) bool { return o.Run == id })
			if !offered || time.Since(run.alive) > store.Lease {
				run.stop()
				delete(runs, id)
			}
		}
	}
}

// serve works for a run, or tells it why not, until ctx ends.
func (w *worker) serve(ctx context.Context, offer store.Offer) {
	defer w.forget(offer.Run)
	for fresh := false; ; fresh = true {
		err := w.withEngine(ctx, offer, fresh, func(e engine.Engine, engineKey string) error {
			offer, err := forThisHost(ctx, w.db, offer)
			if err != nil {
				return err
			}
			w.log.note("Working on run %d with %s", offer.Run, e.Identity().Command)
			defer w.log.note("Left run %d", offer.Run)
			return w.work(ctx, offer, e, engineKey, nil)
		})
		if ctx.Err() != nil {
			return
		}
		refused, _ := errors.AsType[refusal](err)
		isNews := w.report(offer.Run, cmp.Or(refused.state, store.Declined), err.Error())
		if isNews {
			w.log.note("Cannot help with run %d: %v", offer.Run, err)
		}
		rest := restInterval
		switch refused.state {
		case store.Declined:
			<-ctx.Done()
		case store.Unsuited:
			rest = recheckInterval
		}
		if !pause(ctx, rest, nil) {
			return
		}
	}
}
