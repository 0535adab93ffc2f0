package reduce

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/process"
)

// reducer is an installed llvm-reduce.
type reducer struct {
	path, version string
	passes        []string // the delta passes that it has, and other words
}

var versionPattern = regexp.MustCompile(`LLVM version (\d+\S*)`)

// findReducer takes the user's choice, if there is one. Otherwise it looks for that of the older
// engine's version, since llvm-reduce writes the IR of its own, and an older llc cannot read that.
func findReducer(ctx context.Context, chosen string, older *experiment.Side) (reducer, error) {
	if chosen != "" {
		return openReducer(ctx, chosen)
	}
	major := older.Engine.Major()
	for _, name := range []string{besideEngine(older), fmt.Sprint("llvm-reduce-", major), "llvm-reduce"} {
		r, err := openReducer(ctx, name)
		if err == nil && strings.HasPrefix(r.version, fmt.Sprintf("LLVM %d.", major)) {
			return r, nil
		}
	}
	return reducer{}, fmt.Errorf("llvm-reduce of LLVM %d is not installed; install Debian's package llvm-%[1]d, "+
		"build the target llvm-reduce beside llc, or name one whose output both engines read with --llvm-reduce", major)
}

// besideEngine is where the llvm-reduce of an engine's own build would be.
func besideEngine(s *experiment.Side) string {
	words, _ := shellquote.Split(s.Engine.Identity().Command) // the engine is open, so this has a word
	path, _ := exec.LookPath(words[0])
	path, _ = filepath.EvalSymlinks(path)
	return filepath.Dir(path) + "/llvm-reduce"
}

func openReducer(ctx context.Context, name string) (r reducer, err error) {
	ask := func(args ...string) (string, error) {
		out, err := process.Run(ctx, process.Command{Path: r.path, Args: args, Timeout: time.Minute})
		return out.Stdout + out.Stderr, err
	}
	r.path, err = exec.LookPath(name)
	if err != nil {
		return r, fmt.Errorf("cannot run %s; Debian's package llvm-N holds llvm-reduce-N", name)
	}
	r.path, err = filepath.Abs(r.path) // it will run in another folder
	if err != nil {
		return r, err
	}
	about, err := ask("--version")
	if err != nil {
		return r, err
	}
	version := versionPattern.FindStringSubmatch(about)
	if version == nil {
		return r, fmt.Errorf("%s does not look like llvm-reduce: --version names no LLVM version", name)
	}
	// LLVM 15 wants a test and an input even for this.
	passes, err := ask("--print-delta-passes", "--test=none", "none")
	r.version, r.passes = "LLVM "+version[1], strings.Fields(passes)
	return r, err
}

// flagsFor chooses those of a stage's passes that this version has. It reports false if it has none of them.
func (r reducer) flagsFor(s stage) (flags []string, possible bool) {
	passes := slices.DeleteFunc(slices.Clone(s.passes), func(pass string) bool { return !slices.Contains(r.passes, pass) })
	if len(passes) == 0 {
		return nil, s.passes == nil
	}
	flags = []string{"--delta-passes=" + strings.Join(passes, ",")}
	if slices.Contains(passes, "ir-passes") {
		flags = append(flags, "--ir-passes="+s.optimizations)
	}
	return flags, true
}
