package runplan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
)

// EngineFlags chooses a run's engine, and the checkout that it was built from.
type EngineFlags struct {
	Engine, Repo, Branch string
	DefaultRepo          string // if neither a flag nor bench.toml names one
}

// Choose returns the command that starts the engine, and files c's run under the engine's
// series and commit. The warning, if any, says why the run's place in history may surprise.
func (f EngineFlags) Choose(ctx context.Context, file *config.File, given Given, c *runner.Config) (command, warning string, err error) {
	chosen, err := file.Engine(f.Engine)
	if err != nil {
		return "", "", err
	}
	UnlessGiven(given, "series", &c.Run.Series, chosen.Series)
	UnlessGiven(given, "cache-key", &c.CacheKey, chosen.CacheKey)
	UnlessGiven(given, "repo", &f.Repo, chosen.Repo)
	chosen.Dir = cmp.Or(f.Repo, chosen.Dir)
	repo := git.Repo(cmp.Or(f.Repo, f.DefaultRepo))
	if repo == "" {
		return chosen.Resolved(), "", nil
	}
	if err := labelFromGit(ctx, &c.Run, repo, cmp.Or(f.Branch, chosen.Branch)); err != nil {
		return "", "", err
	}
	return chosen.Resolved(), historyWarning(c.Run, repo), nil
}

// labelFromGit gives a run the checkout's commit, and that commit's hash and date unless it has its own.
func labelFromGit(ctx context.Context, run *record.Run, repo git.Repo, branch string) error {
	// The variable may be about another repository than the engine's, so it only ever helps.
	target := os.Getenv("GITHUB_BASE_REF")
	if branch == "" && target != "" && repo.HasBranch(ctx, target) {
		branch = target
	}
	source, date, err := repo.Head(ctx, branch, run.PR != 0)
	if err != nil {
		return err
	}
	run.Source = source
	run.Revision = cmp.Or(run.Revision, source.Commit)
	if run.Date.IsZero() && !source.Dirty {
		run.Date = date
	}
	return nil
}

func historyWarning(run record.Run, repo git.Repo) string {
	source := run.Source
	switch {
	case run.Series == "" || run.PR != 0:
	case source.Dirty:
		return fmt.Sprintf("%s has uncommitted changes, so this run stays out of the history of %q", repo, run.Series)
	case source.MergeBase == "" && source.Count > 0:
		return fmt.Sprintf("no main branch that shares history with %.12s was found, so it is taken to be on one; --branch names it", source.Commit)
	case source.Branched():
		return fmt.Sprintf("%.12s is not on the main branch, yet this run enters the history of %q, where it can open regressions but ends none of the main branch; --pr keeps it out, and --branch names another main branch", source.Commit, run.Series)
	}
	return ""
}

// Open opens an engine whose runs do not record a commit, as those of a diff or on a worker,
// and says where it came from. A cacheKey from a flag wins over the one in bench.toml.
func Open(ctx context.Context, chosen config.Engine, cacheKey string, timeout time.Duration) (engine.Engine, record.Origin, error) {
	origin := record.Origin{CacheKey: cmp.Or(cacheKey, chosen.CacheKey)}
	e, err := engines.Open(ctx, chosen.Resolved(), timeout)
	if err != nil || !e.Identity().Opaque || chosen.Repo == "" {
		return e, origin, err
	}
	checkout, _, err := git.Repo(chosen.Repo).Head(ctx, "", false)
	// A checkout that cannot be read says no more of the engine than one with uncommitted changes.
	origin.Checkout = record.Source{Commit: checkout.Commit, Dirty: checkout.Dirty || err != nil}
	return e, origin, nil
}

// WorkerFlags holds the flags of a worker.
type WorkerFlags struct {
	Engines, Builds    []string // commands or names in bench.toml; and names only
	CacheKey, Revision string
	Jobs               int
}

// Config describes the worker, but for its home and its output.
func (f WorkerFlags) Config(file *config.File, given Given) (runner.WorkerConfig, error) {
	c := runner.WorkerConfig{Jobs: f.Jobs, CacheKey: f.CacheKey}
	if len(f.Engines)+len(f.Builds) == 0 {
		return c, errors.New("a worker needs an engine: give --engine E, or --build NAME for one in " + config.Name)
	}
	UnlessGiven(given, "jobs", &c.Jobs, cmp.Or(file.Jobs, c.Jobs))
	for _, text := range f.Engines {
		chosen, err := file.Engine(text)
		if err != nil {
			return c, err
		}
		c.Engines = append(c.Engines, func(ctx context.Context) (runner.LocalEngine, error) {
			e, origin, err := Open(ctx, chosen, f.CacheKey, file.Timeout)
			return runner.LocalEngine{Engine: e, Origin: origin, Revision: f.Revision}, err
		})
	}
	for _, name := range f.Builds {
		chosen, err := file.Engine(name)
		if err != nil {
			return c, err
		}
		c.Builds = append(c.Builds, chosen)
	}
	return c, nil
}
