package runner

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/worktree"
	"github.com/occubench/occubench/store"
)

// builder builds one engine for a worker. All that it takes from a run is a commit's hash.
type builder struct {
	engine config.Engine
	turn   *semaphore.Weighted // each build replaces the one before, so runs take turns
	tree   *worktree.Tree
	commit string // of built
	built  worktree.Built
}

func openBuilder(ctx context.Context, home string, e config.Engine, log *progress) (*builder, error) {
	tree, err := worktree.Open(ctx, home, e, "worker", noteWriter{log})
	return &builder{engine: e, turn: semaphore.NewWeighted(1), tree: tree}, err
}

// noteWriter passes whole lines on as notes.
type noteWriter struct{ log *progress }

func (w noteWriter) Write(line []byte) (int, error) {
	w.log.note("%s", strings.TrimSuffix(string(line), "\n"))
	return len(line), nil
}

// with builds the run's commit, unless that was the last one built, and keeps it for use.
func (b *builder) with(ctx context.Context, offer store.Offer, building func(), use func(engine.Engine) error) error {
	if offer.Recipe != recipeOf(b.engine) {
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
	// Two builds of one commit seldom have the same fingerprint, so this is all that can be checked.
	if version := b.built.Identity().Version; version != offer.Engine.Version {
		return declined("its build of %.12s is %s, and the run's is %s", offer.Commit, version, offer.Engine.Version)
	}
	if !sameCacheKey(offer, b.built.CacheKey) {
		return errOtherCacheKey
	}
	err := use(b.built.Engine)
	if ctx.Err() == nil {
		b.commit = "" // the build may be what is wrong
	}
	return err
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
