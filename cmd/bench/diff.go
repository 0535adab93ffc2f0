package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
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
	engine     string
	base, head diffSide
}

type diffSide struct {
	role, text string
	engine     engine.Engine
	origin     record.Origin
	plans      []runner.Plan // one for each corpus
}

func (a *app) diffCommand() *cobra.Command {
	d := diff{base: diffSide{role: "base"}, head: diffSide{role: "head"}}
	cmd := &cobra.Command{
		Use:   "diff {OLD NEW [--engine E] | [CORPUS] --base E --head E --target T[,T]}",
		Short: "Compare two versions of the kernels, or two engines",
		Long: `Measure two sides and compare them, as 'run' twice and then 'compare' would. Neither run enters a series.

With OLD and NEW, the kernels differ. They are built code, as for inspect, or corpora that --engine compiles.
With --base, the engines differ, on one corpus. With --repeat, they are timed in turns on each file.`,
		Example: `  bench diff old/libkernels.so build/libkernels.so
  bench diff old-ir new-ir --engine llc-22 --target gfx942
  bench diff kernels --base llc-22 --head ./build/bin/llc --target gfx90a,gfx1100`,
		Args: arguments(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return a.diff(cmd.Context(), d, args) },
	}
	cmd.Flags().StringVar(&d.base.text, "base", "", "the `ENGINE` before the change")
	cmd.Flags().StringVar(&d.head.text, "head", "", "the `ENGINE` after the change (default that of bench.toml)")
	cmd.Flags().StringVar(&d.engine, "engine", "", "the `ENGINE` for both OLD and NEW (default built)")
	cmd.MarkFlagsMutuallyExclusive("engine", "base")
	cmd.MarkFlagsMutuallyExclusive("engine", "head")
	addVaryFlag(cmd, &d.Run.Vary)
	cmd.Flags().StringVar(&d.name, "name", "", "call the runs `NAME`-base and NAME-head")
	d.measurement.addFlags(cmd)
	d.invariants.addFlags(cmd)
	a.addReportFlags(cmd, &d.judgement)
	return cmd
}

func (a *app) diff(ctx context.Context, d diff, args []string) error {
	file, err := a.config()
	if err != nil {
		return err
	}
	if err := d.chooseEngines(file, len(args) == 2); err != nil {
		return err
	}
	if err := cmp.Or(a.configure(&d.judgement), d.invariants.configure(a, file), a.openSides(ctx, &d, file, args)); err != nil {
		return err
	}
	return a.withStore(ctx, func(db *store.Store) error {
		pairs := make([]review.Pair, len(d.head.plans))
		d.Interleaved = true
		for i := range pairs {
			if pairs[i], err = a.measureSides(ctx, db, &d, i); err != nil {
				return err
			}
		}
		r := a.report(ctx, db, d.judgement, pairs, nil)
		d.invariants.AddTo(ctx, &r, d.head.plans, d.base.engine, d.head.engine)
		return a.verdict(r, d.judgement)
	})
}

// chooseEngines gives both sides one engine, if they are two versions of the kernels and no --base says otherwise.
func (d *diff) chooseEngines(file *config.File, twoCorpora bool) error {
	given := d.measurement.given
	switch {
	case given("base") && d.base.text == "": // as from an unset variable; the file's default would be compared with itself
		return errors.New("--base is empty")
	case given("base"):
		return nil
	case !twoCorpora || given("head"):
		return errors.New("give OLD and NEW to compare two versions of the kernels, or --base to compare two engines")
	case given("engine") && d.engine == "":
		return errors.New("--engine is empty")
	}
	d.base.text = cmp.Or(d.engine, engine.BuiltCommand)
	d.head.text = d.base.text
	// Even a wrapper is the same engine within one command.
	d.Run.Vary = cmp.Or(d.Run.Vary, file.Rules.Vary, record.VaryInputs)
	// The invariants are the engine's, and it has not changed.
	d.invariants.list = cmp.Or(d.invariants.list, "none")
	return nil
}

// openSides opens the head first, since the base goes by the head's name for the corpus. Ignores, limits and acceptances are of that name.
func (a *app) openSides(ctx context.Context, d *diff, file *config.File, args []string) error {
	for _, side := range []*diffSide{&d.head, &d.base} {
		chosen, err := file.Engine(side.text)
		if err != nil {
			return fmt.Errorf("--%s: %w", side.role, err)
		}
		d.Built = engine.IsBuilt(chosen.Command)
		switch {
		case side == &d.head:
			side.plans, err = a.plans(d.measurement, file, args[max(0, len(args)-1):])
		case len(args) == 2:
			side.plans = make([]runner.Plan, 1)
			side.plans[0], err = runplan.Moved(d.head.plans[0], args[0], d.Built)
		case d.Built != d.head.engine.Identity().Built():
			err = errors.New("built code and a compiler's input are two corpora; give both, as OLD and NEW")
		default:
			side.plans = d.head.plans
		}
		if err != nil {
			return err
		}
		side.engine, side.origin, err = runplan.Open(ctx, chosen, d.CacheKey, side.plans[0].Options.Timeout)
		if err != nil {
			return err
		}
		side.origin.Side = side.role
		if err := checkTargets(ctx, side.engine, side.plans); err != nil {
			return fmt.Errorf("--%s: %w", side.role, err)
		}
	}
	return nil
}

// engineAdvice is for one who gave two corpora of IR, and so got the default engine, which finds nothing in them.
func (d *diff) engineAdvice() string {
	path := d.base.plans[0].Run.CorpusPath
	if _, err := corpus.Open(path, nil); err != nil || !d.Built || corpus.HoldsBuiltCode(path) {
		return ""
	}
	return "; to compile its IR or MIR, give --engine and --target"
}

func (a *app) measureSides(ctx context.Context, db *store.Store, d *diff, index int) (pair review.Pair, err error) {
	measure := func(side diffSide, e engine.Engine) (record.Run, error) {
		p := side.plans[index]
		p.Origin = side.origin
		if d.base.plans[index].Files != d.head.plans[index].Files {
			a.note("The %s is %s", side.role, p.Run.CorpusPath)
		}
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
	inTurns := d.head.plans[index].Options.Timings > 1 && d.base.plans[index].Files == d.head.plans[index].Files && !d.Built
	if inTurns {
		base, head = turns.Base(), turns.Head()
	}
	if pair.Base.Run, err = measure(d.base, base); err != nil {
		return pair, fmt.Errorf("the base: %w%s", err, d.engineAdvice())
	}
	pair.Head, err = measure(d.head, head)
	if ignoreEmpty(err) != nil {
		return pair, fmt.Errorf("the head: %w", err)
	}
	d.Interleaved = d.Interleaved && inTurns && turns.Complete()
	return pair, nil
}
