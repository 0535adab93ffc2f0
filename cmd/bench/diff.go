package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/runplan"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).diffCommand) }

// diff holds the flags of its command, and then what they open.
type diff struct {
	measurement
	judgement
	invariants invariants
	name       string
	base, head diffSide
}

type diffSide struct {
	role, text string
	engine     engine.Engine
	origin     record.Origin
}

func (a *app) diffCommand() *cobra.Command {
	d := diff{base: diffSide{role: "base"}, head: diffSide{role: "head"}}
	cmd := &cobra.Command{
		Use:   "diff [CORPUS] --base E --head E --target T[,T]",
		Short: "Measure a corpus with two engines and compare them",
		Long: `Measure a corpus with two engines and compare them, as 'run' twice and then 'compare' would.
Neither run enters a series. With --repeat, the engines are timed in turns on each file.`,
		Example: "  bench diff kernels --base llc-22 --head ./build/bin/llc --target gfx90a,gfx1100",
		Args:    arguments(0, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.diff(cmd.Context(), d, args) },
	}
	cmd.Flags().StringVar(&d.base.text, "base", "", "the `ENGINE` before the change")
	cmd.Flags().StringVar(&d.head.text, "head", "", "the `ENGINE` after the change (default that of bench.toml)")
	require(cmd, "base")
	cmd.Flags().StringVar(&d.name, "name", "", "call the runs `NAME`-base and NAME-head")
	d.measurement.addFlags(cmd)
	d.invariants.addFlags(cmd)
	a.addReportFlags(cmd, &d.judgement)
	return cmd
}

func (a *app) diff(ctx context.Context, d diff, args []string) error {
	if d.base.text == "" { // as from an unset variable; the file's default would be compared with itself
		return errors.New("--base is empty")
	}
	file, err := a.config()
	if err != nil {
		return err
	}
	plans, err := a.plans(d.measurement, file, args)
	if err := cmp.Or(err, a.configure(&d.judgement), d.invariants.configure(a, file)); err != nil {
		return err
	}
	for _, side := range []*diffSide{&d.base, &d.head} {
		chosen, err := file.Engine(side.text)
		if err != nil {
			return fmt.Errorf("--%s: %w", side.role, err)
		}
		side.engine, side.origin, err = runplan.Open(ctx, chosen, d.CacheKey, plans[0].Options.Timeout)
		if err != nil {
			return err
		}
		side.origin.Side = side.role
		if err := checkTargets(ctx, side.engine, plans); err != nil {
			return fmt.Errorf("--%s: %w", side.role, err)
		}
	}
	return a.withStore(ctx, func(db *store.Store) error {
		pairs := make([]review.Pair, len(plans))
		d.Interleaved = true
		for i, p := range plans {
			if pairs[i], err = a.measureSides(ctx, db, &d, p); err != nil {
				return err
			}
		}
		r := a.report(ctx, db, d.judgement, pairs, nil)
		d.invariants.AddTo(ctx, &r, plans, d.base.engine, d.head.engine)
		return a.verdict(r, d.judgement)
	})
}

func (a *app) measureSides(ctx context.Context, db *store.Store, d *diff, p runner.Plan) (pair review.Pair, err error) {
	measure := func(side diffSide, e engine.Engine) (record.Run, error) {
		p := p
		p.Origin = side.origin
		if p.Run.Batch != "" {
			p.Run.Batch += "-" + side.role
		}
		if d.name != "" {
			p.Run.Name = d.name + "-" + side.role
		}
		summary, err := a.measure(ctx, db, e, p)
		return summary.Run, err
	}
	base, head := d.base.engine, d.head.engine
	turns := engines.InTurns(base, head)
	if p.Options.Timings > 1 {
		base, head = turns.Base(), turns.Head()
	}
	if pair.Base.Run, err = measure(d.base, base); err != nil {
		return pair, fmt.Errorf("the base: %w", err)
	}
	pair.Head, err = measure(d.head, head)
	if ignoreEmpty(err) != nil {
		return pair, fmt.Errorf("the head: %w", err)
	}
	d.Interleaved = d.Interleaved && p.Options.Timings > 1 && turns.Complete()
	return pair, nil
}
