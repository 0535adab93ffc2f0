package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

func init() { register(standaloneGroup, (*app).verifyCommand) }

func (a *app) verifyCommand() *cobra.Command {
	var target targets.Target
	cmd := &cobra.Command{
		Use:   "verify BEFORE AFTER --target T",
		Short: "Prove that one MIR file computes what another does",
		Long: `Prove that AFTER computes what BEFORE does, or name the first instruction that does not.
It understands reordering, remats, sinks and spills.
Exit status: 0 proved, 1 a fault, 2 the files cannot be read.`,
		Args: arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			var sources [2]verify.Source
			for i, path := range args {
				text, err := readMIR(path)
				if err != nil {
					return err
				}
				sources[i] = verify.Source{Name: path, Text: string(text)}
			}
			results, err := verify.Files(sources[0], sources[1], target)
			if err != nil {
				return err
			}
			if len(results) == 0 {
				return fmt.Errorf("neither %s nor %s defines a machine function", args[0], args[1])
			}
			if err := reports.WriteProofs(a.stdout, a.format, args[0], args[1], results); err != nil {
				return err
			}
			return conclude(verdict.OfProofs(results), nil)
		},
	}
	addTargetFlag(cmd, &target)
	a.addFormatFlag(cmd)
	return cmd
}
