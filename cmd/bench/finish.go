package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/disk"
)

func init() { register(standaloneGroup, (*app).finishCommand) }

func (a *app) finishCommand() *cobra.Command {
	opts := engine.Options{Depth: engine.Full, Memory: defaultMemory}
	var command, output string
	cmd := &cobra.Command{
		Use:   "finish FILE --engine E --target T [-o OUT]",
		Short: "Take MIR to assembly, with its calls linked",
		Long: `Take MIR from the scheduler to assembly with an llc. From IR, llc tells each call which
registers its callee changes; from MIR it does not, and a kernel with calls may lose waves.
This command finishes the callees first, and tells their calls. llc schedules the MIR again
unless the engine has -enable-misched=0.`,
		Example: "  bench finish best.mir --engine 'llc-22 -enable-misched=0' --target gfx906 -o best.s",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := readMIRInput(args[0])
			if err != nil {
				return err
			}
			if disk.IsSameFile(args[0], output) {
				return fmt.Errorf("-o %s would replace the MIR with its assembly; name another file", output)
			}
			in.Format = engine.MIR
			e, err := llc.Open(cmd.Context(), command, opts.Timeout)
			if err != nil {
				return err
			}
			assembly, err := e.Finish(cmd.Context(), in, opts)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if output == "" || output == "-" {
				_, err = io.WriteString(a.stdout, assembly)
				return err
			}
			return os.WriteFile(output, []byte(assembly), 0o666)
		},
	}
	cmd.Flags().StringVar(&command, "engine", "", "the `ENGINE`: an llc executable, with its flags in the same string")
	require(cmd, "engine")
	addTargetFlag(cmd, &opts.Target)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the assembly to `OUT`, and not to standard output")
	addFlag(cmd, &opts.Timeout, "timeout", defaultTimeout.String(), "the `TIME` that one process may take; 0 for no limit", config.ParseTimeout)
	addRetargetFlag(cmd, &opts.Retarget)
	return cmd
}
