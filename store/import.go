package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Import stores results that were measured elsewhere as a new run: all of them, or
// none. The run is finished unless it says otherwise.
func (s *Store) Import(ctx context.Context, results record.RunResults) (record.Run, error) {
	files, err := groupByFile(results.Rows)
	if err != nil {
		return record.Run{}, err
	}
	run := results.Run
	if len(run.Targets) == 0 {
		run.Targets = slices.Compact(mapped(files, func(m Measured) string { return m.Target }))
	}
	switch run.State {
	case "":
		run.State = record.Finished
	case record.Running:
		run.State = record.Interrupted
	}
	var stored record.RunSummary
	err = pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: beginBulk}, func(tx pgx.Tx) error {
		id, err := insertRun(ctx, tx, run)
		if err != nil {
			return err
		}
		if err := saveSealed(ctx, tx, id, files); err != nil {
			return err
		}
		stored, err = endRun(ctx, tx, id, run.State, run.Error)
		return err
	})
	if err != nil {
		return record.Run{}, fmt.Errorf("importing: %w", explainRefusal(err))
	}
	return stored.Run, nil
}

// saveSealed is save and seal in one, without the dead rows that they leave in run_files.
func saveSealed(ctx context.Context, tx pgx.Tx, run int64, files []Measured) error {
	contents := mapped(files, contentOf)
	fileIDs, resultIDs, err := internAll(ctx, tx, run, files, contents)
	if err != nil {
		return err
	}
	if err := packRun(ctx, tx, run, len(files), `SELECT unnest($3::int[]), unnest($4::int[])`, fileIDs, resultIDs); err != nil {
		return err
	}
	var (
		total  content
		order  []want
		packer samplePacker
	)
	for i, c := range contents {
		total.ok += c.ok
		total.failures += c.failures
		total.skipped += c.skipped
		order = append(order, wantAt(fileIDs[i], i))
	}
	slices.Sort(order)
	for _, file := range order {
		for _, sample := range files[file.place()].Result.Samples {
			packer.add(file.id(), sample)
		}
	}
	blocks, err := packer.finish()
	if err != nil {
		return err
	}
	if err := saveSamples(ctx, tx, run, blocks); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE runs SET ok = $2, failures = $3, skipped = $4 WHERE id = $1`, run, total.ok, total.failures, total.skipped)
	return err
}

// groupByFile checks rows and gathers them into files, ordered by target.
func groupByFile(rows []record.Row) ([]Measured, error) {
	if len(rows) == 0 {
		return nil, errors.New("there are no rows to import")
	}
	type identity struct{ target, path, inputHash string }
	var files []Measured
	index := map[identity]int{}
	if !slices.IsSortedFunc(rows, compareRows) {
		rows = slices.Clone(rows)
		slices.SortFunc(rows, compareRows)
	}
	for i, row := range rows {
		id := identity{row.Target, row.File, row.InputHash}
		at, seen := index[id]
		if !seen {
			at = len(files)
			index[id] = at
			files = append(files, Measured{Pair: Pair{Target: row.Target, Path: row.File, InputHash: row.InputHash}})
		}
		err := addRow(&files[at].Result, row)
		if i > 0 && compareRows(rows[i-1], row) == 0 {
			err = errors.New("it appears twice")
		}
		if err != nil {
			return nil, fmt.Errorf("cannot import function %q of %q for %q: %w", row.Name, row.File, row.Target, err)
		}
	}
	return files, nil
}

// addRow adds a function to its file, whose one sample takes the row's noisy values.
func addRow(file *engine.Result, row record.Row) error {
	if !slices.Contains(engine.Statuses(), row.Status) {
		return fmt.Errorf("%q is not a status", row.Status)
	}
	if row.Name == "" && row.Status == engine.OK {
		return errors.New("a row without a name cannot be ok")
	}
	file.Functions = append(file.Functions, row.Function)
	for _, m := range noisyColumns {
		value, known := row.Values.Get(m)
		if !known {
			continue
		}
		if file.Samples == nil {
			file.Samples = make([]engine.Values, 1)
		}
		if other, known := file.Samples[0].Get(m); known && other != value {
			return fmt.Errorf("%s is taken per file, but the file's rows give both %d and %d", m, other, value)
		}
		file.Samples[0].Set(m, value)
	}
	return nil
}
