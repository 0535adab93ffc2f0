package runner

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/worktree"
	"github.com/occubench/occubench/store"
)

// builder builds one engine for a worker. All that it takes from a run is a commit's hash.
type builder struct {
	engine   config.Engine
	cacheKey string              // from the flag
	turn     *semaphore.Weighted // each build replaces the one before, so runs take turns
	tree     *worktree.Tree
	commit   string // of built
	built    worktree.Built
}

func openBuilder(ctx context.Context, home string, e config.Engine, cacheKey string, log *progress) (*builder, error) {
	tree, err := worktree.Open(ctx, home, e, "worker", noteWriter{log})
	return &builder{engine: e, cacheKey: cacheKey, turn: semaphore.NewWeighted(1), tree: tree}, err
}

// noteWriter passes whole lines on as notes.
type noteWriter struct{ log *progress }

func (w noteWriter) Write(line []byte) (int, error) {
	w.log.note("%s", strings.TrimSuffix(string(line), "\n"))
	return len(line), nil
}

// with builds the run's commit, unless that was the last one built, and keeps it for use.
func (b *builder) with(ctx context.Context, offer store.Offer, building func(), use useEngine) error {
	if offer.Recipe != b.engine.Recipe() {
		return declined("its %s has another command or build for %q than the run's", config.Name, b.engine.Name)
	}
	building()
	if err := b.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.turn.Release(1)
	if b.commit == "" || b.commit != offer.Commit {
		if err := b.build(ctx, offer); err != nil {
			return err
		}
	}
	// Two builds of one commit seldom have the same fingerprint. So ours must have the run's
	// version, and the run's key but for the fingerprint. It caches under a key of its own.
	if version := b.built.Identity().Version; version != offer.Engine.Version {
		return declined("its build of %.12s is %s, and the run's is %s", offer.Commit, version, offer.Engine.Version)
	}
	run := record.Run{Engine: offer.Engine, Source: record.Source{Commit: offer.Commit}}
	origin, ok := b.originWithKey(run, offer.EngineKey)
	if !ok {
		return errOtherKey
	}
	run.Engine = b.built.Identity()
	err := use(b.built.Engine, record.EngineKey(run, origin))
	if ctx.Err() == nil {
		b.commit = "" // the build may be what is wrong
	}
	return err
}

// originWithKey returns the origin of our build under which the run would have the key that it has.
// The worker's --cache-key may be meant for another of its engines, so it is also tried without.
func (b *builder) originWithKey(run record.Run, want string) (record.Origin, bool) {
	for _, cacheKey := range []string{b.cacheKey, ""} {
		origin := b.built.Origin(cacheKey)
		if want != "" && record.EngineKey(run, origin) == want {
			return origin, true
		}
	}
	return record.Origin{}, false
}

func (b *builder) build(ctx context.Context, offer store.Offer) (err error) {
	if _, err := b.tree.Update(ctx); err != nil {
		return err
	}
	if !b.tree.Trusts(ctx, offer.Commit) {
		return declined("it builds only commits on the branch of %q or under a tag, and %.40q is not one", b.engine.Name, offer.Commit)
	}
	b.commit = ""
	b.built, err = b.tree.Build(ctx, offer.Commit, offer.Options.Timeout)
	if _, broken := errors.AsType[*worktree.BuildError](err); broken {
		return declined("%v", err)
	}
	if err == nil {
		b.commit = offer.Commit
	}
	return err
}
