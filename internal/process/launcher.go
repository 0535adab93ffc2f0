package process

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	launcherName = "occubench-launcher"
	reportFD     = 3

	// maxOutput stops a command that writes without end. The largest real output
	// that we know is 60 MB.
	maxOutput = 2 << 30
)

// Any program that imports this package can serve as the launcher.
func init() {
	if os.Args[0] != launcherName {
		return
	}
	memory, _ := strconv.ParseUint(os.Args[1], 10, 64)
	fileSize, _ := strconv.ParseUint(os.Args[2], 10, 64)
	if err := launch(memory, fileSize, os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// launch runs argv and reports how it ended. It kills it when standard input closes,
// which is also what happens when our parent dies.
func launch(memory, fileSize uint64, argv []string) error {
	syscall.CloseOnExec(reportFD)
	// Adopt orphans, so that those in other process groups can be found. Without
	// this, killing the group still covers all but unusual wrappers.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	attributes := &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{nothing.Fd(), 1, 2},
		Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	}
	lowerLimit(unix.RLIMIT_CORE, 0)
	if fileSize > 0 {
		lowerLimit(unix.RLIMIT_FSIZE, fileSize)
	}
	restore := func() {}
	if memory > 0 {
		restore = lowerLimit(unix.RLIMIT_AS, memory)
	}
	pid, err := syscall.ForkExec(argv[0], argv, attributes)
	restore()
	nothing.Close()
	if err != nil {
		return err
	}
	go func() {
		io.Copy(io.Discard, os.Stdin)
		syscall.Kill(-pid, syscall.SIGKILL)
	}()

	var status syscall.WaitStatus
	var usage syscall.Rusage
	for err = syscall.EINTR; err == syscall.EINTR; {
		_, err = syscall.Wait4(pid, &status, 0, &usage)
	}
	syscall.Kill(-pid, syscall.SIGKILL)
	killOrphans()
	if err != nil {
		return err
	}
	exit := Exit{Code: status.ExitStatus(), CPU: time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), PeakKiB: usage.Maxrss}
	if status.Signaled() {
		exit.Signal = status.Signal()
	}
	return json.NewEncoder(os.NewFile(reportFD, "report")).Encode(exit)
}

// lowerLimit lowers one of our soft limits, for children to inherit. That cannot fail.
func lowerLimit(resource int, value uint64) (restore func()) {
	var old unix.Rlimit
	unix.Getrlimit(resource, &old)
	unix.Setrlimit(resource, &unix.Rlimit{Cur: min(value, old.Cur), Max: old.Max})
	return func() { unix.Setrlimit(resource, &old) }
}

func killOrphans() {
	for {
		if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); err == syscall.ECHILD {
			return
		}
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		if len(lists) == 0 {
			return
		}
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				if pid, err := strconv.Atoi(child); err == nil {
					syscall.Kill(pid, syscall.SIGKILL)
					syscall.Wait4(pid, nil, 0, nil)
				}
			}
		}
	}
}
