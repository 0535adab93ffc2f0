package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/demo"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/runplan"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).demoCommand) }

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Compare engines on a built-in sample of kernels",
		Long: `Measure a built-in sample of kernels with each llc that is installed, with the newest one's scheduler
off and on again, and with the native engine, as the revisions of a series named demo. Then compare
two versions of llc, and the newer with the native engine. With no llc, it takes frozen MIR through
the native passes. Last, compare some built kernels before and after an edit, which takes no compiler.
The regressions that it finds are real, but the exit status is 0.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			a.loaded = config.Default() // a bench.toml that lies here is about something else
			home, err := homeDir()
			if err != nil {
				return err
			}
			plan, err := demo.Prepare(ctx, home, a.loaded.Timeout)
			if err != nil {
				return err
			}
			return a.withStore(ctx, func(db *store.Store) error {
				if err := a.measureDemo(ctx, db, plan); err != nil {
					return err
				}
				edited, err := a.measureDemoEdit(ctx, db, home)
				if err != nil {
					return err
				}
				return a.showDemo(ctx, db, plan, edited)
			})
		},
	}
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) measureDemo(ctx context.Context, db *store.Store, plan demo.Plan) error {
	a.loaded.Targets, a.loaded.Depth = plan.Targets, plan.Depth
	plans, err := a.plans(measurement{}, a.loaded, []string{plan.Dir})
	if err != nil {
		return err
	}
	stored, err := db.Runs(ctx)
	if err != nil {
		return err
	}
	p := plans[0]
	p.Options.Timings = 0 // it would double the wait
	for _, step := range plan.Pending(p.Run, stored) {
		p.Run = step.Run
		e, err := engines.Open(ctx, step.Command, p.Options.Timeout)
		if err != nil {
			return err
		}
		if _, err := a.measure(ctx, db, e, p); err != nil {
			return err
		}
	}
	return nil
}

// measureDemoEdit returns the folder of the kernels after the edit.
func (a *app) measureDemoEdit(ctx context.Context, db *store.Store, home string) (string, error) {
	before, after, err := demo.PrepareEdit(home)
	if err != nil {
		return "", err
	}
	e, err := engines.Open(ctx, engine.BuiltCommand, a.loaded.Timeout)
	if err != nil {
		return "", err
	}
	for _, side := range []struct{ name, dir string }{{demo.BeforeEdit, before}, {demo.AfterEdit, after}} {
		m := measurement{Flags: runplan.Flags{Built: true}}
		m.Run.Name, m.Run.Corpus = side.name, "sample-built"
		plans, err := a.plans(m, config.Default(), []string{side.dir})
		if err != nil {
			return "", err
		}
		if _, err := a.measure(ctx, db, e, plans[0]); err != nil {
			return "", err
		}
	}
	return after, nil
}

func (a *app) showDemo(ctx context.Context, db *store.Store, plan demo.Plan, edited string) error {
	comparisons := [][]string{{demo.Old, demo.New}, {demo.New, demo.Native}, {demo.BeforeEdit, demo.AfterEdit}}
	// Two documents in a row would be neither CSV nor JSON.
	if a.format == reports.CSV || a.format == reports.JSON {
		comparisons = comparisons[:1]
	}
	var explain []string
	for _, refs := range comparisons {
		a.note("")
		a.note("$ bench compare %s %s", refs[0], refs[1])
		pairs, missing := review.Find(ctx, db, refs)
		r := a.report(ctx, db, judgement{}, pairs, missing)
		explain, r.Reproduce, r.Explain, r.Reduce, r.Accept = append(explain, r.Explain...), nil, nil, nil, nil
		if err := a.verdict(r, judgement{}); err != nil && !errors.Is(err, errFinding) {
			return err
		}
	}
	a.note("")
	a.note("The kernels are in %s. Next, try:", plan.Dir)
	target := " --target " + plan.Targets[0]
	for _, command := range slices.Concat(explain[:min(1, len(explain))], []string{
		"bench trend --series demo" + target, "bench headroom " + demo.New + target, "bench inspect " + process.Quote(edited), "bench serve",
	}) {
		a.note("  %s", command)
	}
	return nil
}
