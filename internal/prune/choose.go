package prune

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// chooser is one pass over all runs.
type chooser struct {
	db        *store.Store
	retention Retention
	runs      []record.RunSummary // oldest first
	whole     runSet              // these keep everything
	kept      runSet              // these keep at least their exact results
	coded     runSet              // these keep their code too
	inLine    runSet
	newest    runSet           // of each line and scope
	quiet     map[stretch]bool // what the judge has said so far, also in an earlier pass
}

func (c *chooser) choose(ctx context.Context) (store.PruneChoice, error) {
	var err error
	if c.whole, err = c.retention.named(c.runs); err != nil {
		return store.PruneChoice{}, err
	}
	timelines, err := c.timelines(ctx)
	if err != nil {
		return store.PruneChoice{}, err
	}
	for _, t := range timelines {
		c.keepLandmarks(t)
	}
	for _, run := range c.runs {
		c.whole[run.ID] = c.whole[run.ID] || c.newest[run.ID] || run.State == record.Running
		c.kept[run.ID] = c.kept[run.ID] || c.whole[run.ID] || !c.expired(run.Run)
	}
	c.keepNames()
	for line, t := range timelines {
		if err := cmp.Or(c.keepBaselines(ctx, line, t), c.keepMerges(ctx, line, t), c.keepOpenRegressions(ctx, line)); err != nil {
			return store.PruneChoice{}, err
		}
	}
	// A run that one rule keeps can give another rule cause to keep more.
	for doomed := -1; doomed != len(c.choice().Doomed); {
		doomed = len(c.choice().Doomed)
		c.keepNames()
		for line, t := range timelines {
			c.keepFirstOfRevisions(t)
			if err := c.keepEventful(ctx, line, t); err != nil {
				return store.PruneChoice{}, err
			}
		}
	}
	return c.choice(), nil
}

func (c *chooser) timelines(ctx context.Context) (map[record.Line]*series.Timeline, error) {
	lines, err := c.db.Lines(ctx)
	if err != nil {
		return nil, err
	}
	c.inLine, c.newest = runSet{}, runSet{}
	timelines := map[record.Line]*series.Timeline{}
	for _, line := range lines {
		t, err := history.Timeline(ctx, c.db, line)
		if err != nil {
			return nil, err
		}
		timelines[line] = t
		for _, run := range t.Runs {
			c.inLine[run.ID] = true
		}
	}
	return timelines, nil
}

func (c *chooser) expired(run record.Run) bool {
	switch {
	case run.PR != 0:
		return run.Started.Before(c.retention.PullRequests)
	case run.InSeries() && (run.State == record.Finished || run.Unbuilt):
		return run.Date.Before(c.retention.Thin)
	case run.InSeries() && !c.isSuperseded(run):
		return false // it is why its line cannot pass
	}
	return run.Started.Before(c.retention.Runs)
}

// isSuperseded reports whether a run's line has had another run since it, or has none at all.
func (c *chooser) isSuperseded(run record.Run) bool {
	hasLine := false
	for _, other := range c.runs {
		if c.inLine[other.ID] && other.Line() == run.Line() {
			if other.Started.After(run.Started) {
				return true
			}
			hasLine = true
		}
	}
	return !hasLine
}

// scope is a target and a choice of files. Only runs of one scope can stand in for each other.
type scope struct{ target, include string }

// byScope lists the positions of a line's finished runs.
func byScope(t *series.Timeline) map[scope][]int {
	scopes := map[scope][]int{}
	for position, run := range t.Runs {
		for _, target := range run.Targets {
			if key := (scope{target, strings.Join(run.Include, "\x00")}); run.State == record.Finished {
				scopes[key] = append(scopes[key], position)
			}
		}
	}
	return scopes
}

// keepLandmarks keeps the present of a line, the runs that a new one can get as its
// baseline, and those of a thinned history: the first, and each week's last.
func (c *chooser) keepLandmarks(t *series.Timeline) {
	if len(t.Runs) > 0 {
		c.kept[t.Runs[len(t.Runs)-1].ID] = true
	}
	for position := range t.Runs {
		// A run that is whole by agreeing with thin ones needs them to stay so.
		if t.Standings[position].Has(series.Settled) {
			for _, earlier := range t.Runs[max(0, position-series.RunsToSettle) : position+1] {
				c.kept[earlier.ID] = true
			}
		}
	}
	week := func(position int) [2]int {
		year, week := t.Runs[position].Date.ISOWeek()
		return [2]int{year, week}
	}
	for _, positions := range byScope(t) {
		c.newest[t.Runs[positions[len(positions)-1]].ID] = true
		whole := slices.DeleteFunc(positions, func(position int) bool { return !t.Standings[position].Has(series.Whole) })
		for i, position := range whole {
			id := t.Runs[position].ID
			if i == len(whole)-1 {
				c.newest[id] = true
			} else if i == 0 || week(whole[i+1]) != week(position) {
				c.kept[id] = true
			}
		}
	}
}

// keepBaselines keeps the baselines of a line's newest runs, and of the runs outside it that stay.
// Its other runs are compared with whichever comes before them.
func (c *chooser) keepBaselines(ctx context.Context, line record.Line, t *series.Timeline) error {
	var heads []record.Run
	var ids []int64
	for _, run := range c.runs {
		if run.Line() == line && (c.newest[run.ID] || c.kept[run.ID] && !c.inLine[run.ID]) {
			heads = append(heads, run.Run)
			ids = append(ids, run.ID)
		}
	}
	ancestries, err := c.db.Ancestries(ctx, ids)
	for _, head := range heads {
		if base, found := t.Baseline(head, ancestries[head.ID], nil); found {
			c.whole[base.ID], c.kept[base.ID] = true, true
		}
	}
	return err
}

// keepOpenRegressions keeps the code on both sides of each, since somebody has yet to look at it.
func (c *chooser) keepOpenRegressions(ctx context.Context, line record.Line) error {
	open, err := history.Regressions(ctx, c.db, history.RegressionQuery{Line: line, State: series.RegressionOpen})
	if errors.Is(err, history.ErrNotFound) {
		return nil
	}
	for _, r := range open.Regressions {
		c.coded[r.Base.ID], c.coded[r.Opened.ID] = true, true
	}
	return err
}

func (c *chooser) keepMerges(ctx context.Context, line record.Line, t *series.Timeline) error {
	acceptances, err := history.Acceptances(ctx, c.db, line, t, verdict.Rules{})
	for i := range acceptances {
		for _, id := range t.Landmarks(&acceptances[i]) {
			c.kept[id] = true
		}
	}
	return err
}

// keepNames keeps the newest run of each name and pull request of which an older one stays, with the rest
// of its batch. A name means its newest run, and must not come to mean one that told another story.
func (c *chooser) keepNames() {
	type group struct {
		name string
		pr   int
	}
	newest, stays := map[group]record.Run{}, map[group]bool{}
	for _, run := range c.runs {
		for _, g := range []group{{name: run.Name}, {pr: run.PR}} {
			if g != (group{}) {
				newest[g] = run.Run
				stays[g] = stays[g] || c.kept[run.ID]
			}
		}
	}
	for g, run := range newest {
		c.kept[run.ID] = c.kept[run.ID] || stays[g]
	}
	// Half a batch would read as a command that was killed.
	batches := map[string]bool{}
	for _, run := range c.runs {
		batches[run.Batch] = batches[run.Batch] || run.Batch != "" && c.kept[run.ID]
	}
	for _, run := range c.runs {
		c.kept[run.ID] = c.kept[run.ID] || batches[run.Batch]
	}
}

// keepFirstOfRevisions keeps the run that gives a revision its place, while any other run of that revision stays.
func (c *chooser) keepFirstOfRevisions(t *series.Timeline) {
	first := 0
	for position, run := range t.Runs {
		if !series.SameRevision(run, t.Runs[first]) {
			first = position
		}
		id := t.Runs[first].ID
		c.kept[id] = c.kept[id] || c.kept[run.ID]
	}
}

// stretch is two runs that would become neighbours.
type stretch struct{ first, last int64 }

// keepEventful keeps the runs between two that stay, unless the judge finds those two a pass.
// Losses that each stayed within a gate would otherwise merge into one that does not, and open a regression.
func (c *chooser) keepEventful(ctx context.Context, line record.Line, t *series.Timeline) error {
	for _, positions := range byScope(t) {
		var last *record.Run
		var between []int64
		for _, position := range positions {
			run := &t.Runs[position]
			if !c.kept[run.ID] {
				between = append(between, run.ID)
				continue
			}
			if len(between) > 0 {
				quiet, err := c.isQuiet(ctx, line, last, run)
				if err != nil {
					return err
				}
				for _, id := range between {
					c.kept[id] = !quiet
				}
			}
			last, between = run, nil
		}
	}
	return nil
}

func (c *chooser) isQuiet(ctx context.Context, line record.Line, first, last *record.Run) (bool, error) {
	if first == nil {
		return false, nil
	}
	key := stretch{first.ID, last.ID}
	if quiet, known := c.quiet[key]; known {
		return quiet, nil
	}
	comparison, err := history.Compare(ctx, c.db, line, *first, *last)
	if err != nil {
		return false, err
	}
	c.quiet[key] = comparison.Conclusive() && !comparison.Regressed()
	return c.quiet[key], nil
}

func (c *chooser) choice() store.PruneChoice {
	choice := store.PruneChoice{Cache: c.retention.Cache}
	for _, run := range c.runs {
		switch {
		case c.whole[run.ID]:
		case !c.kept[run.ID]:
			choice.Doomed = append(choice.Doomed, run)
			choice.Uncoded = append(choice.Uncoded, run.ID)
		default:
			if run.Started.Before(c.retention.Samples) {
				choice.Unsampled = append(choice.Unsampled, run.ID)
			}
			if run.Started.Before(c.retention.Code) && !c.coded[run.ID] {
				choice.Uncoded = append(choice.Uncoded, run.ID)
			}
		}
	}
	return choice
}
