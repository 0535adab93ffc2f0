package history

import (
	"context"
	"maps"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// addRun gives the run at a position its standing, and extends tracks and points by it.
func (d *derivation) addRun(ctx context.Context, position int) error {
	run := d.Runs[position]
	if run.State != record.Finished {
		return nil
	}
	results := newRunReader(d.db, run, d.options)
	if err := d.assess(ctx, results, position); err != nil {
		return err
	}
	for _, target := range slices.Compact(slices.Sorted(slices.Values(run.Targets))) {
		exact, err := d.exactPoints(ctx, results, target, position)
		if err != nil {
			return err
		}
		failedFiles, err := d.countFailedFiles(ctx, results, target, position)
		if err != nil {
			return err
		}
		for i := range exact {
			exact[i].FailedFiles = failedFiles
		}
		noisy, err := d.noisyPoints(ctx, results, target, position)
		if err != nil {
			return err
		}
		for _, p := range slices.Concat(exact, noisy) {
			key := pointKey{target, p.Metric}
			d.points[key] = append(d.points[key], p)
		}
	}
	return nil
}

// countFailedFiles gives [series.Point.FailedFiles]. It reads the run in full, which is why a whole one is spared.
func (d *derivation) countFailedFiles(ctx context.Context, results *runReader, target string, position int) (int, error) {
	if d.Standings[position].Has(series.Whole) {
		return 0, nil
	}
	all, err := results.results(ctx)
	if err != nil {
		return 0, err
	}
	var paths []string
	for i := range all.Rows {
		row := &all.Rows[i]
		if row.Target == target && row.Name == "" && row.Status.IsFailure() && !d.options.Rules.Ignores(all.Corpus, row.Key()) {
			paths = append(paths, row.File)
		}
	}
	err = d.load(ctx, paths)
	hasFunctions := func(path string) bool { return len(d.files[fileKey{target, path}]) > 0 }
	return len(slices.DeleteFunc(paths, hasFunctions)), err
}

// assess has the judge compare a run with the whole one before it. On most
// nights only figures have changed, and then the few files that differ are enough.
func (d *derivation) assess(ctx context.Context, results *runReader, position int) error {
	run := d.Runs[position]
	base, found := d.Previous(position, run.Targets, nil)
	if !found {
		base = run
	} else if d.Standings[d.positionOf(base)].Has(series.Complete) {
		alike, err := results.measuredAlike(ctx, base)
		if err != nil {
			return err
		}
		if alike {
			d.AssessAlike(position)
			return nil
		}
	}
	thin := d.ThinSince(position)
	results.options.Baseline.PassedOver = idsOf(thin)
	c, err := results.compare(ctx, base)
	if err != nil {
		return err
	}
	c, err = d.withEarlierResults(ctx, results, c)
	if err != nil {
		return err
	}
	d.Assess(position, c)
	if c.HeadIsWhole() || c.HeadIsBroken() || c.LosesForGood() || len(thin) < series.RunsToSettle-1 {
		return nil
	}
	var comparisons []*verdict.Comparison
	for _, earlier := range thin[:series.RunsToSettle-1] {
		c, err := results.compare(ctx, earlier)
		if err != nil {
			return err
		}
		comparisons = append(comparisons, c)
	}
	d.Settle(position, comparisons)
	return nil
}

// withEarlierResults compares again if a failure seems to have no base result, since the line may have an earlier one.
func (d *derivation) withEarlierResults(ctx context.Context, results *runReader, c *verdict.Comparison) (*verdict.Comparison, error) {
	failures := c.UnjudgedFailures()
	if len(failures) == 0 {
		return c, nil
	}
	if err := d.load(ctx, distinct(failures, verdict.Pair.File)); err != nil {
		return nil, err
	}
	earlier := recall(d.Timeline, c, failures, d.files)
	if len(earlier) == 0 {
		return c, nil
	}
	informed := newRunReader(d.db, c.Head, results.options)
	informed.options.Earlier = earlier
	return informed.compare(ctx, c.Base)
}

func (d *derivation) positionOf(run record.Run) int {
	position, _ := d.Position(run.ID)
	return position
}

func (d *derivation) exactPoints(ctx context.Context, results *runReader, target string, position int) ([]series.Point, error) {
	changed, err := d.observeTarget(ctx, results, target, position)
	if err != nil {
		return nil, err
	}
	var previous []series.Point
	for _, m := range exactMetrics {
		if past := d.points[pointKey{target, m}]; len(past) > 0 {
			previous = append(previous, past[len(past)-1])
		}
	}
	points, suspect := d.Advance(previous, target, position, changed)
	// A run can be whole although most of one target failed in it.
	base, found := d.Previous(position, []string{target}, func(run record.Run) bool {
		sizes := d.points[pointKey{target, engine.CodeBytes}]
		i, _ := slices.BinarySearchFunc(sizes, d.positionOf(run), func(p series.Point, position int) int { return p.Position - position })
		return 2*sizes[i].Measured >= points[slices.Index(exactMetrics, engine.CodeBytes)].Measured
	})
	// A run that is no base leaves its shifts to the next whole one, which has drifted since an earlier run than its neighbour.
	if !found || !d.Standings[position].Has(series.Whole) || !suspect && previous[0].Position == d.positionOf(base) {
		return points, nil
	}
	c, err := results.compare(ctx, base)
	if err == nil {
		d.MarkShifts(points, c)
	}
	return points, err
}

func (d *derivation) noisyPoints(ctx context.Context, results *runReader, target string, position int) (points []series.Point, err error) {
	newInputs := func(reference int) (map[fileKey]bool, error) {
		difference, err := results.since(ctx, d.Runs[reference])
		return difference.newInputs, err
	}
	for _, m := range noisyMetrics {
		p, err := timePoint(ctx, d.timer, d.points[pointKey{target, m}], series.Point{Target: target, Metric: m, Position: position}, newInputs)
		if err != nil {
			return nil, err
		}
		points = append(points, p)
	}
	return points, nil
}

// observeTarget returns the tracks of each file that the run changed on a target.
func (d *derivation) observeTarget(ctx context.Context, results *runReader, target string, position int) ([][]*series.Track, error) {
	files, err := d.filesToObserve(ctx, results, target)
	if err != nil {
		return nil, err
	}
	var paths []string
	folders := record.UnreadFolders{}
	for key, rows := range files {
		if key.target == target {
			paths = append(paths, key.path)
		}
		if rows != nil {
			folders.Add(&rows[0])
		}
	}
	vary, err := d.followMoves(ctx, results, target, position, files)
	if err != nil {
		return nil, err
	}
	slices.Sort(paths)
	if err := d.load(ctx, paths); err != nil {
		return nil, err
	}
	var changed [][]*series.Track
	for _, path := range paths {
		key := fileKey{target, path}
		rows := files[key]
		if rows == nil && !results.head.Measures(target, path) {
			continue
		}
		if row := folders.RowFor(target, path); rows == nil && row != nil {
			rows = []record.Row{*row}
		}
		tracks := series.Observe(d.files[key], results.head, rows, position, vary)
		if slices.ContainsFunc(tracks, func(t *series.Track) bool { return t.Last().Position == position }) {
			d.files[key] = tracks
			changed = append(changed, tracks)
		}
	}
	return changed, nil
}

// filesToObserve returns the run's rows for at least each file of the target that is
// not as it was last observed. A file that the run lacks has none.
func (d *derivation) filesToObserve(ctx context.Context, results *runReader, target string) (map[fileKey][]record.Row, error) {
	if past := d.points[pointKey{target, engine.Occupancy}]; len(past) > 0 {
		// The last run speaks for all files, unless it left out some that this one has.
		if last := d.Runs[past[len(past)-1].Position]; last.IncludesFilesOf(results.head) {
			difference, err := results.since(ctx, last)
			if err != nil || !difference.folderChanged {
				return difference.files, err
			}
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
