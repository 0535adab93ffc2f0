package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/reports"
)

func readMIR(path string) ([]byte, error) {
	in, err := corpus.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", reports.Printable(path), err)
	}
	if in.Format == engine.IR || in.Format == engine.Bitcode {
		return nil, fmt.Errorf("%s is IR, and this command takes MIR; 'bench lower' makes that", reports.Printable(path))
	}
	return in.Content, nil
}

func addRetargetFlag(cmd *cobra.Command, retarget *bool) {
	cmd.Flags().BoolVar(retarget, "retarget", false, "take files that are pinned to another processor, instead of skipping them")
}
