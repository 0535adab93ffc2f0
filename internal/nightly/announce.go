package nightly

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// announce tells the webhook what these comparisons show that it has not been told.
func (n *night) announce(ctx context.Context, heads []record.Run, nights, drifts []review.Pair) error {
	if n.Revision != "" {
		// To fill in the past is no news: a later commit has been judged.
		switch later := n.firstDescendant(ctx, heads[0]); {
		case later > heads[0].ID:
			drifts = nil
		case later > 0:
			nights, drifts = nil, nil
		}
	}
	if n.Webhook != "" {
		if err := n.tell(ctx, heads[0], nights, drifts); err != nil {
			return err
		}
	}
	for _, head := range heads {
		var release int64
		if i := slices.IndexFunc(drifts, func(p review.Pair) bool { return p.Head.ID == head.ID }); i >= 0 {
			release = drifts[i].Base.ID
		}
		if err := n.db.Announce(ctx, head.ID, release); err != nil {
			return err
		}
	}
	return nil
}

func (n *night) tell(ctx context.Context, run record.Run, nights, drifts []review.Pair) error {
	owed, err := n.db.Unannounced(ctx, n.Engine.Series, run.Name)
	if err != nil {
		return err
	}
	nights = slices.DeleteFunc(slices.Clone(nights), func(p review.Pair) bool { return !contains(owed, p.Head) })
	m := message{Series: n.Engine.Series, Commit: run.Source.Commit, Subject: run.Source.Subject}
	found := losses{seen: map[lossKey]bool{}}
	for i, p := range slices.Concat(nights, drifts) {
		find, before := n.findLosses, len(found.list)
		if i >= len(nights) {
			find = n.findDrift
		}
		if err := find(ctx, &found, p); err != nil {
			return err
		}
		if len(found.list) > before {
			m.Runs = append(m.Runs, runPair{p.Head.Corpus, p.Base.ID, p.Head.ID, n.link(p)})
		}
	}
	if len(found.list) == 0 {
		return nil
	}
	if err := post(ctx, n.Webhook, m.with(found.list)); err != nil {
		return fmt.Errorf("the webhook: %w; the next nightly will try again", err)
	}
	n.note("Told the webhook; new regressions: %d", len(found.list))
	return nil
}

func (n *night) findLosses(ctx context.Context, found *losses, night review.Pair) error {
	head := night.Head
	earlier := n.earlierRunOfCommit(head)
	repeated, err := n.repeats(ctx, head, earlier)
	if err != nil || repeated {
		return err
	}
	regressions, err := n.outstanding(ctx, night)
	if err != nil {
		return err
	}
	open, err := n.openRegressions(ctx, head.Line(), 0)
	if err != nil {
		return err
	}
	// A night that is no baseline has told of its losses all the same: one in which everything failed, or one of this commit.
	told := map[lossKey]series.Regression{}
	for _, r := range open {
		if n.isNight(*r.Opened) && night.Base.ID < r.Opened.ID && r.Opened.ID < head.ID {
			told[keyOfRegression(head.Corpus, r)] = r
		}
	}
	found.addChanges(slices.DeleteFunc(regressions, func(c change) bool {
		r, known := told[c.key]
		return known && (c.isShift || c.key.metric == verdict.StatusMetric || r.After == c.head.value)
	}), "night")

	// History also knows a function that failed for a night, and came back worse.
	for _, r := range open {
		if r.Opened.ID == head.ID {
			found.add(keyOfRegression(head.Corpus, r), figure{r.Before, r.BeforeBound}, figure{r.After, r.AfterBound}, "night")
		}
	}
	return n.findBrokenLimits(ctx, found, night, earlier)
}

// findBrokenLimits adds those that the night before did not break, as when a kernel is new.
// Nor did the earlier run of the same commit, unless that is the zero run.
func (n *night) findBrokenLimits(ctx context.Context, found *losses, night review.Pair, earlier record.Run) error {
	known := []record.Run{night.Base.Run}
	if earlier.ID != 0 {
		known = append(known, earlier)
	}
	var before, after reports.Report
	review.AddLimits(ctx, n.db, &before, known, n.Gates)
	review.AddLimits(ctx, n.db, &after, []record.Run{night.Head}, n.Gates)
	keyOfBreach := func(b verdict.Breach) lossKey {
		return lossKey{night.Head.Corpus, b.Row.Target, b.Row.File, b.Row.Name, b.Metric.String()}
	}
	told := map[lossKey]bool{}
	for _, check := range before.Limits {
		for _, b := range check.Broken {
			told[keyOfBreach(b)] = true
		}
	}
	for _, check := range after.Limits {
		for _, b := range check.Broken {
			if value, limit := b.Figures(); !told[keyOfBreach(b)] {
				found.add(keyOfBreach(b), figure{value: float64(limit)}, figure{float64(value), record.BoundOf(b.Row.Values, b.Metric)}, "limit")
			}
		}
	}
	return errors.Join(before.Problem, after.Problem)
}

// findDrift adds what is worse than the release, and was not when the webhook last heard of the release.
func (n *night) findDrift(ctx context.Context, found *losses, drift review.Pair) error {
	corpus := drift.Head.Corpus
	release, head, err := n.db.AnnouncedDrift(ctx, drift.Head.Line())
	if err != nil || release.ID == drift.Base.ID && head.ID == drift.Head.ID {
		return err
	}
	regressions, err := n.outstanding(ctx, drift)
	if err != nil || len(regressions) == 0 {
		return err
	}
	told := map[lossKey]bool{}
	if release.ID != 0 {
		known, err := n.outstanding(ctx, review.Pair{Base: record.Baseline{Run: release}, Head: head})
		if err != nil {
			return err
		}
		for _, c := range known {
			told[c.key] = true
		}
	}
	open, err := n.openRegressions(ctx, drift.Head.Line(), 0)
	for _, r := range open {
		if n.isNight(*r.Opened) {
			told[keyOfRegression(corpus, r)] = true
		}
	}
	found.addChanges(slices.DeleteFunc(regressions, func(c change) bool { return told[c.key] }), "release")
	return err
}

// earlierRunOfCommit returns the run that head measures again, or the zero run.
func (n *night) earlierRunOfCommit(head record.Run) record.Run {
	head.Batch = "" // a night that is measured again has a new one
	return newestLike(slices.DeleteFunc(slices.Clone(n.stored), func(r record.RunSummary) bool { return r.ID >= head.ID }), head, record.Finished)
}

// repeats reports whether head has just the results of an earlier run, which has been announced.
func (n *night) repeats(ctx context.Context, head, earlier record.Run) (bool, error) {
	if earlier.ID == 0 {
		return false, nil
	}
	before, after, err := n.db.Differences(ctx, earlier, head)
	return len(before.Rows)+len(after.Rows) == 0, err
}

func (n *night) outstanding(ctx context.Context, p review.Pair) ([]change, error) {
	c, err := review.Compare(ctx, n.db, p, n.Gates)
	if err != nil {
		return nil, err
	}
	var changes []change
	for regression := range c.ChangesAndShifts(verdict.Regression) {
		changes = append(changes, changeOf(p.Head.Corpus, regression))
	}
	return changes, nil
}
