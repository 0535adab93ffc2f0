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
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// derivation is one update of one line.
type derivation struct {
	db        *store.Store
	stored    *store.History
	runs      []record.Run
	chronicle *reports.Chronicle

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
func derive(ctx context.Context, db *store.Store, h *store.History, rules reports.Rules) error {
	encoded, err := encodeBasis(rules)
	if err != nil || h.Current() && h.Rules == encoded {
		return err
	}
	found, err := h.FoundRuns(ctx)
	if err != nil {
		return err
	}
	acceptances, lapses, err := h.Acceptances(ctx)
	if err != nil {
		return err
	}
	runs := inOrder(plainRuns(found))
	order := make([]int64, len(runs))
	kept := 0
	for i, run := range runs {
		if order[i] = run.ID; kept == i && i < len(h.Order) && h.Order[i] == run.ID && h.Rules == encoded {
			kept++
		}
	}
	d := &derivation{
		db: db, stored: h, runs: runs, chronicle: reports.NewChronicle(runs, rules, acceptances, lapses),
		files: map[fileKey][]*series.Track{}, loaded: map[string]bool{}, allLoaded: kept == 0,
		points: map[pointKey][]series.Point{}, timer: &corpusTimer{db: db, runs: runs},
	}
	unsettled, err := d.rewind(ctx, kept, acceptances)
	if err != nil {
		return err
	}
	for position := kept; position < len(runs); position++ {
		if err := d.addRun(ctx, position); err != nil {
			return err
		}
	}
	if err := d.save(ctx, order, kept, unsettled); err != nil {
		return err
	}
	return h.Finish(ctx, order, encoded)
}

// rewind forgets all but the runs that are kept, and loads their points. It returns
// the files whose regressions may be other than stored, whatever the new runs hold.
func (d *derivation) rewind(ctx context.Context, kept int, acceptances []verdict.Acceptance) (unsettled map[string]bool, err error) {
	var files []string
	if kept < len(d.stored.Order) || d.stored.AcceptancesChanged() {
		if files, err = d.stored.AcceptedFiles(ctx); err != nil {
			return nil, err
		}
		for _, a := range acceptances {
			files = append(files, a.File)
		}
	}
	if kept < len(d.stored.Order) {
		cut, err := d.stored.Rewind(ctx, kept)
		if err != nil {
			return nil, err
		}
		files = append(files, cut...)
	}
	targets, err := d.stored.Targets(ctx)
	if err != nil {
		return nil, err
	}
	for _, target := range targets {
		for _, m := range slices.Concat(exactMetrics, noisyMetrics) {
			if d.points[pointKey{target, m}], err = d.stored.Points(ctx, target, m, 0); err != nil {
				return nil, err
			}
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
			d.loaded[path], missing = true, append(missing, path)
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
			if unsettled[key.path] || t.Observations[len(t.Observations)-1].Position >= from {
				tracks = append(tracks, t)
			}
		}
	}
	regressions := map[int][]series.Regression{0: nil}
	var points []series.Point
	for _, past := range d.points {
		regressions[0] = append(regressions[0], d.chronicle.ShiftRegressions(past)...)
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
			regressions[t.ID] = d.chronicle.Regressions(t)
		}
	}
	if err := d.stored.ReplaceRegressions(ctx, order, regressions); err != nil {
		return err
	}
	return d.stored.SetLapses(ctx, d.chronicle.Lapses())
}

func compareFileKeys(a, b fileKey) int {
	return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.path, b.path))
}
