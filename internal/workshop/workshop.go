// Package workshop builds revisions of an engine, in work trees that belong to bench.
// The user's own checkout is never changed.
package workshop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/record"
)

// Workshop is one work tree of an engine's repository, held by this process until Close.
// It is not safe for concurrent use, and each build replaces the one before.
type Workshop struct {
	// Mirror has the branches and tags of the engine's repository, as of the last Update.
	Mirror git.Repo

	engine   config.Engine
	url      string
	dir      string // of the mirror and all of its work trees
	tree     string
	lock     *os.File
	progress io.Writer
}

// Open takes the work tree that is kept under home for a purpose, such as "nightly". The
// tree lasts, so that builds are incremental. Open waits while another process has it.
func Open(ctx context.Context, home string, e config.Engine, purpose string, progress io.Writer) (*Workshop, error) {
	url, err := origin(ctx, e)
	if err != nil {
		return nil, err
	}
	w := &Workshop{engine: e, url: url, progress: progress}
	digest := sha256.Sum256([]byte(e.Name + "\n" + git.Redact(url)))
	if w.dir, err = filepath.Abs(filepath.Join(home, "workshops", fmt.Sprintf("%x", digest[:6]))); err != nil {
		return nil, err
	}
	w.Mirror, w.tree = git.Repo(filepath.Join(w.dir, "mirror.git")), filepath.Join(w.dir, purpose)
	if err := os.MkdirAll(string(w.Mirror), 0o755); err != nil {
		return nil, err
	}
	w.lock, err = w.await(ctx, w.tree+".lock", "the "+purpose+" work tree")
	return w, err
}

// Close lets other processes have the work tree.
func (w *Workshop) Close() error { return disk.ReleaseLock(w.lock) }

// origin is where revisions come from: the engine's url, or its checkout's origin, or the checkout.
func origin(ctx context.Context, e config.Engine) (string, error) {
	switch {
	case e.Name == "":
		return "", fmt.Errorf("%s has no engine %q; one that bench builds needs an [engines.NAME] table with repo or url, and build", config.Name, e.Command)
	case e.URL == "" && e.Repo == "":
		return "", fmt.Errorf("the engine %q has neither repo nor url in %s, so its revisions cannot be built", e.Name, config.Name)
	}
	url, from := e.URL, "."
	if url == "" {
		if _, err := git.Repo(e.Repo).Run(ctx, "rev-parse", "--git-dir"); err != nil {
			return "", err
		}
		remote, _ := git.Repo(e.Repo).Run(ctx, "remote", "get-url", "origin")
		url, from = cmp.Or(remote, "."), e.Repo
	}
	if config.IsRemote(url) || filepath.IsAbs(url) {
		return url, nil
	}
	return filepath.Abs(filepath.Join(from, url))
}

func (w *Workshop) await(ctx context.Context, path, what string) (*os.File, error) {
	file, err := disk.OpenLock(path)
	if err != nil {
		return nil, err
	}
	locked, err := disk.TryLock(file, disk.Exclusive)
	if err == nil && !locked {
		fmt.Fprintf(w.progress, "Waiting for another bench, which is using %s of %q\n", what, w.engine.Name)
		err = disk.AwaitLock(ctx, file, disk.Exclusive)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// defaultRef keeps what the repository's HEAD was at the last fetch.
const defaultRef = "refs/bench/default"

// Update fetches all branches and tags, and returns the newest commit of the engine's branch.
func (w *Workshop) Update(ctx context.Context) (tip string, err error) {
	lock, err := w.await(ctx, filepath.Join(w.dir, "mirror.lock"), "the mirror")
	if err != nil {
		return "", err
	}
	defer disk.ReleaseLock(lock)
	if _, err := w.Mirror.Run(ctx, "init", "--quiet", "--bare", "."); err != nil {
		return "", err
	}
	// The URL may hold a password, so it is not kept as a remote or in FETCH_HEAD.
	fetch := []string{"fetch", "--quiet", "--prune", "--update-shallow", "--no-write-fetch-head", "--", w.url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	if w.engine.Branch == "" {
		fetch = append(fetch, "+HEAD:"+defaultRef)
	}
	if _, err := w.Mirror.Run(ctx, fetch...); err != nil {
		return "", fmt.Errorf("updating the engine %q: %w", w.engine.Name, err)
	}
	return w.tip(ctx)
}

// tip prefers the usual names to HEAD, which in a checkout is whatever its owner is working on.
func (w *Workshop) tip(ctx context.Context) (tip string, err error) {
	refs := []string{"refs/heads/" + w.engine.Branch}
	if w.engine.Branch == "" {
		refs = []string{"refs/heads/main", "refs/heads/master", "refs/heads/trunk", defaultRef}
	}
	for _, ref := range refs {
		if tip, err = w.Mirror.Resolve(ctx, ref); err == nil {
			return tip, nil
		}
	}
	return "", fmt.Errorf("%s has no branch %q", git.Redact(w.url), w.engine.Branch)
}

// Resolve is for a revision that the user names. One that was never pushed comes from their checkout.
func (w *Workshop) Resolve(ctx context.Context, revision string) (string, error) {
	hash, err := w.Mirror.Resolve(ctx, revision)
	if err == nil || w.engine.Repo == "" {
		return hash, err
	}
	checkout, pathErr := filepath.Abs(w.engine.Repo)
	if hash, err = git.Repo(checkout).Resolve(ctx, revision); err != nil || pathErr != nil {
		return "", cmp.Or(pathErr, err)
	}
	_, err = w.Mirror.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", checkout, hash)
	return hash, err
}

// Trusts reports whether text is the hash of a commit on the engine's branch or under a tag.
// Building runs the commit's code, so a commit that someone else names must pass this.
func (w *Workshop) Trusts(ctx context.Context, text string) bool {
	tip, err := w.tip(ctx)
	if err != nil || !git.IsHash(text) {
		return false
	}
	if hash, err := w.Mirror.Resolve(ctx, text); err != nil || hash != text {
		return false
	}
	beyond, err := w.Mirror.Commits(ctx, "--max-count=1", text, "--not", tip, "--tags")
	return err == nil && len(beyond) == 0
}

// Label returns what a run of a commit is filed under: series, revision, date and source.
func (w *Workshop) Label(ctx context.Context, commit string) (run record.Run, err error) {
	if run.Source, run.Date, err = w.Mirror.Commit(ctx, commit); err != nil {
		return run, err
	}
	run.Series, run.Revision = w.engine.Series, commit
	run.Source.Ancestry, err = w.Mirror.Ancestry(ctx, run.Source, false)
	return run, err
}

// checkOut moves the work tree to a commit. What a build left in it stays.
func (w *Workshop) checkOut(ctx context.Context, commit string) error {
	tree := git.Repo(w.tree)
	if link, err := os.ReadFile(filepath.Join(w.tree, ".git")); err == nil {
		// We hold the tree, so any lock of git's is from a process that was killed.
		state := strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
		os.Remove(filepath.Join(state, "index.lock"))
		os.Remove(filepath.Join(state, "HEAD.lock"))
		if _, err = tree.Run(ctx, "checkout", "--quiet", "--force", "--detach", commit); err == nil || ctx.Err() != nil {
			return err
		}
	}
	if err := os.RemoveAll(w.tree); err != nil {
		return err
	}
	_, err := w.Mirror.Run(ctx, "worktree", "add", "--quiet", "--force", "--force", "--detach", w.tree, commit)
	return err
}
