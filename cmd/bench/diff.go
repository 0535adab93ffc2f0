package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/engines"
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
			plans, err := m.plans(config.Default(), args)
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
				b, err := a.measure(ctx, db, baseEngine, plans[0])
				if err != nil {
					return fmt.Errorf("the base: %w", err)
				}
				h, err := a.measure(ctx, db, headEngine, plans[0])
				if ignoreEmpty(err) != nil {
					return fmt.Errorf("the head: %w", err)
				}
				base, head, err := loadPair(ctx, db, []string{fmt.Sprint("id:", b.ID), fmt.Sprint("id:", h.ID)})
				if err != nil {
					return err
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
