package history

import (
	"context"
	"maps"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/reports"
)

// addRun extends tracks and points by the run at a position.
func (d *derivation) addRun(ctx context.Context, position int) error {
	run := d.runs[position]
	if run.State != record.Finished {
		return nil
	}
	results := runReader{db: d.db, head: run}
	for _, target := range slices.Compact(slices.Sorted(slices.Values(run.Targets))) {
		changed, err := d.observeTarget(ctx, &results, target, position)
		if err != nil {
			return err
		}
		var previous []series.Point
		for _, m := range exactMetrics {
			if past := d.points[pointKey{target, m}]; len(past) > 0 {
				previous = append(previous, past[len(past)-1])
			}
		}
		points, suspect := d.chronicle.Advance(previous, target, position, changed)
		if base, ok := d.shiftBase(target, run); suspect && ok {
			shifts, err := results.shifts(ctx, d.chronicle, base)
			if err != nil {
				return err
			}
			for _, s := range shifts {
				if i := slices.Index(exactMetrics, s.Metric); s.Target == target {
					points[i].Shift, points[i].ShiftBase = s.Shift, s.ShiftBase
				}
			}
		}
		for _, m := range noisyMetrics {
			p, err := timePoint(ctx, d.timer, d.points[pointKey{target, m}], series.Point{Target: target, Metric: m, Position: position},
				func(reference int) (map[fileKey]bool, error) { return results.newInputs(ctx, d.runs[reference]) })
			if err != nil {
				return err
			}
			points = append(points, p)
		}
		for _, p := range points {
			key := pointKey{target, p.Metric}
			d.points[key] = append(d.points[key], p)
		}
	}
	return nil
}

// observeTarget returns the tracks of each file that the run changed on a target.
func (d *derivation) observeTarget(ctx context.Context, results *runReader, target string, position int) ([][]*series.Track, error) {
	files, err := d.filesToObserve(ctx, results, target)
	if err != nil {
		return nil, err
	}
	var paths []string
	for key := range files {
		if key.target == target {
			paths = append(paths, key.path)
		}
	}
	slices.Sort(paths)
	if err := d.load(ctx, paths); err != nil {
		return nil, err
	}
	var changed [][]*series.Track
	for _, path := range paths {
		key := fileKey{target, path}
		if files[key] == nil && !reports.Measures(results.head, target, path) {
			continue
		}
		tracks := observe(d.files[key], files[key], position)
		if slices.ContainsFunc(tracks, func(t *series.Track) bool { return t.Observations[len(t.Observations)-1].Position == position }) {
			d.files[key], changed = tracks, append(changed, tracks)
		}
	}
	return changed, nil
}

// filesToObserve returns the run's rows for at least each file of the target that is
// not as it was last observed. A file that the run lacks has none.
func (d *derivation) filesToObserve(ctx context.Context, results *runReader, target string) (map[fileKey][]record.Row, error) {
	if past := d.points[pointKey{target, engine.Occupancy}]; len(past) > 0 {
		// The last run speaks for all files, unless it left out some that this one has.
		if last := d.runs[past[len(past)-1].Position]; coversAsMuch(last, results.head) {
			difference, err := results.since(ctx, last)
			return difference.files, err
		}
	}
	files, err := results.all(ctx)
	if err != nil {
		return nil, err
	}
	files = maps.Clone(files)
	known := slices.Collect(maps.Keys(d.files))
	if !d.allLoaded {
		tracks, err := d.stored.Tracks(ctx, target)
		if err != nil {
			return nil, err
		}
		for _, t := range tracks {
			known = append(known, fileKey{target, t.File})
		}
	}
	for _, key := range known {
		if _, present := files[key]; !present {
			files[key] = nil
		}
	}
	return files, nil
}

func coversAsMuch(earlier, run record.Run) bool {
	return len(earlier.Include) == 0 || slices.Equal(earlier.Include, run.Include)
}

// shiftBase returns the latest run so far that measured something on the target, of no fewer files.
func (d *derivation) shiftBase(target string, run record.Run) (record.Run, bool) {
	for i, p := range slices.Backward(d.points[pointKey{target, engine.Occupancy}]) {
		measured := slices.ContainsFunc(exactMetrics, func(m engine.Metric) bool { return d.points[pointKey{target, m}][i].Measured > 0 })
		if measured && coversAsMuch(d.runs[p.Position], run) {
			return d.runs[p.Position], true
		}
	}
	return record.Run{}, false
}
