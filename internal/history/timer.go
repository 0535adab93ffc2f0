package history

import (
	"context"
	"maps"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/store"
)

var noisyMetrics = engine.NoisyMetrics()

// timings is the samples of one run on one target, by path.
type timings = map[string][]engine.Values

// timer gives the timings of the run at a position.
type timer interface {
	samples(ctx context.Context, position int, target string) (timings, error)
}

// timePoint fills in p, which follows the earlier points. newInputs says which files cannot be paired with a position.
func timePoint(ctx context.Context, t timer, earlier []series.Point, p series.Point, newInputs func(reference int) (map[fileKey]bool, error)) (series.Point, error) {
	files, err := t.samples(ctx, p.Position, p.Target)
	if err != nil || len(files) == 0 {
		return p, err
	}
	reference, ok := series.TimingReference(earlier, len(files))
	if !ok {
		return series.TimePoint(p, files, reference, nil), nil
	}
	paired, err := t.samples(ctx, reference.Position, p.Target)
	if err != nil {
		return p, err
	}
	changed, err := newInputs(reference.Position)
	paired = maps.Clone(paired)
	maps.DeleteFunc(paired, func(path string, _ []engine.Values) bool { return changed[fileKey{p.Target, path}] })
	return series.TimePoint(p, files, reference, paired), err
}

// timeTracks returns a noisy metric's points over the files of some tracks, at the places of the corpus's points.
// If last is not 0, it goes back only one further than that.
func timeTracks(ctx context.Context, db *store.Store, runs []record.Run, tracks []*series.Track, corpus []series.Point, last int) ([]series.Point, error) {
	positions := window{0, runs}.covering(tracks)
	// A stale history may still have the point of a run that is gone.
	corpus = slices.DeleteFunc(corpus, func(p series.Point) bool {
		return !slices.Contains(positions, p.Position) || runs[p.Position].State != record.Finished
	})
	if last > 0 {
		corpus = corpus[max(0, len(corpus)-1-last):]
	}
	target := tracks[0].Target
	choice, err := db.ChooseFiles(ctx, target, distinct(tracks, func(t *series.Track) string { return t.File }))
	if err != nil {
		return nil, err
	}
	t := &chosenTimer{db: db, runs: runs, choice: choice}
	var points []series.Point
	for _, whole := range corpus {
		p := series.Point{Target: target, Metric: whole.Metric, Position: whole.Position}
		if whole.Measured > 0 {
			p, err = timePoint(ctx, t, points, p, func(reference int) (map[fileKey]bool, error) {
				return inputsChanged(tracks, reference, whole.Position), nil
			})
			if err != nil {
				return nil, err
			}
		}
		points = append(points, p)
	}
	return points, nil
}

func inputsChanged(tracks []*series.Track, from, to int) map[fileKey]bool {
	changed := map[fileKey]bool{}
	for _, t := range tracks {
		if !t.At(from).Input.Same(t.At(to).Input) {
			changed[fileKey{t.Target, t.File}] = true
		}
	}
	return changed
}

// corpusTimer reads whole runs, and keeps the last few.
type corpusTimer struct {
	db     *store.Store
	runs   []record.Run
	recent []timedRun
}

type timedRun struct {
	position int
	targets  map[string]timings
}

func (t *corpusTimer) samples(ctx context.Context, position int, target string) (timings, error) {
	if i := slices.IndexFunc(t.recent, func(r timedRun) bool { return r.position == position }); i >= 0 {
		return t.recent[i].targets[target], nil
	}
	files, err := t.db.Samples(ctx, t.runs[position])
	if err != nil {
		return nil, err
	}
	run := timedRun{position, map[string]timings{}}
	for _, f := range files {
		if run.targets[f.Target] == nil {
			run.targets[f.Target] = timings{}
		}
		run.targets[f.Target][f.File] = f.Samples
	}
	const keptRuns = 3
	t.recent = append(t.recent[max(0, len(t.recent)-keptRuns+1):], run)
	return run.targets[target], nil
}

// chosenTimer reads some files of one target, in as many runs at a time as take little memory.
type chosenTimer struct {
	db            *store.Store
	runs          []record.Run
	choice        store.FileChoice
	next          int               // the position after the last batch
	batch, before map[int64]timings // the last two, by run
}

func (t *chosenTimer) samples(ctx context.Context, position int, _ string) (timings, error) {
	id := t.runs[position].ID
	for _, batch := range []map[int64]timings{t.batch, t.before} {
		if files, read := batch[id]; read {
			return files, nil
		}
	}
	if position < t.next { // a reference from long ago
		old, err := t.db.ChosenSamples(ctx, []int64{id}, t.choice)
		return old[id], err
	}
	const filesAtATime = 20_000
	t.next = min(len(t.runs), position+1+filesAtATime/max(1, t.choice.Len()))
	var ids []int64
	for _, run := range t.runs[position:t.next] {
		ids = append(ids, run.ID)
	}
	batch, err := t.db.ChosenSamples(ctx, ids, t.choice)
	t.batch, t.before = batch, t.batch
	return batch[id], err
}
