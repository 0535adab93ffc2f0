package verdict

import (
	"cmp"
	"maps"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Several candidates are held against one base to choose among them. Each keeps its own verdict.
// They rank by wins less losses, which counts functions and so lets no single large one decide.
// One whose evidence has a gap ranks last, since it may only seem to lose little.

// Candidate is one head's standing.
type Candidate struct {
	Index        int // among the heads as they were given
	Rank         int // from 1; equals share one
	Wins, Losses int // functions that are better or fixed, and worse or newly failing
	// Waves and Spills are net changes over the compared functions.
	Waves, Spills int64
	Best          int // functions for which no other candidate is better, and the base is worse

	doubtful bool
}

// Best is a function that some candidate improves, and the candidates that improve it most.
type Best struct {
	Corpus     string
	Pair             // of the first of them
	Candidates []int // by Index
}

// Tournament is the outcome of ranking candidates.
type Tournament struct {
	Candidates []Candidate // best first
	Best       []Best      // the largest gain first
}

// Rank takes each candidate's comparisons with the base, one for each corpus.
func Rank(heads [][]*Comparison) Tournament {
	t := Tournament{Candidates: make([]Candidate, len(heads)), Best: bestOfEach(heads)}
	for i, comparisons := range heads {
		t.Candidates[i] = standingOf(comparisons)
		t.Candidates[i].Index = i
	}
	for _, best := range t.Best {
		for _, i := range best.Candidates {
			t.Candidates[i].Best++
		}
	}
	slices.SortStableFunc(t.Candidates, betterCandidate)
	for i := range t.Candidates {
		t.Candidates[i].Rank = i + 1
		if i > 0 && betterCandidate(t.Candidates[i-1], t.Candidates[i]) == 0 {
			t.Candidates[i].Rank = t.Candidates[i-1].Rank
		}
	}
	return t
}

func standingOf(comparisons []*Comparison) (s Candidate) {
	s.doubtful = len(comparisons) == 0
	for _, c := range comparisons {
		s.Wins += len(c.Better) + len(c.Fixes)
		s.Losses += len(c.Worse) + len(c.NewFailures)
		s.doubtful = s.doubtful || len(c.Gaps) > 0
		for _, tally := range c.Targets {
			waves, spills := tally.Total(engine.Occupancy), tally.Total(engine.VGPRSpills)
			s.Waves += waves.Head - waves.Base
			s.Spills += spills.Head - spills.Base
		}
	}
	return s
}

func betterCandidate(a, b Candidate) int {
	switch {
	case a.doubtful && !b.doubtful:
		return 1
	case b.doubtful && !a.doubtful:
		return -1
	}
	return cmp.Or(cmp.Compare(b.Wins-b.Losses, a.Wins-a.Losses), cmp.Compare(a.Losses, b.Losses), cmp.Compare(b.Waves, a.Waves), cmp.Compare(a.Spills, b.Spills))
}

// decidingMetrics say which of two results is better: the first that differs. A spill in a loop costs more than a wave gives.
var decidingMetrics = []engine.Metric{
	engine.LoopSpills, engine.Occupancy, engine.VGPRSpills, engine.SGPRSpills, engine.ScratchBytes, engine.LoopCycles, engine.LoopCopies,
}

// betterResult orders a function's results, the best first.
func betterResult(a, b *record.Row) int {
	switch aWorks, bWorks := a.Status == engine.OK, b.Status == engine.OK; {
	case aWorks && !bWorks:
		return -1
	case bWorks && !aWorks:
		return 1
	}
	for _, m := range decidingMetrics {
		inA, knownInA := a.Values.Get(m)
		inB, knownInB := b.Values.Get(m)
		if knownInA && knownInB && inA != inB {
			return cmp.Compare(gain(m, float64(inA), float64(inB)), 0)
		}
	}
	return 0
}

func bestOfEach(heads [][]*Comparison) []Best {
	type place struct {
		corpus string
		record.FunctionKey
	}
	found := map[place]Best{}
	for i, comparisons := range heads {
		for _, c := range comparisons {
			for _, p := range slices.Concat(c.Fixes, c.Better) {
				at := place{c.Head.Corpus, p.Key()}
				best, seen := found[at]
				switch order := betterResult(p.Head, cmp.Or(best.Head, p.Base)); {
				case order < 0:
					found[at] = Best{at.corpus, p, []int{i}}
				case order == 0 && seen:
					best.Candidates = append(best.Candidates, i)
					found[at] = best
				}
			}
		}
	}
	size := func(b Best) (s changeSize) {
		for _, m := range decidingMetrics {
			if base, head, _ := b.Values(m); b.Differs(m) {
				s.add(m, base, head)
			}
		}
		return s
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Best) int {
		return cmp.Or(largerFirst(size(a), size(b)), cmp.Compare(a.Corpus, b.Corpus), record.CompareRows(a.Head, b.Head))
	})
}

// OfCandidates is the verdict on several candidates together: it fails if any does.
func OfCandidates(verdicts []Verdict) Verdict {
	outcome, gained := CannotTell, false
	if len(verdicts) > 0 {
		outcome = Pass
	}
	for _, v := range verdicts {
		outcome = outcome.And(v.Outcome())
		gained = gained || v == Improved || v == Mixed
	}
	return verdictOf(outcome, gained)
}
