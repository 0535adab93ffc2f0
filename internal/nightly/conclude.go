package nightly

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// latest is the stem of the reports on the newest night.
const latest = "latest"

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
	for _, head := range heads {
		if err := history.Update(ctx, n.db, head.Line(), n.Gates.Rules); err != nil {
			return o, err
		}
		open, err := n.openRegressions(ctx, head.Line(), head.ID)
		if err != nil {
			return o, err
		}
		o.Opened += len(open)
	}
	nights, missing := n.pairWithNightBefore(ctx, heads)
	title := fmt.Sprintf("%s at %.12s", n.Engine.Series, heads[0].Source.Commit)
	if len(nights) > 0 || missing != nil {
		o.Night = n.report(ctx, title+", against the night before", nights, missing)
	}
	var drifts []review.Pair
	if n.Engine.Release != "" && tonight {
		releases, missing := n.releaseRuns(ctx, heads)
		if missing == nil {
			drifts, missing = review.Match(releases, heads)
		}
		o.Drift = n.report(ctx, title+", against the release "+n.Engine.Release, drifts, missing)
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

// pairWithNightBefore leaves out a run that starts its line. For any other, to have no baseline is a problem.
func (n *night) pairWithNightBefore(ctx context.Context, heads []record.Run) (pairs []review.Pair, missing error) {
	heads = slices.DeleteFunc(slices.Clone(heads), func(head record.Run) bool {
		// A shallow clone has no counts, and there every other commit may be an earlier one.
		first := !slices.ContainsFunc(n.stored, func(r record.RunSummary) bool {
			return r.Line() == head.Line() && r.InSeries() && r.State == record.Finished && r.OK > 0 &&
				r.Source.Commit != head.Source.Commit && (r.ID < head.ID && r.Source.Count <= head.Source.Count || r.Source.Count < head.Source.Count)
		})
		measured := slices.ContainsFunc(n.stored, func(r record.RunSummary) bool { return r.ID == head.ID && r.OK > 0 })
		if first && measured {
			n.note("Run %d starts the history of %s, so there is no night before it", head.ID, head.Line())
		}
		return first && measured
	})
	pairs, missing = review.WithBaselines(ctx, n.db, heads)
	for i, p := range pairs {
		if slices.ContainsFunc(n.stored, func(r record.RunSummary) bool {
			return n.isNight(r.Run) && r.Line() == p.Head.Line() && r.OK > 0 && r.Source.Commit != p.Head.Source.Commit
		}) {
			base, err := n.nearestNight(ctx, p)
			if err != nil {
				return nil, err
			}
			pairs[i].Base = base
		}
	}
	return pairs, missing
}

// nearestNight goes back from a pair's base to a nightly's run, if there is one. A run that
// someone made in between would otherwise hide the losses before it from every night.
func (n *night) nearestNight(ctx context.Context, p review.Pair) (series.Baseline, error) {
	seen := map[int64]bool{p.Head.ID: true}
	for base := p.Base; !seen[base.ID]; {
		if n.isNight(base.Run) {
			return base, nil
		}
		seen[base.ID] = true
		from := base.Run
		from.Targets, from.Include = p.Head.Targets, p.Head.Include
		var err error
		if base, err = n.db.Baseline(ctx, from); errors.Is(err, store.ErrNoBaseline) {
			break
		} else if err != nil {
			return base, err
		}
	}
	return p.Base, nil
}

// openRegressions returns those that a run opened, or all of the line's for 0.
func (n *night) openRegressions(ctx context.Context, line record.Line, run int64) ([]series.Regression, error) {
	list, err := history.Regressions(ctx, n.db, history.RegressionQuery{Line: line, OpenedBy: run, State: series.RegressionOpen})
	if errors.Is(err, history.ErrNotFound) {
		err = nil // no run of the line is on the branch
	}
	return list.Regressions, err
}

func (n *night) report(ctx context.Context, title string, pairs []review.Pair, missing error) *reports.Report {
	// The distance from the night before is what a night is about, and no cause for a warning.
	pairs = slices.Clone(pairs)
	for i := range pairs {
		pairs[i].Base.From, pairs[i].Base.Distance = "", 0
	}
	r := review.Report(ctx, n.db, pairs, n.Gates, true)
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

// write stores each report under each stem, in three formats. As the latest, one that there is not takes its old files along.
func (n *night) write(o Outcome, stems ...string) error {
	dir := filepath.Join(n.Reports, url.PathEscape(n.Engine.Name))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for suffix, r := range map[string]*reports.Report{"": o.Night, "-release": o.Drift} {
		for extension, format := range map[string]reports.Format{".html": reports.HTML, ".md": reports.Markdown, ".json": reports.JSON} {
			for _, stem := range stems {
				if r == nil && stem != latest {
					continue
				}
				if err := replaceFile(filepath.Join(dir, stem+suffix+extension), format, r); err != nil {
					return fmt.Errorf("writing the report: %w", err)
				}
			}
		}
		if r != nil {
			n.note("Wrote %s.html, .md and .json", filepath.Join(dir, stems[0]+suffix))
		}
	}
	return nil
}

func replaceFile(path string, format reports.Format, r *reports.Report) error {
	if r == nil {
		return os.RemoveAll(path)
	}
	var text bytes.Buffer
	if err := reports.WriteReport(&text, format, *r, false); err != nil {
		return err
	}
	return disk.WriteWhole(path, text.Bytes())
}
