package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/reports"
)

func init() { register(standaloneGroup, (*app).pressureCommand) }

func (a *app) pressureCommand() *cobra.Command {
	var opts engine.Options
	var all bool
	cmd := &cobra.Command{
		Use:   "pressure FILE --target T",
		Short: "Show each function's peak register pressure, and what is live there",
		Args:  arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			in, err := a.readLaunchedMIR(args[0])
			if err != nil {
				return err
			}
			functions, err := native.Pressure(in.Content, opts, in.Launches...)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return reports.WritePressure(a.stdout, a.format, functions, all)
		},
	}
	addTargetFlag(cmd, &opts.Target)
	addRetargetFlag(cmd, &opts.Retarget)
	cmd.Flags().BoolVar(&all, "all", false, "name every live value")
	a.addFormatFlag(cmd)
	return cmd
}
