package nightly

import (
	"context"
	"slices"

	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
)

// followBranch keeps out of history the runs whose commits are neither on the branch nor under a tag, as after
// a forced push. They would stand among the branch's commits, or after them, and close their regressions.
func (n *night) followBranch(ctx context.Context, tip string) error {
	mirror := n.shop.Mirror
	if shallow, err := mirror.Run(ctx, "rev-parse", "--is-shallow-repository"); err != nil || shallow != "false" {
		return err
	}
	runs := slices.DeleteFunc(slices.Clone(n.stored), func(r record.RunSummary) bool {
		return r.Series != n.Engine.Series || !r.InSeries() || !git.IsHash(r.Source.Commit) || !n.isNight(r.Run) && !branched(r.Source)
	})
	if len(runs) == 0 {
		return nil
	}
	var commits []string
	for _, run := range runs {
		commits = append(commits, run.Source.Commit)
	}
	present, err := mirror.Commits(ctx, append([]string{"--ignore-missing", "--no-walk"}, slices.Compact(commits)...)...)
	if err != nil {
		return err
	}
	beyond, err := mirror.Commits(ctx, slices.Concat([]string{tip}, present, []string{"--not", tip, "--tags"})...)
	if err != nil {
		return err
	}
	var out, back []int64
	lines := map[record.Line]bool{}
	for _, run := range runs {
		if lines[run.Line()] = true; slices.Contains(present, run.Source.Commit) && !slices.Contains(beyond, run.Source.Commit) {
			back = append(back, run.ID)
		} else {
			out = append(out, run.ID)
		}
	}
	count, err := n.db.Strand(ctx, out, back)
	if err != nil || count == 0 {
		return err
	}
	n.note("Runs that leave the history, since their commits are not on the branch: %d", count)
	for line := range lines {
		if err := history.Update(ctx, n.db, line, n.Gates.Rules); err != nil {
			return err
		}
	}
	return nil
}

// branched reports whether a commit was on a side branch when it was measured.
func branched(s record.Source) bool { return s.MergeBase != "" && s.MergeBase != s.Commit }

// firstDescendant returns the id of the first night that measured a descendant of a run's commit, or 0.
func (n *night) firstDescendant(ctx context.Context, run record.Run) int64 {
	for _, r := range slices.Backward(n.stored) {
		if n.isNight(r.Run) && r.Line() == run.Line() && r.OK > 0 && r.Source.Count > run.Source.Count {
			if common, _ := n.shop.Mirror.Run(ctx, "merge-base", "--end-of-options", run.Source.Commit, r.Source.Commit); common == run.Source.Commit {
				return r.ID
			}
		}
	}
	return 0
}
