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
	"regexp"
	"slices"
	"strings"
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
// For the engine built, the outputs then hold nothing that an earlier build left.
func (t *Tree) Build(ctx context.Context, commit string, timeout time.Duration, outputs ...Output) (Built, error) {
	if !git.IsHash(commit) {
		return Built{}, fmt.Errorf("%q is not the hash of a commit", commit)
	}
	if err := t.checkOut(ctx, commit); err != nil {
		return Built{}, err
	}
	build := t.buildCompiler
	if engine.IsBuilt(t.engine.Command) {
		build = t.buildKernels
	}
	// Only a build that was cut short leaves its output under this name.
	j := job{commit: commit, logPath: t.path + "-building.log", timeout: timeout, outputs: outputs}
	_, err := os.Stat(j.logPath)
	j.afterCut = err == nil
	e, blame, err := build(ctx, j)
	if err != nil {
		return Built{}, err
	}
	if blame != "" {
		kept := fmt.Sprintf("%s-%.12s.log", t.path, commit)
		return Built{}, cmp.Or(os.Rename(j.logPath, kept), error(&BuildError{commit, blame, kept}))
	}
	if err := errors.Join(t.checkSubmodules(ctx), os.Remove(j.logPath)); err != nil {
		return Built{}, err
	}
	return Built{Engine: e, entry: t.engine, dir: t.path, commit: commit}, nil
}

// movedSubmodule is how git submodule status lists one that is not at the commit which its parent records.
var movedSubmodule = regexp.MustCompile(`(?m)^\+[0-9a-f]+ (.+?)(?: \(.*\))?$`)

// checkSubmodules fails if the build has used another commit's submodule. We leave it to
// the build to update them, since only it knows which are needed, and has the credentials.
func (t *Tree) checkSubmodules(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(t.path, ".gitmodules")); err != nil {
		return nil
	}
	status, err := git.Repo(t.path).Run(ctx, "submodule", "status", "--recursive")
	if moved := movedSubmodule.FindStringSubmatch(status); moved != nil {
		return fmt.Errorf("the build left the submodule %q at another commit than this one records; "+
			"have build run git submodule update --init --recursive every time", moved[1])
	}
	return err
}

// job is the building of one commit, which may take two attempts.
type job struct {
	commit, logPath string
	timeout         time.Duration
	outputs         []Output
	// afterCut says that the last build was cut short. It may have left half a file, which make takes for a whole one.
	afterCut bool
}

const (
	cutShort     = "its last build was cut short"
	notMadeAgain = "the build did not make %q again"
	scriptFailed = "the build ended with "
)

// buildCompiler first tries to keep its hours of work, since a compiler with half a file fails to link or to start.
// Only the programs that the command runs are made anew, or an earlier commit's could be measured for ever.
func (t *Tree) buildCompiler(ctx context.Context, j job) (e engine.Engine, blame string, err error) {
	before := t.findPrograms(ctx, j.timeout)
	e, blame, err = t.attemptWithout(ctx, j, before)
	if err != nil {
		return nil, "", err
	}
	if blame != "" && j.afterCut {
		return t.attemptClean(ctx, j, cutShort)
	}
	if i := slices.IndexFunc(before, leftover.isGone); i >= 0 && !strings.HasPrefix(blame, scriptFailed) {
		return t.attemptClean(ctx, j, fmt.Sprintf(notMadeAgain, before[i].Path))
	}
	return e, blame, nil
}

// buildKernels can take no such risk: whatever lies in the outputs would be measured as it is.
func (t *Tree) buildKernels(ctx context.Context, j job) (e engine.Engine, blame string, err error) {
	before, err := t.findLeftovers(ctx, j.outputs)
	if err != nil {
		return nil, "", err
	}
	if j.afterCut {
		e, blame, err = t.attemptClean(ctx, j, cutShort)
	} else {
		e, blame, err = t.remake(ctx, j, before)
	}
	if err != nil || blame != "" {
		return nil, blame, err
	}
	if stale := checkRewritten(before); stale != nil {
		return nil, "", errors.Join(stale, os.Remove(j.logPath))
	}
	return e, "", nil
}

// remake builds without what the outputs hold, and again in a clean tree if any of that does not return.
func (t *Tree) remake(ctx context.Context, j job, before []leftover) (e engine.Engine, blame string, err error) {
	e, blame, err = t.attemptWithout(ctx, j, before)
	if err != nil {
		return nil, "", err
	}
	after, err := t.findLeftovers(ctx, j.outputs)
	if err != nil {
		return nil, "", err
	}
	if missing := firstMissing(before, after); missing != "" {
		return t.attemptClean(ctx, j, fmt.Sprintf(notMadeAgain, missing))
	}
	return e, blame, nil
}

func (t *Tree) attemptWithout(ctx context.Context, j job, leftovers []leftover) (e engine.Engine, blame string, err error) {
	// From here on the tree lacks files that its build may count on, so a crash must lead to a clean build.
	if err := os.WriteFile(j.logPath, nil, 0o600); err != nil {
		return nil, "", err
	}
	if err := t.removeLeftovers(ctx, leftovers); err != nil {
		return nil, "", err
	}
	return t.attempt(ctx, j)
}

func (t *Tree) attemptClean(ctx context.Context, j job, why string) (e engine.Engine, blame string, err error) {
	fmt.Fprintf(t.progress, "Cleaning the work tree of %q, since %s\n", t.engine.Name, why)
	if _, err := git.Repo(t.path).Run(ctx, "clean", "--quiet", "-d", "-x", "--force", "--force"); err != nil {
		return nil, "", err
	}
	return t.attempt(ctx, j)
}

// leastFree is the room below which a disk counts as full.
const leastFree = 16 << 20

// attempt builds once. It returns the engine, or what the commit is to blame for, or the machine's error.
func (t *Tree) attempt(ctx context.Context, j job) (e engine.Engine, blame string, err error) {
	if t.engine.Build != "" {
		fmt.Fprintf(t.progress, "Building %q at %.12s\n", t.engine.Name, j.commit)
	}
	blame, err = t.runScript(ctx, j.commit, j.logPath)
	if err == nil && blame == "" {
		e, blame, err = t.start(ctx, j.timeout)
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
	return scriptFailed + out.Exit.String(), nil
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
