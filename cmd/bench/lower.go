package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/lower"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

func init() { register(standaloneGroup, (*app).lowerCommand) }

func (a *app) lowerCommand() *cobra.Command {
	var config lower.Config
	var command string
	var include []string
	cmd := &cobra.Command{
		Use:   "lower CORPUS --engine E --target T -o DIR",
		Short: "Freeze IR as the MIR that the scheduler receives",
		Long: `Freeze IR as the MIR that the scheduler receives: DIR/a/b.mir for a/b.ll. Runs over that MIR
see changes to the scheduler and the register allocator alone. Keep the IR: MIR is tied to
one processor and, loosely, to one LLVM version.

A file is written only if the engine finishes its MIR under the machine verifier, with the
kernel descriptors that it gives from the IR. --no-check skips that, for MIR that is only to be
measured.`,
		Example: "  bench lower kernels --engine llc-22 --target gfx906 -o frozen/gfx906",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := corpus.Open(args[0], include)
			if err != nil {
				return err
			}
			config.Launches, err = a.launchRules(args[0], c)
			if err != nil {
				return err
			}
			e, err := llc.Open(cmd.Context(), command, config.Options.Timeout)
			if err != nil {
				return err
			}
			err = engine.CheckTargets(cmd.Context(), e, []string{config.Options.Target.Name()}, config.Options)
			if err != nil {
				return err
			}
			a.note("Lowering %s with %s (%s) for %s", c.Name, command, e.Identity().Version, config.Options.Target.Name())
			rows, err := lower.Corpus(cmd.Context(), e, c, config)
			if err != nil {
				return err
			}
			if err := reports.WriteProblems(a.stderr, rows, len(rows)); err != nil {
				return err
			}
			if err := reports.WriteFiles(a.stdout, a.format, rows); err != nil {
				return err
			}
			written := record.RunResults{Rows: rows}.Summary().OK
			if written == 0 {
				return errors.New("no file could be lowered")
			}
			a.note("Wrote %d of %d files to %s", written, len(rows), config.Dir)
			return nil
		},
	}
	cmd.Flags().StringVar(&command, "engine", "", "the `ENGINE`: an llc executable, with its flags in the same string")
	cmd.Flags().StringVarP(&config.Dir, "output", "o", "", "the `DIR` to write into")
	addNoCheckFlag(cmd, &config.NoCheck)
	require(cmd, "engine", "output")
	addEngineTargetFlag(cmd, &config.Options.Target)
	addIncludeFlag(cmd, &include)
	addProcessFlags(cmd, &config.Options, &config.Jobs)
	a.addFormatFlag(cmd)
	return cmd
}

// launchRules returns the rules of bench.toml that a run of the corpus at a path would apply.
func (a *app) launchRules(path string, c *corpus.Corpus) (launch.Rules, error) {
	file, err := a.config()
	if err != nil {
		return nil, err
	}
	corpora, err := file.CorporaAt(path)
	if err != nil {
		return nil, err
	}
	return file.Launches.OfCorpus(cmp.Or(corpora[0].Name, c.Name)), nil
}
