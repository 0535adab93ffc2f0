package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/reduce"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() {
	register(judgingGroup, (*app).reduceCommand)
	register(standaloneGroup, (*app).reduceTestCommand)
}

type reduceFlags struct {
	reduce.Request
	query       explain.Query
	targetNames []string
	lab         experiment.Lab
}

func (a *app) reduceCommand() *cobra.Command {
	var r reduceFlags
	cmd := &cobra.Command{
		Use:   "reduce BASE HEAD FUNCTION -o DIR",
		Short: "Cut a function's loss down to a small lit test",
		Long: `Cut a function down with llvm-reduce for as long as the head is still worse in the same metric.
It writes DIR/reduced.ll (or .mir), a lit test that passes with the base and fails with the head, and DIR/report.md.
FUNCTION is named as for explain. At --time or Ctrl-C it keeps the best so far.

The test checks the base's value of a figure that llc prints, or its whole code if none shows the loss.
Its RUN line has only the flags that the engines share; add others with llvm-lit '-Dllc=llc -FLAG'.
MIR is cut far more slowly than IR, and on one core.`,
		Example: "  bench reduce old new sgemm --target gfx90a -o reduced --time 5m",
		Args:    arguments(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := a.config()
			if err != nil {
				return err
			}
			unlessGiven(cmd.Flags().Changed, "jobs", &r.Jobs, cmp.Or(file.Jobs, r.Jobs))
			r.query.Function, r.Progress = args[2], a.note
			subject, err := a.prepareReduction(cmd.Context(), args[0], args[1], &r)
			if err != nil {
				return err
			}
			reduction, err := reduce.Run(cmd.Context(), subject, r.Request)
			if err != nil {
				return err
			}
			return reports.WriteReduction(a.stdout, a.format, reduction)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&r.Dir, "output", "o", "", "write the test and the report to `DIR`")
	require(cmd, "output")
	addTargetsFlag(cmd, &r.targetNames, "only these `PROCESSORS`; the first with a loss is taken")
	addFileFlag(cmd, &r.query)
	addLabFlags(cmd, &r.lab)
	addFlag(cmd, &r.Time, "time", "10m", "the `TIME` to search for; 0 for no limit", config.ParseTimeout)
	addFlag(cmd, &r.Jobs, "jobs", strconv.Itoa(runtime.GOMAXPROCS(0)), "try `N` candidates at once", config.ParsePositive)
	addFlag(cmd, &r.Metric, "metric", "", "the `METRIC` that must stay worse (default the first that regressed)", reduce.ParseMetric)
	flags.StringVar(&r.Reducer, "llvm-reduce", "", "the llvm-reduce `PROGRAM` (default that of the older engine's version)")
	a.addFormatFlag(cmd)
	return cmd
}

// prepareReduction is all that needs the database, which is closed again before the long search.
func (a *app) prepareReduction(ctx context.Context, baseRef, headRef string, r *reduceFlags) (subject *experiment.Subject, err error) {
	err = a.withStore(ctx, func(db *store.Store) error {
		match, err := a.findExplained(ctx, db, baseRef, headRef, r.targetNames, r.query)
		if err != nil {
			return err
		}
		if err := a.equipLab(&r.lab, db); err != nil {
			return err
		}
		chosen := match.CaseToReduce()
		if len(match.Pairs) > 1 {
			a.note("Taking the function on %s; --target chooses another.", chosen.Base.Target)
		}
		subject, err = r.lab.Prepare(ctx, chosen)
		if err != nil {
			return fmt.Errorf("cannot reduce: %w", err)
		}
		return nil
	})
	return subject, err
}

func (a *app) reduceTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:    reduce.AskCommand + " FILE",
		Short:  "Tell llvm-reduce whether a file still shows the loss",
		Hidden: true,
		Args:   arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			shown, err := reduce.Ask(args[0])
			if err == nil && !shown {
				return errors.New("the file does not show the loss")
			}
			return err
		},
	}
}
