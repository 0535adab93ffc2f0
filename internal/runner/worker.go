package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/store"
)

const (
	offerInterval = 250 * time.Millisecond
	// restInterval is how long a worker leaves a run to others after an error.
	restInterval = 15 * time.Second
)

// WorkerConfig describes a worker.
type WorkerConfig struct {
	Engines  []WorkerEngine
	Builds   []config.Engine // those that it builds at the commit that a run names
	Home     string          // holds the work trees for Builds
	Jobs     int             // files measured at once; by default one per core
	Progress io.Writer       // nil for silence
}

// WorkerEngine is an engine that is on the worker's machine.
type WorkerEngine struct {
	Open     func(context.Context) (engine.Engine, error) // called again, in case it was rebuilt
	CacheKey string
}

// worker serves the runs that the database offers.
type worker struct {
	*crew
	config   WorkerConfig
	bench    string
	log      *progress
	builders map[string]*builder

	opening sync.Mutex
	engines []engine.Engine // one for each of config.Engines
}

// refusal is a reason to leave a run alone for good.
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
	w := &worker{
		crew: newCrew(member, cmp.Or(c.Jobs, runtime.GOMAXPROCS(0))), config: c,
		log: &progress{out: cmp.Or(c.Progress, io.Discard)}, builders: map[string]*builder{},
	}
	if w.bench, err = thisBench(); err != nil {
		return err
	}
	for _, e := range c.Engines {
		opened, err := e.Open(ctx)
		if err != nil {
			return err
		}
		w.engines = append(w.engines, opened)
	}
	for _, e := range c.Builds {
		if w.builders[e.Name] != nil {
			continue
		}
		b, err := openBuilder(ctx, c.Home, e, w.log)
		if err != nil {
			return err
		}
		defer b.shop.Close()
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

// follow serves each run for as long as it is on offer.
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
			if time.Since(run.alive) > store.Lease || !slices.ContainsFunc(offers, func(o store.Offer) bool { return o.Run == id }) {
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
		err := w.withEngine(ctx, offer, fresh, func(e engine.Engine) error {
			if err := w.checkHost(ctx, offer); err != nil {
				return err
			}
			w.log.note("Working on run %d with %s", offer.Run, e.Identity().Command)
			defer w.log.note("Left run %d", offer.Run)
			return w.work(ctx, offer, e, nil)
		})
		if ctx.Err() != nil {
			return
		}
		refused, final := errors.AsType[refusal](err)
		if w.report(offer.Run, cmp.Or(refused.state, store.Declined), err.Error()) {
			w.log.note("Cannot help with run %d: %v", offer.Run, err)
		}
		if final {
			<-ctx.Done()
		}
		if !pause(ctx, restInterval, nil) {
			return
		}
	}
}

// withEngine finds or builds the run's engine. With fresh, it does not trust one that is open.
func (w *worker) withEngine(ctx context.Context, offer store.Offer, fresh bool, use func(engine.Engine) error) error {
	e, cacheKeys := w.find(ctx, offer, fresh)
	b := w.builders[offer.Buildable]
	switch {
	case e == nil && b == nil:
		return refusal{store.Unsuited, w.inventory()}
	case offer.Bench != w.bench:
		return declined("it has the engine, but another build of bench (%.12s, not %.12s); copy the run's executable to it", w.bench, offer.Bench)
	case e != nil && slices.ContainsFunc(cacheKeys, func(key string) bool { return sameCacheKey(offer, key) }):
		return use(e)
	case b != nil:
		return b.with(ctx, offer, func() { w.report(offer.Run, store.Building, "") }, use)
	}
	return errOtherCacheKey
}

var errOtherCacheKey = declined("it has the engine, but not the run's --cache-key")

// sameCacheKey lets a worker's key, which it may have for another engine, pass where none is needed.
func sameCacheKey(offer store.Offer, key string) bool {
	if offer.CacheKey == "" {
		return !offer.Engine.Opaque
	}
	return offer.CacheKey == key
}

// find returns the engine with the run's fingerprint, and the cache keys that it was given.
func (w *worker) find(ctx context.Context, offer store.Offer, fresh bool) (found engine.Engine, cacheKeys []string) {
	w.opening.Lock()
	defer w.opening.Unlock()
	matches := func(e engine.Engine) bool {
		id := e.Identity()
		// The native engine's fingerprint covers bench, which is the difference to point out.
		return id.Fingerprint == offer.Engine.Fingerprint || offer.Bench != w.bench && id.Command == offer.Engine.Command && id.Version == offer.Engine.Version
	}
	if fresh || !slices.ContainsFunc(w.engines, matches) {
		for i, e := range w.config.Engines {
			// One that is being rebuilt does not open. The old one then refuses to measure.
			if opened, err := e.Open(ctx); err == nil {
				w.engines[i] = opened
			}
		}
	}
	for i, e := range w.engines {
		if matches(e) {
			found, cacheKeys = e, append(cacheKeys, w.config.Engines[i].CacheKey)
		}
	}
	return found, cacheKeys
}

func (w *worker) checkHost(ctx context.Context, offer store.Offer) error {
	if offer.Options.Timings <= 1 {
		return nil
	}
	host, err := retried(ctx, w.db, func() (string, error) { return w.db.PinHost(ctx, offer.Run, hostName()) })
	if err == nil && host != hostName() {
		return declined("repeated timings stay on one machine, and this run's are on %s", host)
	}
	return err
}

func (w *worker) inventory() string {
	w.opening.Lock()
	defer w.opening.Unlock()
	var parts []string
	for _, e := range w.engines {
		parts = append(parts, "has "+describe(e.Identity()))
	}
	for _, e := range w.config.Builds {
		parts = append(parts, fmt.Sprintf("builds %q", e.Name))
	}
	return "it " + strings.Join(parts, " and ")
}

func describe(e engine.Identity) string {
	return fmt.Sprintf("%s (%s, fingerprint %.12s)", e.Command, e.Version, e.Fingerprint)
}
