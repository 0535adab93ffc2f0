package nightly

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// announceEarlier concludes the nights, other than this one, that a crash or a failed webhook left open.
func (n *night) announceEarlier(ctx context.Context, tonight []record.Run) error {
	open, err := n.db.Unannounced(ctx, n.Engine.Series, namePrefix+n.Engine.Name+"-")
	open = slices.DeleteFunc(open, func(r record.Run) bool { return contains(tonight, r) })
	for len(open) > 0 && err == nil {
		count := 1
		for count < len(open) && open[count].Name == open[0].Name {
			count++
		}
		n.note("Finishing the night of %.12s", open[0].Source.Commit)
		_, err = n.conclude(ctx, open[:count], false)
		open = open[count:]
	}
	return err
}

func contains(runs []record.Run, run record.Run) bool {
	return slices.ContainsFunc(runs, func(r record.Run) bool { return r.ID == run.ID })
}

// conclude compares one night's runs, writes the reports, and tells the webhook if it has not been told.
func (n *night) conclude(ctx context.Context, heads []record.Run, tonight bool) (o Outcome, err error) {
	var opened []series.Regression // the first of each run that has any
	for _, head := range heads {
		if _, err := history.Update(ctx, n.db, head.Line(), n.Settings); err != nil {
			return o, err
		}
		open, err := n.openRegressions(ctx, head.Line(), head.ID)
		if err != nil {
			return o, err
		}
		o.Opened += len(open)
		if len(open) > 0 {
			opened = append(opened, open[0])
		}
	}
	nights, missing, err := n.pairWithNightBefore(ctx, heads)
	if err != nil {
		return o, err
	}
	nights, err = n.pairToShow(ctx, opened, nights)
	if err != nil {
		return o, err
	}
	o.concluded = true
	title := fmt.Sprintf("%s at %.12s", n.Engine.Series, heads[0].Source.Commit)
	report := n.report(ctx, title+", against the night before", nights, missing, n.Gates)
	unpaired := slices.DeleteFunc(slices.Clone(heads), func(head record.Run) bool {
		return slices.ContainsFunc(nights, func(p review.Pair) bool { return p.Head.ID == head.ID })
	})
	review.AddLimits(ctx, n.db, report, unpaired, n.Gates)
	if len(nights) > 0 || report.Problem != nil || verdict.OfLimits(report.Limits) != verdict.Pass {
		o.Night = report
	}
	var drifts []review.Pair
	if n.Engine.Release != "" && tonight {
		releases, missing := n.releaseRuns(ctx, heads)
		if missing == nil {
			drifts, missing = review.Match(releases, heads)
		}
		gates := n.Gates
		gates.Limits = nil // the night's own report has them
		o.Drift = n.report(ctx, title+", against the release "+n.Engine.Release, drifts, missing, gates)
	}
	if ctx.Err() != nil {
		return Outcome{}, context.Cause(ctx)
	}
	stems := []string{fmt.Sprintf("%s-%.12s", heads[0].Date.Format(time.DateOnly), heads[0].Source.Commit)}
	if tonight && n.Revision == "" {
		stems = append(stems, latest)
	}
	if err := n.write(o, stems...); err != nil {
		return o, err
	}
	return o, n.announce(ctx, heads, nights, drifts)
}

// pairWithNightBefore leaves out a whole run that starts its line. For any other, to have no baseline is a
// problem for the report. A failure to look is an error, or the night would count as announced with nothing told.
func (n *night) pairWithNightBefore(ctx context.Context, heads []record.Run) (pairs []review.Pair, missing, err error) {
	for _, head := range heads {
		timeline, err := history.Timeline(ctx, n.db, head.Line())
		if err != nil {
			return nil, nil, err
		}
		if timeline.Starts(head) {
			n.note("Run %d starts the history of %s, so there is no night before it", head.ID, head.Line())
			continue
		}
		// A run that someone made in between would hide the losses before it from every night.
		found, err := review.WithBaselines(ctx, n.db, []record.Run{head}, n.isNight)
		if err != nil && !errors.Is(err, history.ErrNoBaseline) {
			return nil, nil, err
		}
		pairs, missing = append(pairs, found...), errors.Join(missing, err)
	}
	return pairs, missing, nil
}

// pairToShow makes sure that no report passes a run which has opened regressions. If the night before shows
// no loss, the run is held against the one that history compared it with, such as an earlier build of its commit.
func (n *night) pairToShow(ctx context.Context, opened []series.Regression, pairs []review.Pair) ([]review.Pair, error) {
	for _, r := range opened {
		head := *r.Opened
		showing := review.Pair{Base: record.Baseline{Run: *r.Base}, Head: head}
		i := slices.IndexFunc(pairs, func(p review.Pair) bool { return p.Head.ID == head.ID })
		if i < 0 {
			pairs = append(pairs, showing)
			continue
		}
		losses, err := n.outstanding(ctx, pairs[i])
		if err != nil {
			return nil, err
		}
		if len(losses) == 0 {
			n.note("The night before shows none of the regressions that run %d has opened, so it is compared with run %d", head.ID, r.Base.ID)
			pairs[i] = showing
		}
	}
	return pairs, nil
}

// openRegressions returns those that a run opened, or all of the line's for 0.
func (n *night) openRegressions(ctx context.Context, line record.Line, run int64) ([]series.Regression, error) {
	list, err := history.Regressions(ctx, n.db, history.RegressionQuery{Line: line, OpenedBy: run, State: series.RegressionOpen})
	if errors.Is(err, history.ErrNotFound) {
		err = nil // no run of the line is on the branch
	}
	return list.Regressions, err
}

func (n *night) report(ctx context.Context, title string, pairs []review.Pair, missing error, gates verdict.Options) *reports.Report {
	// The distance from the night before is what a night is about, and no cause for a warning.
	pairs = slices.Clone(pairs)
	for i := range pairs {
		pairs[i].Base.From, pairs[i].Base.Distance = "", 0
	}
	r := review.Report(ctx, n.db, pairs, gates, true)
	r.Title, r.Problem = title, errors.Join(missing, r.Problem)
	if len(pairs) == 1 {
		r.Link = n.link(pairs[0])
	}
	return &r
}

func (n *night) link(p review.Pair) string {
	if n.Link == "" {
		return ""
	}
	return fmt.Sprintf("%s/compare/%d/%d", strings.TrimSuffix(n.Link, "/"), p.Base.ID, p.Head.ID)
}
