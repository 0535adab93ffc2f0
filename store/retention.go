package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Retention says what Prune may delete: for each kind of thing, what is older than a
// time. The zero time keeps all of that kind.
type Retention struct {
	Runs         time.Time // runs that are in no series' history, by when they started
	PullRequests time.Time // runs for pull requests, likewise
	Thin         time.Time // runs of a series, by their date; the last of each week stays
	Samples      time.Time // compile times and peak memory
	Code         time.Time // listings and inputs
	Cache        time.Time

	// Keep names runs by id, name, revision or commit. All that match stay whole, and one must.
	Keep []string
	// Releases is like Keep, but need not have been measured.
	Releases []string
}

// runSet holds the ids of runs.
type runSet map[int64]bool

// pruneChoice is what a retention means for each run.
type pruneChoice struct {
	doomed    []record.RunSummary // oldest first
	unsampled []int64             // they stay, without their samples
	uncoded   []int64             // their code is not needed, which goes for the doomed too
}

// judge applies the retention to all runs. Those that are referred to stay in any case.
func (s *Store) judge(ctx context.Context, r Retention, referred runSet) (v pruneChoice, err error) {
	runs, err := s.Runs(ctx)
	if err != nil {
		return v, err
	}
	slices.Reverse(runs)
	whole, err := r.named(runs)
	if err != nil {
		return v, err
	}
	newest, weekly := landmarks(runs)
	expired := func(run record.Run) bool {
		switch {
		case referred[run.ID], whole[run.ID], newest[run.ID], run.State == record.Running:
			return false
		case run.PR != 0:
			return run.Started.Before(r.PullRequests)
		case hasPlace(run):
			return run.Date.Before(r.Thin) && !weekly[run.ID]
		}
		return run.Started.Before(r.Runs)
	}
	baselines := runSet{}
	for _, run := range runs {
		// The other runs of a series are compared with whichever run comes before them.
		if expired(run.Run) || run.Series == "" || hasPlace(run.Run) && !newest[run.ID] {
			continue
		}
		base, err := s.Baseline(ctx, run.Run)
		if err != nil && !errors.Is(err, ErrNoBaseline) {
			return v, err
		}
		baselines[base.ID] = true
	}
	for _, run := range runs {
		switch {
		case whole[run.ID], newest[run.ID], baselines[run.ID], run.State == record.Running:
		case expired(run.Run):
			v.doomed, v.uncoded = append(v.doomed, run), append(v.uncoded, run.ID)
		default:
			if run.Started.Before(r.Samples) {
				v.unsampled = append(v.unsampled, run.ID)
			}
			if run.Started.Before(r.Code) {
				v.uncoded = append(v.uncoded, run.ID)
			}
		}
	}
	return v, nil
}

// hasPlace reports whether a run is a point in a history, as a revision that does not build is too.
func hasPlace(run record.Run) bool {
	return run.InSeries() && (run.State == record.Finished || run.Unbuilt)
}

func (r Retention) named(runs []record.RunSummary) (runSet, error) {
	const shortestHash = 7
	set := runSet{}
	for i, ref := range slices.Concat(r.Keep, r.Releases) {
		found := false
		for _, run := range runs {
			id := strconv.FormatInt(run.ID, 10)
			if ref != "" && slices.Contains([]string{id, "id:" + id, run.Name, "name:" + run.Name, run.Revision}, ref) ||
				len(ref) >= shortestHash && strings.HasPrefix(cmp.Or(run.Source.Commit, run.Revision), ref) {
				set[run.ID], found = true, true
			}
		}
		if !found && i < len(r.Keep) {
			return nil, fmt.Errorf("there is no run %q to keep, so nothing was deleted; `bench runs` lists them", ref)
		}
	}
	return set, nil
}

// landmarks finds, for each line, target and choice of files, the runs that a new run can
// get as its baseline, and those that a thinned history keeps: the first, and each week's last.
func landmarks(runs []record.RunSummary) (newest, weekly runSet) {
	type track struct {
		series, corpus, target, include string
		depth                           engine.Depth
	}
	tracks := map[track][]record.Run{}
	for _, run := range runs {
		if !run.InSeries() || run.State != record.Finished || run.OK == 0 {
			continue
		}
		for _, target := range run.Targets {
			key := track{run.Series, run.Corpus, target, strings.Join(run.Include, "\x00"), run.Depth}
			tracks[key] = append(tracks[key], run.Run)
		}
	}
	week := func(run record.Run) [2]int {
		year, week := run.Date.ISOWeek()
		return [2]int{year, week}
	}
	newest, weekly = runSet{}, runSet{}
	for _, list := range tracks {
		slices.SortStableFunc(list, func(a, b record.Run) int { return a.Date.Compare(b.Date) })
		weekly[list[0].ID] = true
		tip := list[0] // commits' dates need not rise
		for i, run := range list {
			if i+1 == len(list) || week(list[i+1]) != week(run) {
				weekly[run.ID] = true
			}
			if run.Source.Count >= tip.Source.Count {
				tip = run
			}
		}
		newest[list[len(list)-1].ID], newest[tip.ID] = true, true
	}
	return newest, weekly
}
