package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/bisect"
	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(historyGroup, (*app).bisectCommand) }

// bisectFlags holds the flags of its command.
type bisectFlags struct {
	bisect.Config
	query   explain.Query
	targets []string
	engine  bisect.EngineChoice
}

func (a *app) bisectCommand() *cobra.Command {
	var f bisectFlags
	cmd := &cobra.Command{
		Use:   "bisect BASE HEAD FUNCTION",
		Short: "Find the commit that changed a function",
		Long: `Find the commits that changed one function between two runs. Revisions are built as bench.toml says,
in a work tree of bench's own, and compile only the function's file. Stored results are reused, and
revisions that do not build are stepped over. FUNCTION is as for explain.

Without --metric it follows the gravest change: the status, then occupancy, spills and scratch, then
the rest. If the figure moved in several steps it finds each, but it does not look for a change that
is undone within the range. It follows first parents, so it blames a merge as a whole. If the change
is next to revisions that give no figure, it lists them as suspects. If a run was made with another
command than the engine's, that commit is built too, and a different result is an error.
Exit status: 0 it has an answer, 2 it has none.`,
		Example: `  bench bisect 41 42 sgemm --target gfx90a
  bench bisect old new sgemm --repo llvm-project --build 'ninja -C build llc' --engine build/bin/llc`,
		Args: arguments(3, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.query.Function = args[2]
			return a.withStore(cmd.Context(), func(db *store.Store) error { return a.bisect(cmd.Context(), db, f, args[0], args[1]) })
		},
	}
	flags := cmd.Flags()
	addTargetsFlag(cmd, &f.targets, "the `PROCESSOR`, if the function changed on several")
	flags.StringVar(&f.query.File, "file", "", "the function's `FILE`: its path in the corpus, the end of that, or a glob")
	flags.StringVar(&f.Metric, "metric", "", "the exact `METRIC` to follow, or status (default the gravest that changed)")
	flags.BoolVar(&f.FirstOnly, "first", false, "stop at the first change, even if later ones add to it")
	flags.StringVar(&f.engine.Name, "engine", "", "the `ENGINE`: a name in bench.toml, or its command inside a work tree (default that of HEAD's series)")
	flags.StringVar(&f.engine.Repo, "repo", "", "the engine's repository, as a `DIR`")
	flags.StringVar(&f.engine.Build, "build", "", "the `SCRIPT` that builds the engine in a work tree")
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) bisect(ctx context.Context, db *store.Store, f bisectFlags, baseRef, headRef string) error {
	file, err := a.config()
	if err != nil {
		return err
	}
	match, err := a.findExplained(ctx, db, baseRef, headRef, f.targets, f.query)
	if err != nil {
		return err
	}
	pair := match.Pairs[0]
	if len(match.Pairs) > 1 {
		a.note("Taking %s; --target chooses another", pair.Target())
	}
	f.Base, f.BaseRow = match.Base, pair.Base
	f.Head, f.HeadRow = match.Head, pair.Head
	f.Progress = a.stderr
	if err := f.Configure(file, f.engine); err != nil {
		return err
	}
	f.Home, err = homeDir()
	if err != nil {
		return err
	}
	found, err := bisect.Run(ctx, db, f.Config)
	if err != nil {
		return err
	}
	return reports.WriteBisection(a.stdout, a.format, found)
}
