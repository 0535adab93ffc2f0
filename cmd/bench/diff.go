package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).diffCommand) }

func (a *app) diffCommand() *cobra.Command {
	var m measurement
	var j judgement
	var baseCommand, headCommand string
	cmd := &cobra.Command{
		Use:     "diff CORPUS --base E --head E --target T[,T]",
		Short:   "Measure a corpus with two engines and compare them",
		Long:    "Measure a corpus with two engines and compare them, as 'run' twice and then 'compare' would.",
		Example: "  bench diff kernels --base llc-22 --head ./build/bin/llc --target gfx90a,gfx1100",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			c, err := corpus.Open(args[0], m.Run.Include)
			if err != nil {
				return err
			}
			baseEngine, err := engines.Open(ctx, baseCommand, m.Options.Timeout)
			if err != nil {
				return err
			}
			headEngine, err := engines.Open(ctx, headCommand, m.Options.Timeout)
			if err != nil {
				return err
			}
			return a.withStore(ctx, func(db *store.Store) error {
				var base, head engine.RunResults
				if _, base, err = a.measure(ctx, db, baseEngine, c, m); err != nil {
					return fmt.Errorf("the base: %w", err)
				}
				// A head that fails on everything is a regression, not an error.
				if _, head, err = a.measure(ctx, db, headEngine, c, m); err != nil && !errors.Is(err, runner.ErrNothingMeasured) {
					return fmt.Errorf("the head: %w", err)
				}
				return a.judge(base, head, j)
			})
		},
	}
	cmd.Flags().StringVar(&baseCommand, "base", "", "the `ENGINE` before the change")
	cmd.Flags().StringVar(&headCommand, "head", "", "the `ENGINE` after the change")
	require(cmd, "base", "head")
	m.addFlags(cmd)
	j.addFlags(cmd)
	a.addFormatFlag(cmd)
	return cmd
}
