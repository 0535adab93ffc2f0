// Package nightly builds and measures the newest revision of an engine, and reports on it.
// Each step first looks whether it has been done, so a night can be started again at any point.
package nightly

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/internal/worktree"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// namePrefix marks the runs that a nightly made.
const namePrefix = "nightly-"

// Config describes a night.
type Config struct {
	Engine   config.Engine
	Plans    []runner.Plan // one for each corpus
	Revision string        // empty for the tip of the engine's branch
	Force    bool          // measure even a commit that has been measured
	Gates    verdict.Options

	Settings history.Settings // for the series
	Home     string           // for the work trees
	Reports  string           // the folder for reports
	Webhook  string           // a secret URL; empty for none
	Link     string           // where bench serve is
	Progress io.Writer
	// Measure makes one run. Its errors are those of [runner.Run].
	Measure func(context.Context, engine.Engine, runner.Plan) (runner.Summary, error)
}

// Outcome is what a night found.
type Outcome struct {
	// Night is against the night before. It is nil if the series starts here, and keeps its limits.
	Night *reports.Report
	// Drift is against the pinned release, or nil if there is none.
	Drift *reports.Report
	// Opened counts the open regressions that history dates to this night. A report
	// can lack one, since history also has the runs that people made between the nights.
	Opened int

	concluded bool
}

// Judged is the night's outcome. The zero Outcome has none.
func (o Outcome) Judged() verdict.Outcome {
	outcome := verdict.CannotTell
	if o.concluded {
		outcome = verdict.Pass
	}
	for _, r := range o.Reports() {
		outcome = outcome.And(r.Verdict().Outcome())
	}
	if o.Opened > 0 {
		return verdict.Fail
	}
	return outcome
}

// Reports lists those that there are.
func (o Outcome) Reports() []*reports.Report {
	return slices.DeleteFunc([]*reports.Report{o.Night, o.Drift}, func(r *reports.Report) bool { return r == nil })
}

type night struct {
	Config
	db   *store.Store
	tree *worktree.Tree
	// stored is every run, newest first. It is read before the night's measuring, and again after it.
	stored []record.RunSummary
}

// Run does one night. With an error, the outcome holds what could still be said.
func Run(ctx context.Context, db *store.Store, c Config) (Outcome, error) {
	n := &night{Config: c, db: db}
	var err error
	if n.tree, err = worktree.Open(ctx, c.Home, c.Engine, "nightly", c.Progress); err != nil {
		return Outcome{}, errors.Join(err, c.Withdraw(err))
	}
	defer n.tree.Close()
	release, err := db.HoldNight(ctx, c.Engine.Series, func() { c.note("Waiting for another nightly of the series %q", c.Engine.Series) })
	if err != nil {
		return Outcome{}, errors.Join(err, c.Withdraw(err))
	}
	defer release()

	if err := c.Withdraw(review.ErrUnfinished); err != nil {
		return Outcome{}, err
	}
	runs, err := n.updateAndMeasure(ctx)
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	if err != nil {
		err = errors.Join(err, c.Withdraw(err))
		if n.stored != nil { // or each open night would pass for the first
			err = errors.Join(err, n.announceEarlier(ctx, nil))
		}
		return Outcome{}, err
	}
	earlier := n.announceEarlier(ctx, runs)
	outcome, err := n.conclude(ctx, runs, true)
	return outcome, errors.Join(earlier, err)
}

// updateAndMeasure follows the branch even if the commit cannot be measured.
func (n *night) updateAndMeasure(ctx context.Context) (runs []record.Run, err error) {
	if err := n.listRuns(ctx); err != nil {
		return nil, err
	}
	if err := n.addSetups(ctx); err != nil {
		return nil, err
	}
	tip, err := n.tree.Update(ctx)
	if err != nil {
		return nil, err
	}
	commit := tip
	if n.Revision != "" {
		commit, err = n.tree.Mirror.Resolve(ctx, n.Revision)
	}
	if err == nil {
		runs, err = n.measure(ctx, commit)
	}
	if unlisted := n.listRuns(ctx); unlisted != nil {
		return nil, errors.Join(err, unlisted)
	}
	return runs, errors.Join(err, n.followBranch(ctx, tip))
}

func (n *night) listRuns(ctx context.Context) (err error) {
	n.stored, err = n.db.Runs(ctx)
	return err
}

func (c Config) note(format string, args ...any) {
	fmt.Fprintln(c.Progress, reports.Printable(fmt.Sprintf(format, args...)))
}

func (n *night) runName(commit string) string {
	return fmt.Sprintf("%s%s-%.12s", namePrefix, n.Engine.Name, commit)
}

// isNight reports whether a nightly of this engine made a run.
func (n *night) isNight(run record.Run) bool { return run.Name == n.runName(run.Source.Commit) }

func (n *night) build(ctx context.Context, tree *worktree.Tree, commit string) (worktree.Built, error) {
	var outputs []worktree.Output
	for _, p := range n.Plans {
		outputs = append(outputs, worktree.Output{Path: p.Run.CorpusPath, Include: p.Run.Include})
	}
	return tree.Build(ctx, commit, n.Plans[0].Options.Timeout, outputs...)
}

// measure returns a finished run of each corpus at the commit, and builds only if one is missing.
func (n *night) measure(ctx context.Context, commit string) ([]record.Run, error) {
	label, err := n.tree.Label(ctx, commit)
	if err != nil {
		return nil, err
	}
	label.Name = n.runName(commit)
	label.Batch = n.batchFor(label)
	var built worktree.Built
	runs := make([]record.Run, len(n.Plans))
	for i, p := range n.Plans {
		p = labelled(p, label)
		runs[i] = newestLike(n.stored, p.Run, record.Finished)
		if n.canReuse(runs[i], p) {
			n.note("Run %d has measured %s at %.12s already", runs[i].ID, p.Run.Corpus, commit)
			continue
		}
		if runs[i].ID != 0 && !n.Force {
			n.note("Run %d may have had another corpus, build or setting, so %s at %.12s is measured again", runs[i].ID, p.Run.Corpus, commit)
		}
		if built.Engine == nil {
			built, err = n.build(ctx, n.tree, commit)
			if err != nil {
				return nil, errors.Join(err, n.storeUnbuilt(ctx, label, err))
			}
		}
		if runs[i], err = n.measureWith(ctx, built, p); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// batchFor goes on with the batch that an earlier attempt at the same runs left, or starts one.
// Only runs of that batch are reused, so that a night is never made of two builds.
func (n *night) batchFor(label record.Run) string {
	if len(n.Plans) < 2 {
		return ""
	}
	i := slices.IndexFunc(n.stored, func(r record.RunSummary) bool { return r.Name == label.Name && r.Source.Commit == label.Source.Commit })
	if i < 0 || n.stored[i].Batch == "" {
		return record.NewBatch()
	}
	batch := n.stored[i].Batch
	for _, run := range n.stored {
		fits := func(p runner.Plan) bool { return p.Run.Corpus == run.Corpus && n.canReuse(run.Run, p) }
		if run.Batch == batch && !slices.ContainsFunc(n.Plans, fits) {
			return record.NewBatch()
		}
	}
	return batch
}

// canReuse is false for the zero run, and for one that was made with another setup than the plan's, or an unknown one.
func (n *night) canReuse(run record.Run, p runner.Plan) bool {
	return run.ID != 0 && !n.Force && run.Setup == p.Run.Setup
}

func (n *night) measureWith(ctx context.Context, built worktree.Built, p runner.Plan) (record.Run, error) {
	p.Origin, p.Buildable = built.Origin(p.CacheKey), n.Engine
	if n.Force && built.Identity().Opaque {
		// The same commit and recipe may have built something else this time.
		p.NoCache, p.NoResume = true, true
	}
	if built.Identity().Built() {
		files, err := built.Kernels(p.Run.CorpusPath, p.Run.Include)
		if err != nil {
			return record.Run{}, err
		}
		p.Files = files
	}
	summary, err := n.Measure(ctx, built.Engine, p)
	if errors.Is(err, runner.ErrNothingMeasured) {
		err = nil // the comparison will show what broke
	}
	return summary.Run, err
}

func labelled(p runner.Plan, label record.Run) runner.Plan {
	p.Run.Name, p.Run.Series, p.Run.Revision, p.Run.Date, p.Run.Source = label.Name, label.Series, label.Revision, label.Date, label.Source
	p.Run.Batch = label.Batch
	return p
}

// newestLike returns the newest run in a state that measured what want would, or the zero run.
func newestLike(stored []record.RunSummary, want record.Run, state record.RunState) record.Run {
	for _, r := range stored {
		if r.State == state && r.Name == want.Name && r.PR == 0 && r.Source.Commit == want.Source.Commit && r.Line() == want.Line() &&
			r.Retarget == want.Retarget && r.RunLines == want.RunLines && hasTargetsFor(r.Run, want.Targets) && slices.Equal(r.Include, want.Include) &&
			(want.Batch == "" || r.Batch == want.Batch) && (state != record.Aborted || r.Unbuilt) {
			return r.Run
		}
	}
	return record.Run{}
}

// hasTargetsFor reports whether a run measured the targets that are asked for. For built code they are only a filter.
func hasTargetsFor(run record.Run, asked []string) bool {
	if !run.Engine.Built() {
		return slices.Equal(run.Targets, asked)
	}
	isLeftOut := func(target string) bool {
		return !slices.ContainsFunc(asked, func(pattern string) bool { return targets.Selects(pattern, target) })
	}
	isMissing := func(pattern string) bool {
		return !slices.ContainsFunc(run.Targets, func(target string) bool { return targets.Selects(pattern, target) })
	}
	return len(asked) == 0 || !slices.ContainsFunc(run.Targets, isLeftOut) && !slices.ContainsFunc(asked, isMissing)
}

// storeUnbuilt records, once, a commit that is at fault. The next nightly tries it again all the same.
func (n *night) storeUnbuilt(ctx context.Context, label record.Run, cause error) error {
	failure, ok := errors.AsType[*worktree.BuildError](cause)
	if !ok {
		return nil
	}
	for _, p := range n.Plans {
		run := labelled(p, label).Run
		inAnyBatch := run
		inAnyBatch.Batch = ""
		if newestLike(n.stored, inAnyBatch, record.Aborted).ID != 0 || newestLike(n.stored, inAnyBatch, record.Finished).ID != 0 {
			continue
		}
		run.Engine.Command = n.Engine.Command
		if _, err := n.db.Unbuilt(ctx, run, failure.Cause); err != nil {
			return err
		}
	}
	return nil
}
