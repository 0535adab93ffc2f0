// Package headroom finds the functions of a run for which a better result is known, searches
// for such results, and writes the files that reproduce one.
package headroom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// place is a function of an input, or with no name the input itself.
type place struct{ target, inputHash, name string }

// survey is the work of [Find].
type survey struct {
	db       *store.Store
	run      record.Run
	runs     map[int64]record.Run
	searched map[place][]store.Known // by runs at maximum effort, those like the run first, then the newest
	others   map[place][]store.Known
	used     map[int64]bool // searches
	restated int            // functions whose stored occupancy is not that of today's model
}

// Find sets some rows of a run against all that the database knows of their inputs. It only reads.
//
// A function whose registers cost it no wave, and that does not spill, has nothing to gain. For
// each other one, the stored searches say how far it has been searched and bound what a reordering
// can do, and the best result of any comparable run on the same input is its gain.
func Find(ctx context.Context, db *store.Store, results record.RunResults) (h reports.Headroom, err error) {
	s := survey{db: db, run: results.Run, runs: map[int64]record.Run{}, used: map[int64]bool{}}
	h = reports.Headroom{Run: results.Run, Functions: make([]reports.FunctionHeadroom, len(results.Rows))}
	if results.State != record.Finished {
		h.Notes = append(h.Notes, fmt.Sprintf("The run is %s, so functions may be missing.", results.State))
	}
	var open []record.Row
	modes := make([]targets.Target, len(results.Rows))
	for i, row := range results.Rows {
		h.Functions[i], modes[i], err = s.assess(ctx, row)
		if err != nil {
			return h, err
		}
		if h.Functions[i].Prospect.Open() && row.InputHash != "" {
			open = append(open, row)
		}
	}
	if err := s.gather(ctx, open); err != nil {
		return h, err
	}
	for i := range h.Functions {
		f := &h.Functions[i]
		if !f.Prospect.Open() {
			continue
		}
		s.readSearches(f, modes[i])
		if err := s.findBetter(ctx, f); err != nil {
			return h, err
		}
		f.BelowBound = belowBound(f)
	}
	rank(h.Functions)
	for id := range s.used {
		h.Searches = append(h.Searches, s.runs[id])
	}
	slices.SortFunc(h.Searches, func(a, b record.Run) int { return cmp.Compare(a.ID, b.ID) })
	h.Notes = slices.Concat(h.Notes, caveats(h), s.launchNotes(h))
	return h, nil
}

// caveats say what besides the schedule may have made a gain.
func caveats(h reports.Headroom) (notes []string) {
	if i := slices.IndexFunc(h.Searches, func(r record.Run) bool { return !sameLLVM(r, h.Run) }); i >= 0 {
		notes = append(notes, fmt.Sprintf("Run %d searched with another LLVM than this run's, so a gain may be that version's doing.", h.Searches[i].ID))
	}
	if i := slices.IndexFunc(h.Searches, func(r record.Run) bool { return !sameFlags(r, h.Run) }); i >= 0 {
		flags := func(r record.Run) string { return cmp.Or(strings.Join(otherFlags(r), " "), "none") }
		notes = append(notes, fmt.Sprintf("Run %d searched with other flags for llc (%s) than this run's (%s), so a gain may be their doing; --llc takes flags too.",
			h.Searches[i].ID, flags(h.Searches[i]), flags(h.Run)))
	}
	return notes
}

// gather reads what comparable runs have for the rows' inputs.
func (s *survey) gather(ctx context.Context, rows []record.Row) error {
	runs, err := s.db.Runs(ctx)
	if err != nil {
		return err
	}
	var searches, others []int64
	for _, run := range runs {
		s.runs[run.ID] = run.Run
		if !countsFor(run.Run, s.run) {
			continue
		}
		if isSearch(run.Run) {
			searches = append(searches, run.ID)
		} else {
			others = append(others, run.ID)
		}
	}
	byPlace := func(runs []int64) (map[place][]store.Known, error) {
		list, err := s.db.KnownResults(ctx, runs, rows)
		found := map[place][]store.Known{}
		for _, k := range list {
			at := place{k.Target, k.InputHash, k.Name}
			found[at] = append(found[at], k)
		}
		return found, err
	}
	s.searched, err = byPlace(searches)
	if err != nil {
		return err
	}
	s.others, err = byPlace(others)
	if err != nil {
		return err
	}
	unlike := map[int64]int{}
	for _, id := range searches {
		if !sameLowering(s.runs[id], s.run) {
			unlike[id] = 1
		}
	}
	for _, list := range s.searched {
		slices.SortStableFunc(list, func(a, b store.Known) int { return unlike[a.Run] - unlike[b.Run] })
	}
	return nil
}

// readSearches says how far a function has been searched.
func (s *survey) readSearches(f *reports.FunctionHeadroom, mode targets.Target) {
	for _, k := range slices.Concat(s.searched[place{f.Target, f.InputHash, f.Name}], s.searched[place{f.Target, f.InputHash, ""}]) {
		if differInLaunch(k.Values, f.Values) {
			continue // that search aimed for other waves
		}
		f.Searched = true
		_, judged := k.Values.Get(engine.Occupancy)
		if k.Status != engine.OK || !judged {
			if f.Prospect == reports.Unsearched {
				f.Prospect, f.Failure = reports.SearchFailed, cmp.Or(k.Reason, "it gave no occupancy")
				s.used[k.Run] = true
			}
			continue
		}
		f.Prospect, f.Failure = reports.NoneFound, ""
		s.used[k.Run] = true
		if k.Reason != "" && s.run.Depth == engine.Full {
			f.Failure = k.Reason
		}
		// Another version, or other flags, make other MIR of the same IR, whose bound says nothing of this run.
		sameMIR := isMIR(f.File) || sameLowering(s.runs[k.Run], s.run)
		if bound, known := k.Values.Get(engine.VGPRBound); known && sameMIR {
			f.Bound = int(bound)
			if s.run.Depth == engine.Full {
				bound-- // after the scheduler, llc may still fold a branch's condition away
			}
			f.BoundWaves = mode.Occupancy(targets.Usage{VGPRs: int(bound), Workgroup: oneWave})
			if m, known := f.Values.ModelUnder(f.Target, f.Values); known {
				f.BoundWaves = m.Occupancy(int(bound), 0, 0)
			}
			if f.BoundWaves <= figure(f.Values, engine.Occupancy) {
				f.Prospect = reports.Bounded
			}
		}
		return
	}
}

// findBetter prefers, among equals, a search's result, for which there is a schedule to hand over.
func (s *survey) findBetter(ctx context.Context, f *reports.FunctionHeadroom) error {
	at := place{f.Target, f.InputHash, f.Name}
	var best *store.Known
	for _, k := range slices.Concat(s.searched[at], s.others[at]) {
		if m, known := f.Values.ModelUnder(f.Target, k.Values); known && figure(f.Values, engine.Conditions) == 0 {
			m.Attributes.Launch = targets.Launch{}
			s.restate(f, m) // it has only its figures, and this result supplies the rest
		}
		gains := k.Status == engine.OK && isBetter(launchedAs(f, k.Values), f.Values, s.run.Depth)
		if gains && (best == nil || compare(launchedAs(f, k.Values), launchedAs(f, best.Values)) > 0) {
			best = &k
		}
	}
	if best == nil {
		return nil
	}
	run := s.runs[best.Run]
	byLLVM, searched := best.Values.Get(engine.LLVMSchedule)
	f.Prospect = reports.Gain
	f.Better = &reports.Better{
		Row: best.Row, Run: run, Searched: searched && isSearch(run), Ours: run.Engine.RoundTrip && byLLVM != 1, CyclePercent: cyclePercent(f.Values, best.Values),
	}
	f.Better.File, f.Better.Values = f.File, launchedAs(f, best.Values)
	if !isSearch(run) {
		return nil
	}
	s.used[best.Run] = true
	return s.readChoice(ctx, f, *best)
}

// readChoice says what earned the gain of a search. Only its listing knows, and that may have been pruned.
func (s *survey) readChoice(ctx context.Context, f *reports.FunctionHeadroom, best store.Known) error {
	onlySearchFroze := !isMIR(f.File) && !s.run.Engine.RoundTrip
	listing, err := s.db.Listing(ctx, f.Better.Run, best.Row)
	if errors.Is(err, store.ErrNotKept) {
		// At depth sched no search tries LLVM's default.
		f.Better.RoundTripUnknown = onlySearchFroze && s.run.Depth == engine.Full
		isNewer := func(k store.Known) bool { return k.Run > best.Run }
		f.SearchAgain = f.Better.RoundTripUnknown && !slices.ContainsFunc(s.searched[place{f.Target, f.InputHash, f.Name}], isNewer)
		return nil
	}
	f.Better.Choice = listing.Choice
	if d := listing.Choice.Default; d != nil && onlySearchFroze {
		f.Better.RoundTrip = *d == outcomeOf(best.Values)
	}
	return err
}
