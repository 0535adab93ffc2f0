package main

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(measuringGroup, (*app).demoCommand) }

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Compare engines on a built-in sample of kernels",
		Long: `Compare engines on a built-in sample of kernels: two versions of llc, and then the newer
with the native engine. With one llc, the first pair is that llc with and without its scheduler.
With none, it is frozen MIR before and after the native engine.
The regressions that it finds are real, but the exit status is 0.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context()) },
	}
	a.addFormatFlag(cmd)
	return cmd
}

// demoPlan is what the demo does on this machine: each run is compared with the one before.
type demoPlan struct {
	folder  string
	write   func(dir string) error
	run     engine.Run
	engines []string
}

var demoRuns = []string{"demo-old", "demo-new", "demo-native"}

func planDemo(ctx context.Context) demoPlan {
	installed := engines.InstalledLLC(ctx, defaultTimeout)
	if len(installed) == 0 {
		return demoPlan{"sample-mir", sample.WriteMIR, engine.Run{Depth: engine.Sched, Targets: []string{sample.MIRTarget}}, []string{"native --passes=none", "native"}}
	}
	old, newest := installed[0].Identity().Command, installed[len(installed)-1].Identity().Command
	if old == newest {
		old += " -enable-misched=0"
	}
	run := engine.Run{Depth: engine.Full, Targets: []string{"gfx906", "gfx90a", "gfx1100"}}
	return demoPlan{"sample", sample.Write, run, []string{old, newest, "native --llc=" + newest}}
}

func (a *app) demo(ctx context.Context) error {
	home, err := homeDir()
	if err != nil {
		return err
	}
	plan := planDemo(ctx)
	dir := filepath.Join(home, plan.folder)
	if err := plan.write(dir); err != nil {
		return err
	}
	runs, err := a.measureDemo(ctx, plan, dir)
	if err != nil {
		return err
	}
	// Two documents in a row would be neither CSV nor JSON.
	if a.format == reports.CSV || a.format == reports.JSON {
		runs = runs[:2]
	}
	for i := 1; i < len(runs); i++ {
		a.note("")
		a.note("$ bench compare %s %s", runs[i-1].Name, runs[i].Name)
		comparison, err := reports.Compare(runs[i-1], runs[i], reports.Options{})
		if err != nil {
			return err
		}
		if err := cmp.Or(reports.WriteComparison(a.stdout, a.format, comparison, false), comparison.Err()); err != nil {
			return err
		}
	}
	a.note("")
	a.note("The kernels are in %s. Next, try:", dir)
	a.note("  bench show demo-new --target %s", plan.run.Targets[0])
	a.note("  bench compare demo-old demo-new --all")
	return nil
}

func (a *app) measureDemo(ctx context.Context, plan demoPlan, dir string) (runs []engine.RunResults, err error) {
	file := config.Default()
	file.Targets, file.Depth = plan.run.Targets, plan.run.Depth
	plans, err := measurement{}.plans(file, []string{dir})
	if err != nil {
		return nil, err
	}
	err = a.withStore(ctx, func(db *store.Store) error {
		for i, command := range plan.engines {
			e, err := engines.Open(ctx, command, defaultTimeout)
			if err != nil {
				return err
			}
			plans[0].Run.Name = demoRuns[i]
			summary, err := a.measure(ctx, db, e, plans[0])
			if err != nil {
				return err
			}
			results, err := db.Results(ctx, summary.Run)
			if err != nil {
				return err
			}
			runs = append(runs, results)
		}
		return nil
	})
	return runs, err
}
