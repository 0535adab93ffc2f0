package history

import (
	"context"
	"maps"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/reports"
	"github.com/occubench/occubench/internal/store"
)

var noisyMetrics = engine.NoisyMetrics()

// timer makes the points of noisy metrics from samples.
type timer struct {
	db     *store.Store
	runs   []engine.Run
	only   map[fileKey][]*engine.Track // nil for all files
	choice store.FileChoice            // of those
	recent []timedRun
}

type timedRun struct {
	position int
	targets  map[string]map[string][]engine.Values // and then by path
}

// point fills in p, which follows the earlier points. newInputs says which files cannot be paired with a position.
func (t *timer) point(ctx context.Context, earlier []engine.Point, p engine.Point, newInputs func(reference int) (map[fileKey]bool, error)) (engine.Point, error) {
	files, err := t.samples(ctx, p.Position, p.Target)
	if err != nil || len(files) == 0 {
		return p, err
	}
	reference, ok := reports.TimingReference(earlier, len(files))
	if !ok {
		return reports.TimePoint(p, files, reference, nil), nil
	}
	paired, err := t.samples(ctx, reference.Position, p.Target)
	if err != nil {
		return p, err
	}
	changed, err := newInputs(reference.Position)
	paired = maps.Clone(paired)
	maps.DeleteFunc(paired, func(path string, _ []engine.Values) bool { return changed[fileKey{p.Target, path}] })
	return reports.TimePoint(p, files, reference, paired), err
}

func (t *timer) samples(ctx context.Context, position int, target string) (map[string][]engine.Values, error) {
	if i := slices.IndexFunc(t.recent, func(r timedRun) bool { return r.position == position }); i >= 0 {
		return t.recent[i].targets[target], nil
	}
	run, err := t.read(ctx, position, target)
	if err != nil {
		return nil, err
	}
	const keptRuns = 3
	t.recent = append(t.recent[max(0, len(t.recent)-keptRuns+1):], run)
	return run.targets[target], nil
}

func (t *timer) read(ctx context.Context, position int, target string) (timedRun, error) {
	run := timedRun{position, map[string]map[string][]engine.Values{}}
	if t.only != nil {
		var err error
		run.targets[target], err = t.db.ChosenSamples(ctx, t.runs[position], t.choice)
		return run, err
	}
	files, err := t.db.Samples(ctx, t.runs[position])
	for _, f := range files {
		if run.targets[f.Target] == nil {
			run.targets[f.Target] = map[string][]engine.Values{}
		}
		run.targets[f.Target][f.File] = f.Samples
	}
	return run, err
}

// timeTracks returns a noisy metric's points over the files of some tracks, at the places of the corpus's points.
// If last is not 0, it goes back only one further than that.
func timeTracks(ctx context.Context, db *store.Store, runs []engine.Run, tracks []*engine.Track, corpus []engine.Point, last int) ([]engine.Point, error) {
	positions := window{0, runs}.covering(tracks)
	// A stale history may still have the point of a run that is gone.
	corpus = slices.DeleteFunc(corpus, func(p engine.Point) bool {
		return !slices.Contains(positions, p.Position) || runs[p.Position].State != engine.Finished
	})
	if last > 0 {
		corpus = corpus[max(0, len(corpus)-1-last):]
	}
	t := timer{db: db, runs: runs, only: map[fileKey][]*engine.Track{}}
	var paths []string
	for _, track := range tracks {
		key := fileKey{track.Target, track.File}
		if t.only[key] = append(t.only[key], track); len(t.only[key]) == 1 {
			paths = append(paths, track.File)
		}
	}
	var err error
	if t.choice, err = db.ChooseFiles(ctx, tracks[0].Target, paths); err != nil {
		return nil, err
	}
	var points []engine.Point
	for _, whole := range corpus {
		p := engine.Point{Target: whole.Target, Metric: whole.Metric, Position: whole.Position}
		if whole.Measured > 0 {
			if p, err = t.point(ctx, points, p, func(reference int) (map[fileKey]bool, error) { return t.newInputs(reference, whole.Position), nil }); err != nil {
				return nil, err
			}
		}
		points = append(points, p)
	}
	return points, nil
}

func (t *timer) newInputs(from, to int) map[fileKey]bool {
	changed := map[fileKey]bool{}
	for key, tracks := range t.only {
		changed[key] = slices.ContainsFunc(tracks, func(track *engine.Track) bool {
			was, is := reports.ObservationAt(track, from).Input, reports.ObservationAt(track, to).Input
			return was != 0 && is != 0 && was != is
		})
	}
	return changed
}
