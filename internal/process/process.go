// Package process runs a compiler under a timeout and a memory cap, measures what
// it used, and leaves nothing running.
//
// Each command runs below a launcher, which is this same executable started again.
// A direct child would not do: Linux charges it the peak memory of its parent, Go
// cannot set its limits before it starts, and its children would outlive a parent
// that is killed.
package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Command is a program to run. No shell is involved.
type Command struct {
	Path    string
	Args    []string
	Env     []string      // added to ours, which goes without its secrets: see [Withhold]
	Timeout time.Duration // 0 for none
	Memory  int64         // bytes of address space; 0 for no limit
	Dir     string        // empty for ours
	// Log, if set, takes both outputs. The command may then write files of any size, as a build does.
	Log *os.File
}

// Exit is how a process ended, and what it used.
type Exit struct {
	Code    int            // its exit status, unless a signal ended it
	Signal  syscall.Signal // 0 if it exited by itself
	CPU     time.Duration  // user and system, its children included
	PeakKiB int64          // resident
}

func (e Exit) String() string {
	if e.Signal != 0 {
		return unix.SignalName(e.Signal)
	}
	return fmt.Sprint("exit status ", e.Code)
}

// Outcome is all that a process left.
type Outcome struct {
	Exit
	TimedOut       bool
	Stdout, Stderr string
}

// Succeeded reports whether the process exited with status 0.
func (o Outcome) Succeeded() bool { return !o.TimedOut && o.Signal == 0 && o.Code == 0 }

// Run runs the command to its end. An error means that it could not be started, or
// that ctx has ended; either way none of its processes is left.
func Run(ctx context.Context, c Command) (Outcome, error) {
	// To pass the cap on, the launcher is under it for an instant. If the cap is below the
	// address space that Go reserves, and its heap has to grow just then, it dies.
	const attempts, runtimeFailure = 4, 2
	for attempt := 1; ; attempt++ {
		outcome, err := runOnce(ctx, c)
		exit, died := errors.AsType[*exec.ExitError](err)
		if !died || exit.ExitCode() != runtimeFailure || c.Memory == 0 || attempt == attempts {
			return outcome, err
		}
	}
}

func runOnce(ctx context.Context, c Command) (Outcome, error) {
	// Files in memory, because llc writes its dumps a word at a time and a pipe
	// would wake us for each.
	var streams [3]*os.File
	for i := range streams {
		fd, err := unix.MemfdCreate("output", unix.MFD_CLOEXEC)
		if err != nil {
			return Outcome{}, fmt.Errorf("capturing the output of %s: %w", c.Path, err)
		}
		streams[i] = os.NewFile(uintptr(fd), "output")
		defer streams[i].Close()
	}

	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	launcher := exec.CommandContext(limited, "/proc/self/exe")
	launcher.Dir = c.Dir
	launcher.Env = append(withoutSecrets(launcher.Environ()), c.Env...)
	launcher.Stdout, launcher.Stderr, launcher.ExtraFiles = streams[0], streams[1], streams[2:]
	fileSize := int64(maxOutput)
	if c.Log != nil {
		launcher.Stdout, launcher.Stderr, fileSize = c.Log, c.Log, 0
	}
	launcher.Args = append([]string{launcherName, strconv.FormatInt(c.Memory, 10), strconv.FormatInt(fileSize, 10), c.Path}, c.Args...)
	// In a group of its own, so that Ctrl-C is not taken for a crash of the command.
	launcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := launcher.StdinPipe()
	if err != nil {
		return Outcome{}, err
	}
	launcher.Cancel = lifeline.Close
	launchErr := launcher.Run()
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	if errors.Is(launchErr, context.DeadlineExceeded) {
		return Outcome{TimedOut: true}, nil
	}

	var texts [3]string
	for i, stream := range streams {
		if texts[i], err = readFromStart(stream); err != nil {
			return Outcome{}, fmt.Errorf("reading the output of %s: %w", c.Path, err)
		}
	}
	outcome := Outcome{Stdout: texts[0], Stderr: texts[1]}
	if launchErr != nil {
		cause, _, _ := strings.Cut(outcome.Stderr, "\n")
		return Outcome{}, fmt.Errorf("cannot run %s: %s (%w)", c.Path, cause, launchErr)
	}
	return outcome, json.Unmarshal([]byte(texts[2]), &outcome.Exit)
}

func readFromStart(file *os.File) (string, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	text.Grow(int(size))
	_, err = io.Copy(&text, io.NewSectionReader(file, 0, size))
	return text.String(), err
}
