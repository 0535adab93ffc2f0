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
	if position, merged := t.positions[t.Merges[a.HeadRun.ID]]; merged {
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

// Landmarks lists the runs without which an acceptance would hold somewhere else. It may list 0.
func (t *Timeline) Landmarks(a *verdict.Acceptance) (ids []int64) {
	if a.HeadRun.PR == 0 {
		return nil
	}
	if merge := t.Merges[a.HeadRun.ID]; merge != 0 {
		return []int64{merge, a.UndoneBy}
	}
	if first, last := t.presumedMerge(a); first <= last {
		return []int64{t.Runs[last].ID, a.UndoneBy}
	}
	return []int64{a.UndoneBy}
}

// Merges has, by the id of a pull request's accepted run, the id of the first run in a line that has it merged.
type Merges map[int64]int64

// showsMerges is false without git, in a shallow clone, and for a run that did not record the subjects of its ancestors.
func showsMerges(run record.Run) bool { return run.Source.Tree != "" && run.Source.Count > 0 }

// hasOwnCommit reports whether the run of a pull request was of a commit that held its change.
func hasOwnCommit(run record.Run) bool {
	s := run.Source
	return s.Commit != "" && !s.Dirty && s.Commit != s.MergeBase
}

// FindMerges looks in the runs of a line for each accepted push to a pull request, or a later push to it. A merge keeps
// the commit, and a rebase its author, date and subject. A squash names the pull request, or at least has the same files.
// It counts only what a run has and the one before it had not, since a fork's history has numbers of other projects.
func FindMerges(runs []record.Run, acceptances []verdict.Acceptance, pushes []record.Run, ancestries map[int64]record.Ancestry) Merges {
	var accepted []record.Run
	bases := map[int64]record.Run{} // by the accepted run
	for _, a := range acceptances {
		if _, listed := bases[a.HeadRun.ID]; a.HeadRun.PR != 0 && !listed {
			accepted = append(accepted, *a.HeadRun)
			bases[a.HeadRun.ID] = *a.BaseRun
		}
	}
	signs := newMergeSigns(accepted, pushes)
	merges := Merges{}
	before := map[int]int{}
	positions := NewTimeline(runs, nil, nil).positions
	for position, run := range runs {
		if run.Source.Commit == "" {
			continue
		}
		now := signs.countIn(run, ancestries[run.ID])
		for i, push := range accepted {
			afterBase := position > positions[bases[push.ID].ID]
			if now[i] > before[i] && afterBase && merges[push.ID] == 0 {
				merges[push.ID] = run.ID
			}
		}
		before = now
	}
	return merges
}

// mergeSigns has what the accepted pushes can be known by, each with its index among them.
type mergeSigns struct {
	commits commitIndex
	trees   map[string][]int
	changes map[int32][]int
	numbers map[int][]int
}

func newMergeSigns(accepted, pushes []record.Run) mergeSigns {
	signs := mergeSigns{commitIndex{}, map[string][]int{}, map[int32][]int{}, map[int][]int{}}
	for i, first := range accepted {
		signs.numbers[first.PR] = append(signs.numbers[first.PR], i)
		for _, push := range pushes {
			if push.PR != first.PR || push.ID < first.ID || !hasOwnCommit(push) {
				continue
			}
			s := push.Source
			signs.commits.add(s.Commit, i)
			signs.trees[s.Tree] = append(signs.trees[s.Tree], i)
			// GitHub checks out a trial merge, which is never kept. Any other merge may be of the main branch itself.
			isTrialMerge := len(s.Parents) == 2 && s.Parents[0] == s.MergeBase
			if isTrialMerge {
				signs.commits.add(s.Parents[1], i)
			}
			if isTrialMerge || len(s.Parents) < 2 {
				signs.changes[s.Change] = append(signs.changes[s.Change], i)
			}
		}
	}
	delete(signs.trees, "")
	delete(signs.changes, 0)
	return signs
}

// countIn says how many signs of each accepted push a run has.
func (signs mergeSigns) countIn(run record.Run, ancestry record.Ancestry) map[int]int {
	found := slices.Concat(signs.commits.of(run.Source.Commit), signs.trees[run.Source.Tree])
	found = slices.AppendSeq(found, maps.Keys(signs.commits.among(ancestry)))
	for _, change := range ancestry.Changes {
		found = append(found, signs.changes[change]...)
	}
	for _, number := range ancestry.MergedPRs {
		found = append(found, signs.numbers[number]...)
	}
	counts := map[int]int{}
	for _, i := range found {
		counts[i]++
	}
	return counts
}
