package history

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// derivation is one update of one line.
type derivation struct {
	db          *store.Store
	stored      *store.History
	options     verdict.Options
	acceptances []verdict.Acceptance
	*series.Tracker

	files     map[fileKey][]*series.Track // those that were needed so far
	loaded    map[string]bool             // by path, on all targets
	allLoaded bool
	points    map[pointKey][]series.Point
	timer     timer
}

type pointKey struct {
	target string
	metric engine.Metric
}

// derive keeps what is stored of the runs before the first that differs, and works through the rest.
func derive(ctx context.Context, db *store.Store, h *store.History, b basis) error {
	sameRules := h.Rules == b.encode()
	if h.Current() && sameRules {
		return nil
	}
	runs, err := orderedRuns(ctx, db, h)
	if err != nil {
		return err
	}
	order := idsOf(runs)
	kept := 0
	for sameRules && kept < min(len(order), len(h.Order)) && order[kept] == h.Order[kept] {
		kept++
	}
	// A function's earlier place cannot be put back, so to undo a move takes starting over.
	lastMove, err := h.LastMove(ctx)
	if err != nil {
		return err
	}
	if lastMove >= kept {
		kept = 0
	}
	acceptances, err := h.Acceptances(ctx)
	if err != nil {
		return err
	}
	merges, err := followPullRequests(ctx, db, h.Line, runs, acceptances, b.Rules)
	if err != nil {
		return err
	}
	timeline := series.NewTimeline(runs, h.Standings[:kept], merges)
	d := &derivation{
		db: db, stored: h, options: b.options(), acceptances: acceptances, Tracker: series.NewTracker(timeline, b.Rules, acceptances),
		files: map[fileKey][]*series.Track{}, loaded: map[string]bool{}, allLoaded: kept == 0,
		points: map[pointKey][]series.Point{}, timer: &corpusTimer{db: db, runs: runs},
	}
	unsettled, err := d.rewind(ctx, kept)
	if err != nil {
		return err
	}
	for position := kept; position < len(runs); position++ {
		if err := d.addRun(ctx, position); err != nil {
			return err
		}
	}
	d.Place(acceptances)
	if err := d.save(ctx, order, kept, unsettled); err != nil {
		return err
	}
	return h.Finish(ctx, store.Derived{Order: order, Standings: d.Standings, Merges: merges, Doubts: d.Doubts(), Rules: b.encode()})
}

func orderedRuns(ctx context.Context, db *store.Store, h *store.History) ([]record.Run, error) {
	found, err := h.FoundRuns(ctx)
	if err != nil {
		return nil, err
	}
	runs := plainRuns(found)
	ancestries, err := db.Ancestries(ctx, series.NeedAncestry(runs))
	return series.Order(runs, ancestries), err
}

func idsOf(runs []record.Run) []int64 {
	ids := make([]int64, len(runs))
	for i := range runs {
		ids[i] = runs[i].ID
	}
	return ids
}

// unsettledFiles lists those whose regressions can change although the files themselves do not.
func (d *derivation) unsettledFiles(ctx context.Context, kept int) (files []string, err error) {
	rewinding := kept < len(d.stored.Order)
	// A new run can show that a pull request was merged, or that it was not.
	onPullRequest := slices.ContainsFunc(d.acceptances, func(a verdict.Acceptance) bool { return a.HeadRun.PR != 0 })
	if rewinding || onPullRequest || d.stored.AcceptancesChanged() {
		if files, err = d.stored.AcceptedFiles(ctx); err != nil {
			return nil, err
		}
		for _, a := range d.acceptances {
			files = append(files, a.File)
		}
		// An acceptance names the file that its function had then.
		moved, err := d.stored.MovedFiles(ctx)
		if err != nil {
			return nil, err
		}
		files = append(files, moved...)
	}
	// A new run can bear out a recovery or a removal that a doubtful one showed first.
	if slices.ContainsFunc(d.stored.Standings, func(s series.Standing) bool { return !s.Has(series.Complete) }) {
		unended, err := d.stored.UnendedFiles(ctx)
		if err != nil {
			return nil, err
		}
		files = append(files, unended...)
	}
	if rewinding {
		cut, err := d.stored.Rewind(ctx, kept)
		if err != nil {
			return nil, err
		}
		files = append(files, cut...)
	}
	return files, nil
}

// rewind forgets all but the runs that are kept, and loads their points. It returns
// the files whose regressions may be other than stored, whatever the new runs hold.
func (d *derivation) rewind(ctx context.Context, kept int) (unsettled map[string]bool, err error) {
	files, err := d.unsettledFiles(ctx, kept)
	if err != nil {
		return nil, err
	}
	targets, err := d.stored.Targets(ctx)
	if err != nil {
		return nil, err
	}
	for _, target := range targets {
		for _, m := range slices.Concat(exactMetrics, noisyMetrics) {
			points, err := d.stored.Points(ctx, target, m, 0)
			if err != nil {
				return nil, err
			}
			d.points[pointKey{target, m}] = points
		}
	}
	unsettled = map[string]bool{}
	for _, file := range files {
		unsettled[file] = true
	}
	return unsettled, d.load(ctx, files)
}

// load reads the stored tracks of those of these files that it has not read before.
func (d *derivation) load(ctx context.Context, paths []string) error {
	var missing []string
	for _, path := range paths {
		if !d.allLoaded && !d.loaded[path] {
			d.loaded[path] = true
			missing = append(missing, path)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	tracks, err := d.stored.TracksOfFiles(ctx, missing)
	if err != nil {
		return err
	}
	slices.SortFunc(tracks, func(a, b *series.Track) int { return a.ID - b.ID })
	for _, t := range tracks {
		key := fileKey{t.Target, t.File}
		d.files[key] = append(d.files[key], t)
	}
	return d.stored.Observe(ctx, tracks)
}

func (d *derivation) save(ctx context.Context, order []int64, from int, unsettled map[string]bool) error {
	var tracks []*series.Track
	for _, key := range slices.SortedFunc(maps.Keys(d.files), compareFileKeys) {
		for _, t := range d.files[key] {
			if unsettled[key.path] || t.Last().Position >= from {
				tracks = append(tracks, t)
			}
		}
	}
	regressions := map[int][]series.Regression{0: nil}
	var points []series.Point
	for _, past := range d.points {
		regressions[0] = append(regressions[0], d.ShiftRegressions(past)...)
		first, _ := slices.BinarySearchFunc(past, from, func(p series.Point, position int) int { return p.Position - position })
		points = append(points, past[first:]...)
	}
	if err := d.stored.SavePoints(ctx, points); err != nil {
		return err
	}
	if err := d.stored.SaveTracks(ctx, tracks, from); err != nil {
		return err
	}
	for _, t := range tracks {
		if t.Observations[0].Position < from || len(t.Observations) > 1 {
			regressions[t.ID] = d.Regressions(t)
		}
	}
	if err := d.stored.ReplaceRegressions(ctx, order, regressions); err != nil {
		return err
	}
	return d.stored.SetLapses(ctx, d.Lapses())
}

func compareFileKeys(a, b fileKey) int {
	return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.path, b.path))
}
