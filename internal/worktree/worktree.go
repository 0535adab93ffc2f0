// Package worktree builds revisions of an engine, in work trees that belong to bench.
// The user's own checkout is never changed.
package worktree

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

// folder holds the mirrors and work trees under bench's home. Users have builds in it that
// take hours, so its name must not change.
const folder = "workshops"

// Tree is one work tree of an engine's repository, held by this process until Close.
// It is not safe for concurrent use, and each build replaces the one before.
type Tree struct {
	// Mirror has the branches and tags of the engine's repository, as of the last Update.
	Mirror git.Repo

	engine   config.Engine
	url      string
	dir      string // of the mirror and all of its work trees
	path     string // of the work tree
	lock     *os.File
	progress io.Writer
}

// Open takes the work tree that is kept under home for a purpose, such as "nightly". The
// tree lasts, so that builds are incremental. Open waits while another process has it.
func Open(ctx context.Context, home string, e config.Engine, purpose string, progress io.Writer) (*Tree, error) {
	url, err := origin(ctx, e)
	if err != nil {
		return nil, err
	}
	t := &Tree{engine: e, url: url, progress: progress}
	digest := sha256.Sum256([]byte(e.Name + "\n" + git.Redact(url)))
	t.dir, err = filepath.Abs(filepath.Join(home, folder, fmt.Sprintf("%x", digest[:6])))
	if err != nil {
		return nil, err
	}
	t.Mirror, t.path = git.Repo(filepath.Join(t.dir, "mirror.git")), filepath.Join(t.dir, purpose)
	if err := os.MkdirAll(string(t.Mirror), 0o755); err != nil {
		return nil, err
	}
	t.lock, err = t.await(ctx, t.path+".lock", "the "+purpose+" work tree")
	return t, err
}

// Close lets other processes have the work tree.
func (t *Tree) Close() error { return disk.ReleaseLock(t.lock) }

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
		remote, err := git.Repo(e.Repo).Run(ctx, "remote", "get-url", "origin")
		if git.WasCutShort(err) {
			return "", err
		}
		url, from = cmp.Or(remote, "."), e.Repo
	}
	if config.IsRemote(url) || filepath.IsAbs(url) {
		return url, nil
	}
	return filepath.Abs(filepath.Join(from, url))
}

func (t *Tree) await(ctx context.Context, path, what string) (*os.File, error) {
	file, err := disk.OpenLock(path)
	if err != nil {
		return nil, err
	}
	locked, err := disk.TryLock(file, disk.Exclusive)
	if err == nil && !locked {
		fmt.Fprintf(t.progress, "Waiting for another bench, which is using %s of %q\n", what, t.engine.Name)
		err = disk.AwaitLock(ctx, file, disk.Exclusive)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// holdMirror comes before each change to the mirror, so whatever is half done there is from a process that has died.
func (t *Tree) holdMirror(ctx context.Context) (*os.File, error) {
	lock, err := t.await(ctx, filepath.Join(t.dir, "mirror.lock"), "the mirror")
	if err == nil {
		t.Mirror.Repair()
	}
	return lock, err
}

// defaultRef keeps what the repository's HEAD was at the last fetch.
const defaultRef = "refs/bench/default"

// Update fetches all branches and tags, and returns the newest commit of the engine's branch.
func (t *Tree) Update(ctx context.Context) (tip string, err error) {
	lock, err := t.holdMirror(ctx)
	if err != nil {
		return "", err
	}
	defer disk.ReleaseLock(lock)
	if _, err := t.Mirror.Run(ctx, "init", "--quiet", "--bare", "."); err != nil {
		return "", err
	}
	refs := []string{"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	if t.engine.Branch == "" {
		refs = append(refs, "+HEAD:"+defaultRef)
	}
	if err := t.Mirror.Fetch(ctx, t.url, []string{"--prune", "--update-shallow"}, refs...); err != nil {
		return "", fmt.Errorf("updating the engine %q: %w", t.engine.Name, err)
	}
	return t.tip(ctx)
}

// tip prefers the usual names to HEAD, which in a checkout is whatever its owner is working on.
func (t *Tree) tip(ctx context.Context) (string, error) {
	refs := []string{"refs/heads/" + t.engine.Branch}
	if t.engine.Branch == "" {
		refs = []string{"refs/heads/main", "refs/heads/master", "refs/heads/trunk", defaultRef}
	}
	for _, ref := range refs {
		tip, err := t.Mirror.Resolve(ctx, ref)
		if err == nil || git.WasCutShort(err) {
			return tip, err
		}
	}
	return "", fmt.Errorf("%s has no branch %q", git.Redact(t.url), t.engine.Branch)
}

// Resolve is for a revision that the user names. One that was never pushed comes from their checkout.
func (t *Tree) Resolve(ctx context.Context, revision string) (string, error) {
	hash, err := t.Mirror.Resolve(ctx, revision)
	if err == nil || t.engine.Repo == "" || git.WasCutShort(err) {
		return hash, err
	}
	checkout, err := filepath.Abs(t.engine.Repo)
	if err != nil {
		return "", err
	}
	hash, err = git.Repo(checkout).Resolve(ctx, revision)
	if err != nil {
		return "", err
	}
	lock, err := t.holdMirror(ctx)
	if err != nil {
		return "", err
	}
	defer disk.ReleaseLock(lock)
	return hash, t.Mirror.Fetch(ctx, checkout, []string{"--no-tags"}, hash)
}

// Trusts reports whether text is the hash of a commit on the engine's branch or under a tag.
// Building runs the commit's code, so a commit that someone else names must pass this.
func (t *Tree) Trusts(ctx context.Context, text string) bool {
	tip, err := t.tip(ctx)
	if err != nil || !git.IsHash(text) {
		return false
	}
	if hash, err := t.Mirror.Resolve(ctx, text); err != nil || hash != text {
		return false
	}
	beyond, err := t.Mirror.Commits(ctx, "--max-count=1", text, "--not", tip, "--tags")
	return err == nil && len(beyond) == 0
}

// Label returns what a run of a commit is filed under: series, revision, date and source.
func (t *Tree) Label(ctx context.Context, commit string) (run record.Run, err error) {
	if run.Source, run.Date, err = t.Mirror.Commit(ctx, commit); err != nil {
		return run, err
	}
	run.Series, run.Revision = t.engine.Series, commit
	run.Source.Ancestry, err = t.Mirror.Ancestry(ctx, run.Source, false)
	return run, err
}

// checkOut moves the work tree to a commit. What a build left in it stays, so that the next
// build is incremental. A tree that is missing, or too damaged to move, is made anew.
func (t *Tree) checkOut(ctx context.Context, commit string) error {
	move := func() error {
		_, err := git.Repo(t.path).Run(ctx, "checkout", "--quiet", "--force", "--detach", commit)
		return err
	}
	if link, err := os.ReadFile(filepath.Join(t.path, ".git")); err == nil {
		// We hold the tree, so any lock of git's is from a process that was killed.
		state := strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:"))
		os.Remove(filepath.Join(state, "index.lock"))
		os.Remove(filepath.Join(state, "HEAD.lock"))
		err = move()
		// The machine's fault is no reason to throw away hours of building.
		if err == nil || ctx.Err() != nil || git.WasCutShort(err) || disk.IsNearlyFull(t.path, leastFree) {
			return err
		}
	}
	if err := t.addAnew(ctx, commit); err != nil {
		return err
	}
	return move()
}

// addAnew makes an empty work tree. To fill it takes long, and need not hold up the mirror's other users.
func (t *Tree) addAnew(ctx context.Context, commit string) error {
	if err := os.RemoveAll(t.path); err != nil {
		return err
	}
	lock, err := t.holdMirror(ctx)
	if err != nil {
		return err
	}
	defer disk.ReleaseLock(lock)
	_, err = t.Mirror.Run(ctx, "worktree", "add", "--quiet", "--force", "--force", "--detach", "--no-checkout", t.path, commit)
	return err
}
