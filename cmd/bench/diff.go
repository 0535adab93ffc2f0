package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/runplan"
	"github.com/occubench/occubench/reports"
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
	headTexts  []string
	base       diffSide
	heads      []diffSide
}

type diffSide struct {
	role, text string
	engine     engine.Engine
	origin     record.Origin
	plans      []runner.Plan // one for each corpus
}

func (a *app) diffCommand() *cobra.Command {
	d := diff{base: diffSide{role: "base"}}
	cmd := &cobra.Command{
		Use:   "diff {OLD NEW [--engine E] | [CORPUS] --base E --head E... --target T[,T]}",
		Short: "Compare two versions of the kernels, or two engines",
		Long: `Measure two sides and compare them, as 'run' twice and then 'compare' would. Neither run enters a series.

With OLD and NEW, the kernels differ. They are built code, as for inspect, or corpora that --engine compiles.
With --base, the engines differ, on one corpus. With --repeat, they are timed in turns on each file.
Several heads give one ranked table, and the exit status is 1 if any of them regresses,
or else 2 if any has no verdict.`,
		Example: `  bench diff old/libkernels.so build/libkernels.so
  bench diff old-ir new-ir --engine llc-22 --target gfx942
  bench diff kernels --base llc-22 --head ./build/bin/llc --target gfx90a,gfx1100
  bench diff kernels --base llc-22 --head 'llc-22 -enable-misched=0' --head native --target gfx90a`,
		Args: arguments(0, 2),
		RunE: func(cmd *cobra.Command, args []string) error { return a.diff(cmd.Context(), d, args) },
	}
	cmd.Flags().StringVar(&d.base.text, "base", "", "the `ENGINE` before the change")
	cmd.Flags().StringArrayVar(&d.headTexts, "head", nil, "the `ENGINE` after the change (default that of bench.toml); may be repeated, to rank several")
	cmd.Flags().StringVar(&d.engine, "engine", "", "the `ENGINE` for both OLD and NEW (default built)")
	cmd.MarkFlagsMutuallyExclusive("engine", "base")
	cmd.MarkFlagsMutuallyExclusive("engine", "head")
	addVaryFlag(cmd, &d.Run.Vary)
	cmd.Flags().StringVar(&d.name, "name", "", "call the runs `NAME`-base and NAME-head, or NAME-head1 and so on")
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
		each, err := a.judgeHeads(ctx, db, &d)
		switch {
		case err != nil:
			return err
		case len(each) > 1:
			return a.rank(&d, each)
		}
		return a.verdict(each[0], d.judgement)
	})
}

// chooseEngines gives both sides one engine, if they are two versions of the kernels and no --base says otherwise.
func (d *diff) chooseEngines(file *config.File, twoCorpora bool) error {
	given := d.measurement.given
	d.heads = []diffSide{{role: "head"}}
	if len(d.headTexts) > 1 {
		d.heads = make([]diffSide, len(d.headTexts))
	}
	for i, text := range d.headTexts {
		d.heads[i].role, d.heads[i].text = cmp.Or(d.heads[i].role, fmt.Sprint("head", i+1)), text
	}
	switch {
	case given("base") && d.base.text == "": // as from an unset variable; the file's default would be compared with itself
		return errors.New("--base is empty")
	case len(d.headTexts) > 1 && slices.Contains(d.headTexts, ""):
		return errors.New("a --head is empty")
	case given("base"):
		return nil
	case !twoCorpora || given("head"):
		return errors.New("give OLD and NEW to compare two versions of the kernels, or --base to compare two engines")
	case given("engine") && d.engine == "":
		return errors.New("--engine is empty")
	}
	d.base.text = cmp.Or(d.engine, engine.BuiltCommand)
	d.heads[0].text = d.base.text
	// Even a wrapper is the same engine within one command.
	d.Run.Vary = cmp.Or(d.Run.Vary, file.Rules.Vary, record.VaryInputs)
	// The invariants are the engine's, and it has not changed.
	d.invariants.list = cmp.Or(d.invariants.list, "none")
	return nil
}

// openSides opens the base last, since it goes by the head's name for the corpus. Ignores, limits and acceptances are of that name.
func (a *app) openSides(ctx context.Context, d *diff, file *config.File, args []string) error {
	var sides []*diffSide
	for i := range d.heads {
		sides = append(sides, &d.heads[i])
	}
	first := sides[0]
	for _, side := range append(sides, &d.base) {
		flag := strings.TrimRight(side.role, "0123456789")
		chosen, err := file.Engine(side.text)
		if err != nil {
			return fmt.Errorf("--%s: %w", flag, err)
		}
		d.Built = engine.IsBuilt(chosen.Command)
		switch {
		case side == first:
			side.plans, err = a.plans(d.measurement, file, args[max(0, len(args)-1):])
		case side == &d.base && len(args) == 2:
			side.plans = make([]runner.Plan, 1)
			side.plans[0], err = d.Moved(first.plans[0], args[0])
		case d.Built != first.engine.Identity().Built():
			err = errors.New("built code and a compiler's input are two corpora; give both, as OLD and NEW")
		default:
			side.plans = first.plans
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
			return fmt.Errorf("--%s: %w", flag, err)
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

// judgeHeads returns a report for each head.
func (a *app) judgeHeads(ctx context.Context, db *store.Store, d *diff) (each []reports.Report, err error) {
	pairs := make([][]review.Pair, len(d.heads))
	d.Interleaved = true
	for index := range d.base.plans {
		base, heads, err := a.measureSides(ctx, db, d, index)
		if err != nil {
			return nil, err
		}
		for i, head := range heads {
			pairs[i] = append(pairs[i], review.Pair{Base: record.Baseline{Run: base}, Head: head})
		}
	}
	for i, head := range d.heads {
		r := a.report(ctx, db, d.judgement, pairs[i], nil)
		d.invariants.MinCoverage = d.MinCoverage
		d.invariants.AddTo(ctx, &r, head.plans, d.base.engine, head.engine)
		each = append(each, r)
	}
	return each, nil
}

// measureSides makes the runs of one corpus.
func (a *app) measureSides(ctx context.Context, db *store.Store, d *diff, index int) (base record.Run, heads []record.Run, err error) {
	oneCorpus := d.base.plans[index].Files == d.heads[0].plans[index].Files
	measure := func(side diffSide) (record.Run, error) {
		p := side.plans[index]
		p.Origin = side.origin
		if !oneCorpus {
			a.note("The %s is %s", side.role, p.Run.CorpusPath)
		}
		if p.Run.Batch != "" {
			p.Run.Batch += "-" + side.role
		}
		if d.name != "" {
			p.Run.Name = d.name + "-" + side.role
		}
		summary, err := a.measure(ctx, db, side.engine, p)
		return summary.Run, err
	}
	baseSide, headSides := d.base, slices.Clone(d.heads)
	turns := engines.InTurns(baseSide.engine, headSides[0].engine)
	inTurns := baseSide.plans[index].Options.Timings > 1 && oneCorpus && len(headSides) == 1 && !d.Built
	if inTurns {
		baseSide.engine, headSides[0].engine = turns.Base(), turns.Head()
	}
	if base, err = measure(baseSide); err != nil {
		return base, nil, fmt.Errorf("the base: %w%s", err, d.engineAdvice())
	}
	for _, side := range headSides {
		head, err := measure(side)
		if ignoreEmpty(err) != nil {
			return base, nil, fmt.Errorf("the %s: %w", side.role, err)
		}
		heads = append(heads, head)
	}
	d.Interleaved = d.Interleaved && inTurns && turns.Complete()
	return base, heads, nil
}
