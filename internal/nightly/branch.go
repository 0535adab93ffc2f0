package nightly

import (
	"context"
	"slices"

	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
)

// followBranch marks the runs whose commits are neither on the branch nor under a tag, as after a
// forced push. Unmarked, they could stand after the branch's own commits, and close their regressions.
func (n *night) followBranch(ctx context.Context, tip string) error {
	mirror := n.tree.Mirror
	if shallow, err := mirror.Run(ctx, "rev-parse", "--is-shallow-repository"); err != nil || shallow != "false" {
		return err
	}
	runs := slices.DeleteFunc(slices.Clone(n.stored), func(r record.RunSummary) bool {
		return r.Series != n.Engine.Series || !r.InSeries() || !git.IsHash(r.Source.Commit) || !n.isNight(r.Run) && !r.Source.Branched()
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
		lines[run.Line()] = true
		if slices.Contains(present, run.Source.Commit) && !slices.Contains(beyond, run.Source.Commit) {
			back = append(back, run.ID)
		} else {
			out = append(out, run.ID)
		}
	}
	count, err := n.db.Strand(ctx, out, back, n.returnedTo(tip, runs, out), tip)
	if err != nil || count == 0 {
		return err
	}
	n.note("Runs whose commits are no longer on the branch: %d", count)
	for line := range lines {
		if _, err := history.Update(ctx, n.db, line, n.Settings); err != nil {
			return err
		}
	}
	return nil
}

// returnedTo finds the newest night of each line at a tip that the branch has been reset to. It now follows
// other nights than when it was announced, so its losses against those are news. The runs are newest first.
func (n *night) returnedTo(tip string, runs []record.RunSummary, out []int64) (ids []int64) {
	droppedLater, found := map[record.Line]bool{}, map[record.Line]bool{}
	for _, run := range runs {
		line := run.Line()
		if !run.Stranded && slices.Contains(out, run.ID) {
			droppedLater[line] = true
		}
		if run.Source.Commit != tip || !n.isNight(run.Run) || found[line] {
			continue
		}
		found[line] = true
		if run.Stranded || droppedLater[line] {
			ids = append(ids, run.ID)
		}
	}
	return ids
}

// firstDescendant returns the id of the first night that measured a descendant of a run's commit, or 0.
func (n *night) firstDescendant(ctx context.Context, run record.Run) int64 {
	for _, r := range slices.Backward(n.stored) {
		if n.isNight(r.Run) && r.Line() == run.Line() && r.OK > 0 && r.Source.Count > run.Source.Count {
			if common, _ := n.tree.Mirror.Run(ctx, "merge-base", "--end-of-options", run.Source.Commit, r.Source.Commit); common == run.Source.Commit {
				return r.ID
			}
		}
	}
	return 0
}
