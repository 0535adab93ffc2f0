// Package llc measures functions with a real llc, version 15 or later.
package llc

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/process"
)

// oldestMajor is the first LLVM version that reports the spills of every kind of entry point.
const oldestMajor = 15

// Engine is an llc executable with its flags.
type Engine struct {
	path          string
	flags         []string
	triple        string // from the flags
	features      string // from the flags
	major         int
	identity      engine.Identity
	files         []watchedFile
	behindWrapper []string  // the files of LLVM that a wrapper was seen to run
	schedulerOff  bool      // by the flags
	clobbers      *sync.Map // of callees, by a digest of their MIR; nil unless the engine links calls
	hasDiff       bool      // llc can run diff(1) for -print-changed
	answers       *sync.Map // what llc has said about itself, by probeKey
}

var versionPattern = regexp.MustCompile(`LLVM version (\d+\.\S+)`)

// majorOf reads a version such as "LLVM 22.1.8" at the start of text. It is 0 if there is none.
func majorOf(text string) (major int) {
	fmt.Sscanf(text[:min(len(text), 20)], "LLVM %d", &major)
	return major
}

// Open checks and fingerprints an engine such as "llc-22 -enable-misched=0". Words
// are split and quoted as in a shell, but nothing is expanded. The engine has
// timeout to tell its version, or all the time it needs if that is 0.
func Open(ctx context.Context, command string, timeout time.Duration) (*Engine, error) {
	e := &Engine{identity: engine.Identity{Command: command}, answers: &sync.Map{}}
	if err := e.open(ctx, timeout); err != nil {
		return nil, fmt.Errorf("engine %q: %w", command, err)
	}
	return e, nil
}

func (e *Engine) open(ctx context.Context, timeout time.Duration) error {
	words, err := shellquote.Split(e.identity.Command)
	if err != nil {
		return err
	}
	if len(words) == 0 {
		return errors.New("it names no program; give an llc, such as llc-22")
	}
	e.path, err = exec.LookPath(words[0])
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%s is not on PATH; install it (Debian's package llvm-N holds llc-N), or give its path", words[0])
	} else if err != nil {
		return fmt.Errorf("cannot run %s: %w", words[0], errors.Unwrap(err))
	}
	e.flags = words[1:]
	if err := e.readResponseFiles(); err != nil {
		return err
	}
	if err := e.readVersion(ctx, timeout); err != nil {
		return err
	}
	_, err = exec.LookPath("diff")
	e.hasDiff = err == nil
	return e.fingerprint(ctx, timeout)
}

// Identity implements [engine.Engine].
func (e *Engine) Identity() engine.Identity { return e.identity }

// readFlags notes the flags that bear on our model, and refuses those that would
// make llc measure something else than what is recorded.
func (e *Engine) readFlags() error {
	for i, flag := range e.flags {
		if !strings.HasPrefix(flag, "-") {
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if !hasValue && i+1 < len(e.flags) {
			value = e.flags[i+1]
		}
		switch name {
		case "mattr":
			e.features += "," + value
		case "enable-misched":
			e.schedulerOff = hasValue && (value == "0" || strings.EqualFold(value, "false"))
		case "mtriple":
			e.triple = value
			if !input.IsAMDGCN(value) {
				return fmt.Errorf("the triple %q is not amdgcn or amdgpu", value)
			}
		case "mcpu", "march":
			return fmt.Errorf("leave out -%s: --target chooses the processor", name)
		case "run-pass", "passes", "start-before", "start-after", "stop-before", "stop-after":
			return fmt.Errorf("leave out -%s: --depth chooses the passes", name)
		case "o", "x", "filetype":
			return fmt.Errorf("leave out -%s: bench handles llc's input and output", name)
		}
	}
	return nil
}

func (e *Engine) readVersion(ctx context.Context, timeout time.Duration) error {
	out, err := process.Run(ctx, e.command(timeout, 0, "--version"))
	if err != nil {
		return err
	}
	if !out.Succeeded() {
		return fmt.Errorf("asked for its --version: %s", diagnose(out, engine.Options{Timeout: timeout}).Reason)
	}
	version := versionPattern.FindStringSubmatch(out.Stdout)
	if version == nil {
		return errors.New("it does not look like llc: --version names no LLVM version")
	}
	e.identity.Version = "LLVM " + version[1]
	e.major = majorOf(e.identity.Version)
	if e.major < oldestMajor {
		return fmt.Errorf("it is %s, and bench needs LLVM %d or later", e.identity.Version, oldestMajor)
	}
	_, backEnds, listed := strings.Cut(out.Stdout, "Registered Targets:")
	if listed && !strings.Contains(backEnds, "amdgcn") && !strings.Contains(backEnds, "amdgpu") {
		return errors.New("it was built without the AMDGPU target")
	}
	return e.checkFlags(ctx, timeout)
}

// checkFlags finds a mistyped flag once, instead of as the failure of every file.
// --version alone would not, since it exits before the flags are judged.
func (e *Engine) checkFlags(ctx context.Context, timeout time.Duration) error {
	if len(e.flags) == 0 {
		return nil
	}
	out, err := process.Run(ctx, e.command(timeout, 0, "-mtriple=amdgcn", "-o", "-"))
	if err != nil {
		return err
	}
	if problem := diagnose(out, engine.Options{Timeout: timeout}); problem != nil {
		return fmt.Errorf("tried on an empty module: %s", problem.Reason)
	}
	return nil
}

func (e *Engine) command(timeout time.Duration, memory int64, args ...string) process.Command {
	return process.Command{
		Path: e.path, Args: slices.Concat(e.flags, args), Timeout: timeout, Memory: memory,
		Env: []string{"LLVM_DISABLE_SYMBOLIZATION=1"}, // a backtrace with names takes seconds
	}
}

// Features returns the target features that the engine's flags set, as a list for -mattr.
// [Engine.FeaturesFor] also sees those that a wrapper adds.
func (e *Engine) Features() string { return e.features }

// Installed yields the usable builds on PATH: llc-N from the newest down, then llc.
func Installed(ctx context.Context, timeout time.Duration, flags string) iter.Seq[*Engine] {
	const newest = 30 // leaves room for versions yet to come
	return func(yield func(*Engine) bool) {
		for major := newest; major >= oldestMajor-1; major-- {
			name := "llc"
			if major >= oldestMajor {
				name = fmt.Sprint("llc-", major)
			}
			if e, err := Open(ctx, strings.TrimSpace(name+" "+flags), timeout); err == nil && !yield(e) {
				return
			}
		}
	}
}
