package runner

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// DefaultWorkerWait leaves time for a machine to boot.
const DefaultWorkerWait = 10 * time.Minute

// Config describes a run.
type Config struct {
	record.Origin // of the engine

	Run      record.Run     // as the user gave it; the engine's identity is filled in
	Options  engine.Options // without target, depth and retarget, which Run has; more than one timing bypasses the cache
	Launches launch.Rules   // those of bench.toml for this corpus
	Jobs     int            // files measured at once; by default one per core
	NoCache  bool           // neither read nor write the cache
	Progress io.Writer      // nil for silence

	// TimeOnlyIfFree gives up Options.Timings where the engine needs a further process for them.
	TimeOnlyIfFree bool

	NoResume    bool          // start afresh, even if the same run was interrupted
	WorkersOnly bool          // measure nothing in this process
	WorkerWait  time.Duration // how long nobody may be working; by default DefaultWorkerWait
	// Buildable is the engine's entry in bench.toml, if it was built from Run.Source.Commit
	// as that entry says. Workers that have the same entry may then build their own.
	Buildable config.Engine
}

// Plan is a run that is yet to be made, by an engine that is yet to be given.
type Plan struct {
	Config
	Files *corpus.Corpus
	// These are set if the targets come from RUN lines.
	RunLines     corpus.RunLines
	TargetFilter []string
}

// EngineOptions is Options with what the run says, but still without a target.
func (c Config) EngineOptions() engine.Options {
	c.Options.Depth, c.Options.Retarget = c.Run.Depth, c.Run.Retarget
	return c.Options
}

// complete checks the config, and fills in defaults.
func (c Config) complete(e engine.Engine, files *corpus.Corpus) (Config, error) {
	var names []string
	for _, name := range c.Run.Targets {
		target, err := engine.TargetNamed(name)
		if err != nil {
			return c, err
		}
		if !slices.Contains(names, target.ID()) {
			names = append(names, target.ID())
		}
	}
	c = c.withDefaults(e, files)
	switch {
	case len(names) == 0:
		return c, errors.New("a run needs at least one target")
	case c.Run.Depth != engine.Full && c.Run.Depth != engine.Sched:
		return c, fmt.Errorf("unknown depth %q; it is %s or %s", c.Run.Depth, engine.Full, engine.Sched)
	case c.Run.RunLines && c.Run.Engine.RoundTrip:
		return c, errors.New("the flags of RUN lines are for an llc, so the native engine cannot follow them")
	case c.Jobs < 0:
		return c, fmt.Errorf("cannot run %d jobs at once", c.Jobs)
	case c.WorkersOnly && !c.knowsEngine():
		return c, fmt.Errorf("%s, so a worker cannot tell that it has the same", record.WhyUnknown(c.Run, c.Origin))
	}
	if costly, ok := e.(engine.CostlyTimer); ok && c.TimeOnlyIfFree && costly.TimingTakesProcess(c.EngineOptions()) {
		c.Options.Timings = 0
	}
	c.Run.Targets = names
	return c, nil
}

func (c Config) jobs() int { return cmp.Or(c.Jobs, runtime.GOMAXPROCS(0)) }

func (c Config) withDefaults(e engine.Engine, files *corpus.Corpus) Config {
	c.Run.Engine = e.Identity()
	c.Run.Depth = cmp.Or(c.Run.Depth, engine.Full)
	c.Run.Corpus = cmp.Or(c.Run.Corpus, files.Name)
	c.Jobs = c.jobs()
	c.WorkerWait = cmp.Or(c.WorkerWait, DefaultWorkerWait)
	if c.Progress == nil {
		c.Progress = io.Discard
	}
	return c
}

// knowsEngine reports whether the same engine can be recognised at another time or place.
func (c Config) knowsEngine() bool { return record.EngineKey(c.Run, c.Origin) != "" }

func (c Config) wantsCache() bool { return !c.NoCache && c.Options.Timings <= 1 }

// takesWorkers is false for repeated timings that this machine has a part in.
func (c Config) takesWorkers() bool {
	return c.WorkersOnly || c.knowsEngine() && c.Options.Timings <= 1
}

func (c Config) plan() (store.Plan, error) {
	bench, err := thisBench()
	p := store.Plan{Bench: bench, Options: c.EngineOptions(), Cached: c.wantsCache() && c.knowsEngine(), EngineKey: record.EngineKey(c.Run, c.Origin)}
	if source := c.Run.Source; c.Buildable.Name != "" && source.Commit != "" && !source.Dirty {
		p.Buildable, p.Recipe = c.Buildable.Name, c.Buildable.Recipe()
	}
	return p, err
}

func thisBench() (string, error) {
	digest, err := process.SelfDigest()
	if err != nil {
		return "", fmt.Errorf("identifying this build of bench: %w", err)
	}
	return hex.EncodeToString(digest), nil
}
