package series

import (
	"maps"
	"slices"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// An acceptance holds in one span of a series, and a loss has a span too. Both are counted in places.
// The runs of the line have the even ones, which leaves the odd ones for runs that stand between them.

// beforeAll is the place of a base from outside the line, such as a release.
const beforeAll = 1

func placeAt(position int) int { return 2*position + 2 }

// Span returns the stretch of the line that a comparison covers.
func (t *Timeline) Span(base, head record.Run) verdict.Span {
	span := verdict.Span{From: beforeAll, To: placeAt(t.runsBefore(head))}
	if position, inLine := t.positions[base.ID]; inLine {
		span.From = placeAt(position)
	}
	if _, inLine := t.positions[head.ID]; !inLine {
		span.To = max(span.To-1, span.From+1)
	}
	return span
}

// Place says where in the line each acceptance holds.
func (t *Timeline) Place(acceptances []verdict.Acceptance) {
	for i := range acceptances {
		a := &acceptances[i]
		switch {
		case a.HeadRun.PR != 0:
			a.Place = t.placeOfMerge(a)
		case a.HeadRun.InSeries():
			a.Place = verdict.Place{Span: t.Span(*a.BaseRun, *a.HeadRun)}
		}
		if position, lapsed := t.positions[a.LapsedRun]; lapsed {
			a.Lapse = placeAt(position)
		}
	}
}

// placeOfMerge is the first run that has the pull request in it. Where git cannot show that, the
// pull request is presumed to be merged by the first whole run after it was accepted, or never.
func (t *Timeline) placeOfMerge(a *verdict.Acceptance) verdict.Place {
	if position, merged := t.positions[t.Merges[a.HeadRun.PR]]; merged {
		return verdict.Place{Span: verdict.Span{From: placeAt(position) - 1, To: placeAt(position)}}
	}
	first, last := t.presumedMerge(a)
	cannotShow := func(run record.Run) bool { return !showsMerges(run) }
	if hasOwnCommit(*a.HeadRun) && !slices.ContainsFunc(t.Runs[first:last+1], cannotShow) {
		return verdict.Place{}
	}
	return verdict.Place{Span: verdict.Span{From: placeAt(first) - 1, To: placeAt(last)}, Presumed: true}
}

// presumedMerge returns the positions between which a pull request can have been merged unseen.
func (t *Timeline) presumedMerge(a *verdict.Acceptance) (first, last int) {
	first = t.runsBefore(*a.BaseRun)
	if _, inLine := t.positions[a.BaseRun.ID]; inLine {
		first++
	}
	for last = first; last < len(t.Runs); last++ {
		run := t.Runs[last]
		wouldShowIt := t.Standings[last].Has(Whole) && (a.IsShift() || run.Measures(a.Target, a.File))
		if wouldShowIt && run.Started.After(a.Created) && !SameRevision(run, *a.BaseRun) {
			return first, last
		}
	}
	return first, len(t.Runs) - 1
}

// Landmarks lists the runs without which an acceptance would hold somewhere else.
func (t *Timeline) Landmarks(a *verdict.Acceptance) (ids []int64) {
	if a.HeadRun.PR == 0 {
		return nil
	}
	if merge := t.Merges[a.HeadRun.PR]; merge != 0 {
		return []int64{merge}
	}
	if first, last := t.presumedMerge(a); first <= last {
		return []int64{t.Runs[last].ID}
	}
	return nil
}

// Merges has, by the number of a pull request, the id of the first run in a line that has it merged.
type Merges map[int]int64

// showsMerges is false without git, in a shallow clone, and for a run that did not record the subjects of its ancestors.
func showsMerges(run record.Run) bool { return run.Source.Tree != "" && run.Source.Count > 0 }

// hasOwnCommit reports whether the run of a pull request was of a commit that held its change.
func hasOwnCommit(run record.Run) bool {
	s := run.Source
	return s.Commit != "" && !s.Dirty && s.Commit != s.MergeBase
}

// FindMerges looks for the pushes to some pull requests in the runs of a line, by their ancestries.
// A merge keeps the commit. A squash names the pull request in its subject, or at least has the same files.
func FindMerges(runs, pushes []record.Run, ancestries map[int64]record.Ancestry) Merges {
	commits, trees := commitIndex{}, map[string]int{}
	wanted := map[int]bool{}
	for _, push := range pushes {
		wanted[push.PR] = true
		if !hasOwnCommit(push) {
			continue
		}
		s := push.Source
		commits.add(s.Commit, push.PR)
		if len(s.Parents) == 2 && s.Parents[0] == s.MergeBase {
			commits.add(s.Parents[1], push.PR) // GitHub checks out a trial merge, which is never kept
		}
		if s.Tree != "" {
			trees[s.Tree] = push.PR
		}
	}
	merges := Merges{}
	for _, run := range runs {
		ancestry := ancestries[run.ID]
		merged := slices.AppendSeq(slices.Clone(ancestry.MergedPRs), maps.Keys(commits.among(ancestry)))
		merged = append(merged, commits.of(hashOf(run))...)
		merged = append(merged, trees[run.Source.Tree])
		for _, pr := range merged {
			if wanted[pr] && merges[pr] == 0 {
				merges[pr] = run.ID
			}
		}
	}
	return merges
}
