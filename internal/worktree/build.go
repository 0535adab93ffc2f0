package worktree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/record"
)

// Built is the engine of one commit. It is good until its tree's next build.
type Built struct {
	engine.Engine
	entry       config.Engine
	dir, commit string
}

// Origin says how the engine was made. A cacheKey from a flag wins over the one in bench.toml.
func (b Built) Origin(cacheKey string) record.Origin {
	return record.Origin{CacheKey: cmp.Or(cacheKey, b.entry.CacheKey), Recipe: b.entry.Recipe()}
}

// BuildDigest covers all that can be known of an engine without building it: its command, the files that
// its flags name, its build script and its cache key. A cacheKey from a flag wins over the one in bench.toml.
func BuildDigest(e config.Engine, cacheKey string) string {
	digest := sha256.New()
	fmt.Fprintf(digest, "%s %q\n", e.Recipe(), cmp.Or(cacheKey, e.CacheKey))
	// A file that cannot be read here is one that the build makes, or else the engine will not start.
	_ = engines.HashFlags(digest, e.Command)
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// Kernels opens the code that the build made, for the engine built. The path is as in bench.toml.
func (b Built) Kernels(path string, include []string) (*corpus.Corpus, error) {
	files, err := corpus.OpenBuilt(b.entry.CorpusIn(b.dir, path), include)
	if err != nil {
		return nil, fmt.Errorf("the build of %.12s did not make the corpus %s: %w", b.commit, path, err)
	}
	return files, nil
}

// BuildError says that a commit does not build, or that what it builds does not start.
type BuildError struct {
	Commit string
	Cause  string // one line
	Log    string // the path of the build's output, which may hold secrets and so stays here
}

func (e *BuildError) Error() string {
	return fmt.Sprintf("commit %.12s does not build: %s; see %s", e.Commit, e.Cause, e.Log)
}

// Build checks a commit out, runs the engine's build script, and opens the engine. The error
// is a *BuildError if the commit is at fault. The timeout is for the engine to start.
func (t *Tree) Build(ctx context.Context, commit string, timeout time.Duration) (Built, error) {
	if !git.IsHash(commit) {
		return Built{}, fmt.Errorf("%q is not the hash of a commit", commit)
	}
	if err := t.checkOut(ctx, commit); err != nil {
		return Built{}, err
	}
	// Only a build that was cut short leaves its output under this name.
	logPath := t.path + "-building.log"
	_, err := os.Stat(logPath)
	afterCut := err == nil

	// Such a build may have left half a file, which make takes for a whole one. A compiler then fails to
	// link or to start, so it can first try to keep its hours of work. Built kernels would be measured as they are.
	clean := afterCut && engine.IsBuilt(t.engine.Command)
	e, blame, err := t.attempt(ctx, commit, logPath, clean, timeout)
	if blame != "" && afterCut && !clean {
		e, blame, err = t.attempt(ctx, commit, logPath, true, timeout)
	}
	if err != nil {
		return Built{}, err
	}
	if blame != "" {
		kept := fmt.Sprintf("%s-%.12s.log", t.path, commit)
		return Built{}, cmp.Or(os.Rename(logPath, kept), error(&BuildError{commit, blame, kept}))
	}
	return Built{Engine: e, entry: t.engine, dir: t.path, commit: commit}, os.Remove(logPath)
}

// leastFree is the room below which a disk counts as full.
const leastFree = 16 << 20

// attempt builds once. It returns the engine, or what the commit is to blame for, or the machine's error.
func (t *Tree) attempt(ctx context.Context, commit, logPath string, clean bool, timeout time.Duration) (e engine.Engine, blame string, err error) {
	if clean {
		fmt.Fprintf(t.progress, "Cleaning the work tree of %q, since its last build was cut short\n", t.engine.Name)
		if _, err := git.Repo(t.path).Run(ctx, "clean", "--quiet", "-d", "-x", "--force", "--force"); err != nil {
			return nil, "", err
		}
	}
	if t.engine.Build != "" {
		fmt.Fprintf(t.progress, "Building %q at %.12s\n", t.engine.Name, commit)
	}
	blame, err = t.runScript(ctx, commit, logPath)
	if err == nil && blame == "" {
		e, blame, err = t.start(ctx, timeout)
	}
	if err != nil {
		return nil, "", err
	}
	// On a full disk a build cannot even log why it failed, and one that succeeds may have cut a file short.
	for _, folder := range []string{t.path, os.TempDir()} {
		if disk.IsNearlyFull(folder, leastFree) {
			return nil, "", fmt.Errorf("the disk of %s is nearly full, so the build says nothing about the commit; free some space", folder)
		}
	}
	return e, blame, nil
}

func (t *Tree) runScript(ctx context.Context, commit, logPath string) (blame string, err error) {
	log, err := os.OpenFile(logPath, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	defer log.Close()
	out, err := process.Run(ctx, process.Command{
		Path: "/bin/sh", Args: []string{"-ec", t.engine.Build}, Dir: t.path, Env: []string{"BENCH_COMMIT=" + commit}, Log: log,
	})
	switch {
	case err != nil || out.Succeeded():
		return "", err
	case wasStopped(out.Exit) || machineFault.MatchString(tail(log)):
		return "", errors.New("the build was killed, or ran out of memory or disk, which says nothing about the commit; see " + logPath)
	}
	return "the build ended with " + out.Exit.String(), nil
}

func (t *Tree) start(ctx context.Context, timeout time.Duration) (e engine.Engine, blame string, err error) {
	e, err = engines.Open(ctx, t.engine.CommandIn(t.path), timeout)
	switch {
	case err == nil:
		return e, "", nil
	case ctx.Err() != nil:
		return nil, "", context.Cause(ctx)
	case stoppedEngine.MatchString(err.Error()) || machineFault.MatchString(err.Error()):
		return nil, "", fmt.Errorf("the engine was killed as it started, or ran out of memory or disk, which says nothing about the commit: %w", err)
	}
	return nil, "the engine does not start: " + err.Error(), nil
}

// stoppedEngine is how an engine's error tells of a signal from outside.
var stoppedEngine = regexp.MustCompile(`\bSIG(KILL|TERM|HUP|INT)\b`)

// wasStopped reports whether a signal from outside ended the script, or a step of it, which the shell gives as 128 and the signal.
func wasStopped(exit process.Exit) bool {
	const shellOffset = 128
	return exit.Signal != 0 || slices.Contains([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT}, syscall.Signal(exit.Code-shellOffset))
}

// machineFault is how make, ninja, compilers and linkers tell of a step that was killed, or that lacked memory or disk.
var machineFault = regexp.MustCompile(`(?m)No space left on device|Disk quota exceeded|Cannot allocate memory|(LLVM ERROR|cc1\w*): out of memory|` +
	`(^|: |\] )(Killed|Terminated)( signal terminated program.*)?$|\] Error 137$|\[code=137\]|signal 9 \[Killed\]`)

func tail(log *os.File) string {
	const size = 256 << 10 // the steps that ran beside a failed one print after it
	end, _ := log.Seek(0, io.SeekEnd)
	text, _ := io.ReadAll(io.NewSectionReader(log, max(0, end-size), size))
	return string(text)
}
