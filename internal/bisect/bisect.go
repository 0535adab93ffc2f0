package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/internal/worktree"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// Config says what to look for.
type Config struct {
	Engine           config.Engine
	Base, Head       record.Run
	BaseRow, HeadRow record.Row // that of a whole file, where it failed
	Metric           string     // a metric's name or verdict.StatusMetric; empty for the gravest that changed
	FirstOnly        bool
	Launches         launch.Rules   // of bench.toml, for built code
	Options          engine.Options // of which Timeout and Memory count
	Home             string
	Progress         io.Writer
}

type bisection struct {
	// reference has the launch and the conditions under which every row's occupancy is read.
	reference engine.Values
	Config
	db       *store.Store
	tree     *worktree.Tree
	function string
	metric   engine.Metric // unless Config.Metric is the status
	commits  []string      // from the base's to the head's
	readings map[int]reading
	retrying bool
	result   reports.Bisection
}

// reading is the function at one commit.
type reading struct {
	run      int64
	value    string // empty if it is not usable
	obstacle string
	recalled bool // it did not build some other time
}

// Run follows first parents from the base's commit to the head's.
func Run(ctx context.Context, db *store.Store, c Config) (reports.Bisection, error) {
	b := &bisection{Config: c, db: db, function: cmp.Or(c.BaseRow.Name, c.HeadRow.Name), readings: map[int]reading{}}
	if err := b.chooseReference(ctx); err != nil {
		return reports.Bisection{}, err
	}
	if err := b.chooseMetric(); err != nil {
		return reports.Bisection{}, err
	}
	var err error
	if b.tree, err = worktree.Open(ctx, c.Home, c.Engine, "bisect", c.Progress); err != nil {
		return reports.Bisection{}, err
	}
	defer b.tree.Close()
	if err := b.listCommits(ctx); err != nil {
		return reports.Bisection{}, err
	}
	if err := b.recall(ctx); err != nil {
		return reports.Bisection{}, err
	}
	last := len(b.commits) - 1
	b.result = reports.Bisection{
		Target: c.HeadRow.Target, File: c.HeadRow.File, Function: b.function, Metric: b.Metric, Commits: last,
		Base: b.read(c.Base, c.BaseRow).value, Head: b.read(c.Head, c.HeadRow).value,
	}
	if err := cmp.Or(b.confirm(ctx, 0, b.result.Base), b.confirm(ctx, last, b.result.Head)); err != nil {
		return reports.Bisection{}, err
	}
	s := search{
		firstOnly: c.FirstOnly,
		known: func(i int) (string, bool, bool) {
			r, found := b.readings[i]
			return r.value, r.value != "", found && !(b.retrying && r.recalled)
		},
		try: func(i int) (bool, error) {
			err := b.measure(ctx, i)
			return b.readings[i].value != "", err
		},
	}
	steps, err := s.between(0, last)
	if err == nil {
		// The machine may have been at fault, so a stored failure to build is not enough to make a suspect.
		b.retrying = true
		steps, err = s.between(0, last)
	}
	if err != nil {
		return reports.Bisection{}, err
	}
	err = b.describe(ctx, steps)
	return b.result, err
}

func (b *bisection) chooseMetric() error {
	base, head := b.BaseRow, b.HeadRow
	switch {
	case base.Status == "" || head.Status == "":
		return errors.New("only one of the runs has the function")
	case b.Base.Depth != b.Head.Depth || b.Base.Retarget != b.Head.Retarget:
		return errors.New("the runs differ in depth or --retarget, so no commit need be the cause")
	case !b.Head.Engine.Built() && !verdict.SameHash(base.InputHash, head.InputHash):
		return errors.New("the file itself changed between the runs; measure the base again on today's file")
	}
	differs := func(name string) bool {
		b.Metric = name
		b.metric, _ = engine.MetricNamed(name)
		before, after := b.read(b.Base, base).value, b.read(b.Head, head).value
		return before != "" && after != "" && before != after
	}
	if asked := b.Metric; asked != "" {
		if m, known := engine.MetricNamed(asked); asked != verdict.StatusMetric && (!known || m.Info().Noisy) {
			return fmt.Errorf("cannot bisect on %q; give status or an exact metric, such as occupancy", asked)
		}
		if !differs(asked) {
			return fmt.Errorf("the function's %s is the same in both runs, or not known in both", asked)
		}
		return nil
	}
	metrics := engine.ExactMetrics()
	gravity := map[engine.Gate]int{engine.FunctionGate: 0, engine.LoopGate: 1, engine.ShiftGate: 2, engine.NoGate: 3}
	slices.SortStableFunc(metrics, func(a, b engine.Metric) int { return gravity[a.Info().Gate] - gravity[b.Info().Gate] })
	if differs(verdict.StatusMetric) || slices.ContainsFunc(metrics, func(m engine.Metric) bool { return differs(m.String()) }) {
		return nil
	}
	return errors.New("the function has the same figures in both runs")
}

// read takes what is being bisected from a row.
func (b *bisection) read(run record.Run, row record.Row) reading {
	r := reading{run: run.ID}
	value, known := row.Values.Get(b.metric)
	waves, restated := row.Values.OccupancyUnder(row.Target, b.reference)
	if restated && !b.Head.Engine.Built() && b.metric == engine.Occupancy {
		value = waves
	}
	switch {
	case row.Status == "":
		r.obstacle = "does not yield the function"
	case b.Metric == verdict.StatusMetric && row.Status == engine.OK:
		r.value = string(engine.OK)
	case b.Metric == verdict.StatusMetric && row.Status.IsFailure():
		r.value = string(engine.Failed) // how it fails can depend on the machine
	case row.Status != engine.OK:
		r.obstacle = "the function's status is " + string(row.Status)
	case !known:
		r.obstacle = b.Metric + " is unknown"
	default:
		r.value = strconv.FormatInt(value, 10)
	}
	return r
}

func (b *bisection) listCommits(ctx context.Context) error {
	if _, err := b.tree.Update(ctx); err != nil {
		return err
	}
	var ends [2]string
	for i, run := range []record.Run{b.Base, b.Head} {
		revision := cmp.Or(run.Source.Commit, run.Revision)
		if revision == "" || run.Source.Dirty {
			return fmt.Errorf("run %d is not of a commit; it takes --repo with a clean tree, or a --revision that git knows", run.ID)
		}
		var err error
		if ends[i], err = b.tree.Resolve(ctx, revision); err != nil {
			return fmt.Errorf("run %d: %w", run.ID, err)
		}
	}
	mirror := b.tree.Mirror
	if common, _ := mirror.Run(ctx, "merge-base", ends[0], ends[1]); common != ends[0] || ends[0] == ends[1] {
		return fmt.Errorf("the base's commit %.12s is not an ancestor of the head's %.12s", ends[0], ends[1])
	}
	line, err := mirror.Commits(ctx, "--first-parent", "--reverse", ends[0]+".."+ends[1])
	if err != nil {
		return err
	}
	// If the base came in through a merge, the line has commits that do not contain it.
	descendants, err := mirror.Commits(ctx, "--ancestry-path", ends[0]+".."+ends[1])
	first := slices.IndexFunc(line, func(commit string) bool { return slices.Contains(descendants, commit) })
	b.commits = append([]string{ends[0]}, line[max(first, 0):]...)
	return err
}

// confirm makes sure that the engine as bench.toml has it gives what a run says, unless that engine made the run.
func (b *bisection) confirm(ctx context.Context, i int, want string) error {
	if b.readings[i].value == "" {
		if err := b.measure(ctx, i); err != nil {
			return err
		}
	}
	if r := b.readings[i]; r.value != want {
		return fmt.Errorf("built at %.12s, the engine gives %s: %s, but the run has %s; was it made with another engine, another build or other flags?",
			b.commits[i], b.Metric, cmp.Or(r.value, r.obstacle), want)
	}
	return nil
}

func (b *bisection) describe(ctx context.Context, steps []step) error {
	for _, s := range steps {
		before, after := b.readings[s.before], b.readings[s.after]
		change := reports.BisectedChange{Before: before.value, After: after.value, BeforeRun: before.run, AfterRun: after.run}
		for i := s.before + 1; i <= s.after; i++ {
			source, date, err := b.tree.Mirror.Commit(ctx, b.commits[i])
			if err != nil {
				return err
			}
			change.Suspects = append(change.Suspects, reports.Suspect{Source: source, Date: date, Obstacle: b.readings[i].obstacle})
		}
		b.result.Changes = append(b.result.Changes, change)
	}
	return nil
}
