package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/store"
)

type choosePage struct {
	Runs runList `json:"runs"`
	// Matches is set instead if what was typed fits runs of several corpora or series.
	Matches []match `json:"matches,omitempty"`
}

func (choosePage) Title() string { return "Compare" }

// match is a comparison that the reader may have meant.
type match struct {
	lineName
	Link string `json:"url"`
}

// choose offers runs, and sends a choice of them on to its stable URL.
func (s *server) choose(r *request) (content, error) {
	baseRef, headRef := strings.TrimSpace(r.Get("base")), strings.TrimSpace(r.Get("head"))
	if headRef == "" {
		if baseRef != "" {
			return nil, invalid("Choose a head too: the run that is judged against the base.")
		}
		runs, err := s.db.ListRuns(r.Context(), store.RunQuery{Limit: runsPerPage})
		return choosePage{Runs: runs}, err
	}
	heads, err := s.findRuns(r, headRef)
	if err != nil {
		return nil, err
	}
	var pairs []review.Pair
	if baseRef == "" {
		pairs, err = review.WithBaselines(r.Context(), s.db, heads, nil)
	} else {
		var bases []record.Run
		bases, err = s.findRuns(r, baseRef)
		if err == nil {
			pairs = pairUp(bases, heads)
		}
	}
	switch {
	case errors.Is(err, history.ErrNoBaseline) && len(pairs) == 0:
		return nil, missing("%v", err)
	case err != nil && !errors.Is(err, history.ErrNoBaseline):
		return nil, err
	case len(pairs) == 1:
		return nil, redirect{comparisonAddress(pairs[0].Base.ID, pairs[0].Head.ID)}
	}
	var p choosePage
	for _, pair := range pairs {
		p.Matches = append(p.Matches, match{lineName(pair.Head.Line()), comparisonAddress(pair.Base.ID, pair.Head.ID).String()})
	}
	return p, nil
}

// findRuns returns the run that an id or a name means, or else a run of a revision from each line that has one.
func (s *server) findRuns(r *request, ref string) ([]record.Run, error) {
	revision, isRevision := strings.CutPrefix(ref, "revision:")
	var ofRevision []record.RunSummary
	if revision != "" {
		var err error
		ofRevision, err = s.db.ListRuns(r.Context(), store.RunQuery{Revision: revision})
		if err != nil {
			return nil, err
		}
	}
	run, err := s.db.FindRun(r.Context(), ref)
	// The store wraps what comes from the database, and words the rest for users.
	if errors.Unwrap(err) != nil {
		return nil, err
	}
	hasRevision := func(other record.RunSummary) bool { return other.Revision == ref }
	switch {
	case err == nil && id(run.ID) == ref && run.Revision != ref && slices.ContainsFunc(ofRevision, hasRevision):
		return nil, invalid("%[1]s is both a run's id and a revision; write id:%[1]s or revision:%[1]s.", ref)
	case err == nil:
		return []record.Run{run}, nil
	case len(ofRevision) == 0 && isRevision:
		return nil, missing("No run has the revision %.100q.", revision)
	case len(ofRevision) == 0:
		return nil, missing("%v", err)
	}
	if slices.ContainsFunc(ofRevision, func(other record.RunSummary) bool { return other.Revision == revision }) {
		ofRevision = slices.DeleteFunc(ofRevision, func(other record.RunSummary) bool { return other.Revision != revision })
	} else if slices.ContainsFunc(ofRevision, func(other record.RunSummary) bool { return !series.SameRevision(other.Run, ofRevision[0].Run) }) {
		return nil, invalid("More than one commit starts with %.100q; type more of it.", revision)
	}
	return bestOfEachLine(ofRevision), nil
}

// bestOfEachLine takes runs of one revision, newest first. It prefers one that has finished, then one that is
// part of its series' history, then one of all files, then one with more targets.
func bestOfEachLine(runs []record.RunSummary) (best []record.Run) {
	first := func(a, b bool) int {
		switch {
		case a == b:
			return 0
		case a:
			return -1
		}
		return 1
	}
	slices.SortStableFunc(runs, func(a, b record.RunSummary) int {
		return cmp.Or(first(a.State == record.Finished, b.State == record.Finished), first(a.InSeries(), b.InSeries()),
			first(len(a.Include) == 0, len(b.Include) == 0), len(b.Targets)-len(a.Targets))
	})
	for _, run := range runs {
		if !slices.ContainsFunc(best, func(kept record.Run) bool { return kept.Line() == run.Line() }) {
			best = append(best, run.Run)
		}
	}
	return best
}

// pairUp matches runs within a line if it can, then within a corpus and depth, and otherwise each with the first base.
func pairUp(bases, heads []record.Run) (pairs []review.Pair) {
	for _, alike := range []func(base, head record.Run) bool{
		func(base, head record.Run) bool { return base.Line() == head.Line() },
		func(base, head record.Run) bool { return base.Corpus == head.Corpus && base.Depth == head.Depth },
		func(_, _ record.Run) bool { return true },
	} {
		for _, head := range heads {
			if i := slices.IndexFunc(bases, func(base record.Run) bool { return alike(base, head) }); i >= 0 {
				pairs = append(pairs, review.Pair{Base: record.Baseline{Run: bases[i]}, Head: head})
			}
		}
		if len(pairs) > 0 {
			break
		}
	}
	return pairs
}
