package nightly

import (
	"context"
	"fmt"
	"slices"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/worktree"
)

// releaseName is the name of the runs of an engine's pinned release. They are in no series:
// a release lies on a branch of its own, and would show as two false steps.
func releaseName(e config.Engine) string { return e.Name + "@" + e.Release }

// releaseRuns returns a run of the pinned release for each head. It builds the release only
// if a head has inputs that the release has not been measured on, or another setup.
func (n *night) releaseRuns(ctx context.Context, heads []record.Run) ([]record.Run, error) {
	commit, err := n.tree.Mirror.Resolve(ctx, n.Engine.Release)
	if err != nil {
		return nil, err
	}
	label, err := n.tree.Label(ctx, commit)
	if err != nil {
		return nil, err
	}
	label.Name, label.Series, label.Revision, label.Source.Ancestry = releaseName(n.Engine), "", n.Engine.Release, nil
	label.Batch = n.batchFor(label)
	runs := make([]record.Run, len(heads))
	var stale []int
	for i, head := range heads {
		runs[i] = newestLike(n.stored, labelled(n.Plans[i], label).Run, record.Finished)
		current, err := n.isCurrent(ctx, runs[i], head, n.Plans[i])
		if err != nil {
			return nil, err
		}
		if !current {
			stale = append(stale, i)
		}
	}
	if len(stale) == 0 {
		return runs, nil
	}

	tree, err := worktree.Open(ctx, n.Home, n.Engine, "release", n.Progress)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	built, err := n.build(ctx, tree, commit)
	for _, i := range stale {
		if err == nil {
			runs[i], err = n.measureWith(ctx, built, withoutWorkersOnly(labelled(n.Plans[i], label)))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the release %s: %w", n.Engine.Release, err)
	}
	return runs, nil
}

// withoutWorkersOnly is for a release that need not be under a tag, which no worker would build.
func withoutWorkersOnly(p runner.Plan) runner.Plan {
	p.WorkersOnly = false
	return p
}

func (n *night) isCurrent(ctx context.Context, release, head record.Run, p runner.Plan) (bool, error) {
	if !n.canReuse(release, p) {
		return false, nil
	}
	if release.Engine.Built() {
		return true, nil // its kernels are those of its own commit
	}
	// The corpus may have been edited during a build, after its digest was taken.
	before, after, err := n.db.Differences(ctx, release, head)
	type input struct{ target, file, hash string }
	inputs := func(rows []record.Row) []input {
		list := make([]input, len(rows))
		for i, row := range rows {
			list[i] = input{row.Target, row.File, row.InputHash}
		}
		return slices.Compact(list)
	}
	return slices.Equal(inputs(before.Rows), inputs(after.Rows)), err
}
