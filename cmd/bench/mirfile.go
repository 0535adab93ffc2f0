package main

import (
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/reports"
)

// threadsFor is how many threads are worth starting to schedule a file. For a small one, a
// second would cost more in waking it than it saves.
func threadsFor(path string) int {
	const bytesPerThread = 3 << 20
	info, err := os.Stat(path)
	if err != nil {
		return 1
	}
	return max(1, min(runtime.GOMAXPROCS(0), int(info.Size()/bytesPerThread)))
}

// prepareHeapFor makes room for scheduling a file, unless that is too small to gain by it.
func prepareHeapFor(path string) {
	const smallest, heapPerByte, most = 200 << 10, 24, 512 << 20
	if info, err := os.Stat(path); err == nil && info.Size() >= smallest {
		process.ExpectHeap(int(min(heapPerByte*info.Size(), most)))
	}
}

func readMIR(path string) ([]byte, error) {
	in, err := readMIRInput(path)
	return in.Content, err
}

func readMIRInput(path string) (engine.Input, error) {
	in, err := corpus.ReadFile(path)
	if err != nil {
		return in, fmt.Errorf("%s: %w", reports.Printable(path), err)
	}
	if in.Format == engine.IR || in.Format == engine.Bitcode {
		return in, fmt.Errorf("%s is IR, and this command takes MIR; 'bench lower' makes that", reports.Printable(path))
	}
	return in, nil
}

func addRetargetFlag(cmd *cobra.Command, retarget *bool) {
	cmd.Flags().BoolVar(retarget, "retarget", false, "take files that are pinned to another processor, instead of skipping them")
}

func addNoCheckFlag(cmd *cobra.Command, noCheck *bool) {
	cmd.Flags().BoolVar(noCheck, "no-check", false, "do not have llc finish and check the MIR first; its code may then be unfit to launch")
}

// readLaunchedMIR is readMIR with the launches from the file's .json, and then from bench.toml.
func (a *app) readLaunchedMIR(path string) (engine.Input, error) {
	in, err := readMIRInput(path)
	if err != nil {
		return in, err
	}
	file, err := a.config()
	if err != nil {
		return in, err
	}
	in.Launches = append(in.Launches, file.LaunchesAt(path)...)
	return in, nil
}
