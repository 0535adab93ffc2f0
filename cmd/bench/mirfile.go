package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/reports"
)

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
