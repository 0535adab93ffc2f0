package worktree

import (
	"cmp"
	"context"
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
	logPath := fmt.Sprintf("%s-%.12s.log", t.path, commit)
	if t.engine.Build != "" {
		fmt.Fprintf(t.progress, "Building %q at %.12s\n", t.engine.Name, commit)
	}
	if err := t.runScript(ctx, commit, logPath); err != nil {
		return Built{}, err
	}
	e, err := engines.Open(ctx, t.engine.CommandIn(t.path), timeout)
	if err != nil {
		return Built{}, cmp.Or(context.Cause(ctx), error(&BuildError{commit, "the engine does not start: " + err.Error(), logPath}))
	}
	return Built{Engine: e, entry: t.engine, dir: t.path, commit: commit}, os.Remove(logPath)
}

func (t *Tree) runScript(ctx context.Context, commit, logPath string) error {
	log, err := os.OpenFile(logPath, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	out, err := process.Run(ctx, process.Command{
		Path: "/bin/sh", Args: []string{"-ec", t.engine.Build}, Dir: t.path, Env: []string{"BENCH_COMMIT=" + commit}, Log: log,
	})
	switch {
	case err != nil || out.Succeeded():
		return err
	case wasStopped(out.Exit) || machineFault.MatchString(tail(log)):
		return errors.New("the build was killed, or ran out of memory or disk, which says nothing about the commit; see " + logPath)
	}
	return &BuildError{commit, "the build ended with " + out.Exit.String(), logPath}
}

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
