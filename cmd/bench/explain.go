package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(judgingGroup, (*app).explainCommand) }

func (a *app) explainCommand() *cobra.Command {
	var (
		query         explain.Query
		targetNames   []string
		dir           string
		all           bool
		lab           experiment.Lab
		limit         time.Duration
		noExperiments bool
	)
	cmd := &cobra.Command{
		Use:   "explain BASE HEAD FUNCTION",
		Short: "Say why one function changed",
		Long: `Say why one function changed: its limits, register pressure, remats, spills and code in two runs.
If both engines are still there, it runs them again to find the pass that made the difference.
FUNCTION is a symbol, a demangled name, a shortened name with its ~tag, or any of these after FILE:.

Of several matches it takes those that regressed, or else improved, or else changed, and lists them
if more than one is left. Lists stop at 12 rows and the diff at 40 lines, unless you give --all.
Exit status: 0 whatever the change, 2 if it cannot settle on one function or write the reproducer.`,
		Example: "  bench explain old new sgemm --target gfx90a -o reproducer",
		Args:    arguments(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			query.Function = args[2]
			return a.withStore(ctx, func(db *store.Store) error {
				match, err := a.findExplained(ctx, db, args[0], args[1], targetNames, query)
				if err != nil {
					return err
				}
				list, unwritten, err := explain.Functions(ctx, db, match, dir)
				if err != nil {
					return err
				}
				if !noExperiments {
					if err := a.equipLab(&lab, db); err != nil {
						return err
					}
					if err := explain.FindPasses(ctx, &lab, match, list, limit, a.note); err != nil {
						return err
					}
				}
				return errors.Join(reports.WriteExplanations(a.stdout, a.format, list, all), unwritten)
			})
		},
	}
	addTargetsFlag(cmd, &targetNames, "only these `PROCESSORS`")
	addFileFlag(cmd, &query)
	addLabFlags(cmd, &lab)
	addFlag(cmd, &limit, "time", "5m", "the `TIME` that finding one function's pass may take; 0 for no limit", config.ParseTimeout)
	cmd.Flags().BoolVar(&noExperiments, "no-experiments", false, "run no engine, and so name no pass")
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write the function alone, and both commands, to `DIR`")
	cmd.Flags().BoolVar(&all, "all", false, "show every live value and the whole diff")
	a.addFormatFlag(cmd)
	return cmd
}

func addFileFlag(cmd *cobra.Command, query *explain.Query) {
	cmd.Flags().StringVar(&query.File, "file", "", "the function's `FILE`: its path in the corpus, the end of that, or a glob")
}

func addLabFlags(cmd *cobra.Command, lab *experiment.Lab) {
	cmd.Flags().StringVar(&lab.BaseEngine, "base-engine", "", "run this `ENGINE` for the base, in place of its stored command")
	cmd.Flags().StringVar(&lab.HeadEngine, "head-engine", "", "run this `ENGINE` for the head, in place of its stored command")
}

// equipLab gives the lab its database, what it may run, and the limits that bench.toml sets for a process.
func (a *app) equipLab(lab *experiment.Lab, db *store.Store) error {
	file, err := a.config()
	if err != nil {
		return err
	}
	lab.DB, lab.Trust.OwnDatabase = db, a.serverURL() == ""
	lab.Trust.Home, _ = homeDir() // without one, nothing has been remembered
	for _, e := range file.Engines {
		lab.Trust.Configured = append(lab.Trust.Configured, e.Resolved())
	}
	lab.Timeout, lab.Memory = file.Timeout, file.Memory
	return nil
}

// rememberEngine lets explain and reduce run an engine again that the user measures with now.
func (a *app) rememberEngine(id engine.Identity) {
	if a.serverURL() == "" || id.RoundTrip || id.Built() {
		return
	}
	// If that fails, as in a container without a home, they ask for the engine.
	home, _ := homeDir()
	_ = experiment.Remember(home, id.Command)
}

// findExplained looks in each corpus that the runs' names stand for.
func (a *app) findExplained(ctx context.Context, db *store.Store, baseRef, headRef string, targetNames []string, query explain.Query) (explain.Match, error) {
	corpora, missing := review.Find(ctx, db, []string{baseRef, headRef})
	var runs []explain.Runs
	for _, p := range corpora {
		runs = append(runs, explain.Runs{Base: p.Base.Run, Head: p.Head})
	}
	return explain.InOneCorpus(runs, missing, query.Function, func(r explain.Runs) ([]explain.Pair, error) {
		return a.findFunction(ctx, db, r.Base, r.Head, targetNames, query)
	})
}

func (a *app) findFunction(ctx context.Context, db *store.Store, base, head record.Run, targetNames []string, query explain.Query) ([]explain.Pair, error) {
	baseResults, headResults, err := db.ResultsPair(ctx, base, head)
	if err != nil {
		return nil, err
	}
	baseResults, baseErr := record.Filter(baseResults, targetNames, nil)
	headResults, err = record.Filter(headResults, targetNames, nil)
	if err != nil && baseErr != nil {
		return nil, err
	}
	pairs, choice, err := explain.Find(baseResults.Rows, headResults.Rows, query)
	if choice != "" {
		a.note("%s", choice)
	}
	a.listCandidates(err)
	return pairs, err
}

// listCandidates prints the functions that a name fits, if that is what err is about.
func (a *app) listCandidates(err error) {
	if several, ok := errors.AsType[*explain.Ambiguous](err); ok {
		for _, candidate := range several.Shown() {
			a.note("  %s", candidate)
		}
	}
}
