package llc

// A wrapper may compute the path of its llc, as in
//
//	exec "$(cat current-build)/bin/llc" "$@"
//
// so its text does not show which compiler it runs. The dynamic loader does: under LD_DEBUG it
// logs each program that starts, and each library. We ask the wrapper for its --version in that
// way when it is opened, and again after each file. The files of LLVM in the first log join the
// fingerprint, and are watched like those of a real llc.
//
// Of an llc in a container, on another machine, or linked statically, only the version shows.

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/process"
)

// backEnd is what a wrapper was seen to run.
type backEnd struct {
	version string   // empty if it gave no answer
	files   []string // programs and libraries, sorted
}

// startedFile matches a program or a library in the loader's log.
var startedFile = regexp.MustCompile(`(?m)^\s*\d+:\s+(?:initialize program|calling init): (.+)$`)

func (e *Engine) observeBackEnd(ctx context.Context, timeout time.Duration) (seen backEnd, err error) {
	scratch, err := disk.NewScratch("")
	if err != nil {
		return seen, err
	}
	defer scratch.Remove()
	command := e.command(timeout, 0, "--version")
	command.Env = append(command.Env, "LD_DEBUG=files", "LD_DEBUG_OUTPUT="+filepath.Join(scratch.Path, "loaded"))
	out, err := process.Run(ctx, command)
	version := versionPattern.FindStringSubmatch(out.Stdout)
	if err != nil || version == nil || !out.Succeeded() {
		return seen, err
	}
	seen.version = "LLVM " + version[1]

	logs, err := os.ReadDir(scratch.Path) // one for each process
	if err != nil {
		return seen, err
	}
	for _, log := range logs {
		// A wrapper that changes its user leaves logs that we cannot read, and so shows only its version.
		text, _ := os.ReadFile(filepath.Join(scratch.Path, log.Name()))
		for _, match := range startedFile.FindAllStringSubmatch(string(text), -1) {
			path := match[1]
			if filepath.Base(path) == path {
				path, _ = exec.LookPath(path)
			}
			if isRegularFile(path) {
				seen.files = append(seen.files, path)
			}
		}
	}
	slices.Sort(seen.files)
	seen.files = slices.Compact(seen.files)
	return seen, nil
}

// hashBackEnd adds the files of LLVM that a wrapper runs to its fingerprint, and watches them.
func (e *Engine) hashBackEnd(ctx context.Context, digest io.Writer, timeout time.Duration) error {
	seen, err := e.observeBackEnd(ctx, timeout)
	if err != nil {
		return err
	}
	for _, path := range seen.files {
		if !isLLVMLibrary(path) && !isLLVMProgram(path) {
			continue
		}
		e.behindWrapper = append(e.behindWrapper, path)
		// A wrapper that names several builds has them hashed already, but not which one it runs.
		named := slices.IndexFunc(e.files, func(file watchedFile) bool { return disk.IsSameFile(file.path, path) })
		if named >= 0 {
			fmt.Fprintln(digest, "runs", named)
			continue
		}
		if err := e.hashAndWatch(digest, []string{path}); err != nil {
			return err
		}
	}
	return nil
}

// BackEnd returns the programs and libraries of LLVM that a wrapper was seen to run.
func (e *Engine) BackEnd() []string { return e.behindWrapper }

// checkSameBackEnd fails if a wrapper has turned to another llc since it was opened. One that
// gives no answer is given the benefit of the doubt, since that is what a loaded machine does too.
func (e *Engine) checkSameBackEnd(ctx context.Context, timeout time.Duration) error {
	if !e.identity.Opaque {
		return nil
	}
	now, err := e.observeBackEnd(ctx, timeout)
	if err != nil || now.version == "" {
		return err
	}
	const advice = "run again once it stays the same"
	if now.version != e.identity.Version {
		return fmt.Errorf("the llc behind %s changed during the run, from %s to %s; %s", e.path, e.identity.Version, now.version, advice)
	}
	for _, path := range e.behindWrapper {
		if !slices.ContainsFunc(now.files, func(other string) bool { return disk.IsSameFile(path, other) }) {
			return fmt.Errorf("the llc behind %s changed during the run, and is no longer %s; %s", e.path, path, advice)
		}
	}
	return nil
}
