package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/store"
)

var errNobodyWorks = errors.New("nobody has worked on the run")

// ownName stands for the run's own process among its workers.
const ownName = "this process"

// settleTime is how long workers get to report, at the start and after the database was away.
const settleTime = 3 * beatInterval

// supervisor keeps a run alive, takes jobs back from dead workers, and says who is working.
type supervisor struct {
	*runner
	known     map[string]store.WorkerStatus
	settled   time.Time // before then, a worker's silence means nothing
	lastLook  time.Time
	lastWork  time.Time
	done      load
	saidAlone bool
}

// supervise returns only with the reason why the run cannot go on.
func (r *runner) supervise(ctx context.Context) error {
	s := supervisor{runner: r, known: map[string]store.WorkerStatus{}, lastLook: time.Now(), lastWork: time.Now()}
	for pause(ctx, beatInterval, nil) {
		tries := 0
		err := r.db.Retry(ctx, func() error {
			tries++
			if tries == 2 {
				r.progress.note("Lost the connection to the database; trying again")
			}
			return s.look(ctx)
		})
		if err != nil {
			return err
		}
		if tries > 1 {
			r.progress.note("The database is back")
		}
	}
	return ctx.Err()
}

// look renews the run's own lease, and queues again the jobs of workers whose lease has ended.
// After a gap in our own looking it first gives them time, since they could not report either.
func (s *supervisor) look(ctx context.Context) error {
	if now := time.Now(); now.Sub(s.lastLook) > settleTime {
		s.settled, s.lastWork = now.Add(settleTime), now // the database was away, or we were stopped
	}
	if err := s.recording.Ping(ctx); err != nil {
		return err
	}
	s.lastLook = time.Now()
	if s.lastLook.Before(s.settled) {
		return nil
	}
	workers, err := s.recording.Workers(ctx)
	if err != nil {
		return err
	}
	s.announce(workers)
	rescued, err := s.recording.Rescue(ctx)
	if err != nil {
		return err
	}
	if rescued > 0 {
		s.progress.note("Queued again the jobs of a worker that fell silent: %d", rescued)
	}
	s.lastLook = time.Now()
	return s.checkAlone(workers)
}

// announce says what has changed among the workers.
func (s *supervisor) announce(workers []store.WorkerStatus) {
	now := map[string]store.WorkerStatus{}
	var working []store.WorkerStatus
	for _, w := range workers {
		if w.ID == s.db.ID {
			w.Name = ownName
		}
		if w.State == store.Working {
			working = append(working, w)
		}
		before := s.known[w.ID]
		now[w.ID] = w
		switch {
		case w.ID == s.db.ID || w.State == before.State && w.Note == before.Note:
		case w.State == store.Working:
			s.progress.note("Worker %s is working, with --jobs %d", w.Name, w.Slots)
		case w.State == store.Building:
			s.progress.note("Worker %s is building the engine", w.Name)
		case w.State == store.Declined, s.saidAlone:
			s.progress.note("Worker %s cannot help: %s", w.Name, w.Note)
		}
	}
	for id, w := range s.known {
		if _, present := now[id]; !present && id != s.db.ID && (w.State == store.Working || w.State == store.Building) {
			s.progress.note("Worker %s has gone", w.Name)
		}
	}
	s.known = now
	s.progress.setWorkers(working)
}

// checkAlone says so when nobody takes the jobs, and in the end gives up.
func (s *supervisor) checkAlone(workers []store.WorkerStatus) error {
	done, waiting := s.progress.standing()
	busy := slices.ContainsFunc(workers, func(w store.WorkerStatus) bool { return len(w.Jobs) > 0 || w.State == store.Building })
	if busy || !waiting || done != s.done {
		s.done, s.lastWork, s.saidAlone = done, time.Now(), false
		return nil
	}
	alone := time.Since(s.lastWork)
	// The jobs of a dead worker come back only after its lease, so others may be idle till then.
	someoneReady := slices.ContainsFunc(workers, func(w store.WorkerStatus) bool { return w.State == store.Working })
	if someoneReady && alone < 2*store.Lease {
		return nil
	}
	if s.config.WorkersOnly && !someoneReady && !s.saidAlone && alone >= min(settleTime, s.config.WorkerWait) {
		s.saidAlone = true
		s.sayAlone(workers)
	}
	if alone >= s.config.WorkerWait {
		return fmt.Errorf("%w for %v (--worker-wait); the same command resumes run %d", errNobodyWorks, s.config.WorkerWait, s.recording.ID())
	}
	return nil
}

func (s *supervisor) sayAlone(workers []store.WorkerStatus) {
	if slices.ContainsFunc(workers, func(w store.WorkerStatus) bool { return w.State == store.Declined }) {
		s.progress.note("No worker can take the jobs; waiting up to %v", s.config.WorkerWait)
		return
	}
	e := s.config.Run.Engine
	command := []string{"bench", "worker", "--engine", e.Command}
	if s.plan.Buildable != "" {
		command = []string{"bench", "worker", "--build", s.plan.Buildable}
	} else if s.config.CacheKey != "" {
		command = append(command, "--cache-key", s.config.CacheKey)
		if e.Opaque && s.config.Run.Revision != "" {
			command = append(command, "--revision", s.config.Run.Revision)
		}
	}
	s.progress.note("No worker has the engine %s; waiting up to %v for one: %s", describe(e), s.config.WorkerWait, process.Quote(command...))
	if e.Opaque && s.plan.Buildable == "" {
		s.progress.note("The engine is a wrapper, so a worker needs it at the same path, and must run in the same working folder")
	}
	for _, w := range workers {
		s.progress.note("Worker %s cannot help: %s", w.Name, w.Note)
	}
}
