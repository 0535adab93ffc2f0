package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// Results returns a run's rows, with the run as it stood when they were read.
func (s *Store) Results(ctx context.Context, run engine.Run) (engine.RunResults, error) {
	var results engine.RunResults
	snapshot := pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off`}
	err := pgx.BeginTxFunc(ctx, s.pool, snapshot, func(tx pgx.Tx) error {
		summary, err := scanRun(tx.QueryRow(ctx, `SELECT `+runColumns+` FROM runs WHERE id = $1`, run.ID))
		if errors.Is(err, pgx.ErrNoRows) {
			return errors.New("there is no such run")
		}
		if err != nil {
			return err
		}
		results.Run = summary.Run
		results.Rows, err = readRows(ctx, tx, summary)
		return err
	})
	if err != nil {
		return engine.RunResults{}, fmt.Errorf("reading run %d: %w", run.ID, err)
	}
	slices.SortFunc(results.Rows, compareRows)
	return results, nil
}

func compareRows(a, b engine.Row) int {
	if order := cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.File, b.File)); order != 0 {
		return order
	}
	return cmp.Compare(a.Name, b.Name)
}

func readRows(ctx context.Context, tx pgx.Tx, run engine.RunSummary) ([]engine.Row, error) {
	files, err := readFiles(ctx, tx, run.ID)
	if err != nil {
		return nil, err
	}
	var (
		fileID int32
		f      engine.Function
	)
	want := run.OK + run.Failures + run.Skipped
	list := make([]engine.Row, 0, want)
	rows, _ := tx.Query(ctx, `
		SELECT file_id, name, status, reason, code_hash, `+exactColumns.sql()+`
		FROM run_files JOIN functions USING (result_id) WHERE run_id = $1`, run.ID)
	targets := []any{&fileID, textInto{&f.Name}, (*string)(&f.Status), textInto{&f.Reason}, textInto{&f.CodeHash}}
	_, err = pgx.ForEachRow(rows, exactColumns.appendTargets(targets, &f.Values), func() error {
		row := files[fileID]
		copyKnown(&f.Values, row.Values, noisyColumns)
		row.Function, f = f, engine.Function{}
		list = append(list, row)
		return nil
	})
	if err == nil && len(list) != want {
		err = fmt.Errorf("the database holds %d of its %d rows", len(list), want)
	}
	return list, err
}

// readFiles returns, by file id, what all rows of a file have in common.
func readFiles(ctx context.Context, tx pgx.Tx, run int64) (map[int32]engine.Row, error) {
	var (
		id     int32
		sample engine.Values
		row    engine.Row
	)
	samples := map[int32][]engine.Values{}
	rows, _ := tx.Query(ctx, `SELECT file_id, `+noisyColumns.sql()+` FROM samples WHERE run_id = $1`, run)
	_, err := pgx.ForEachRow(rows, noisyColumns.appendTargets([]any{&id}, &sample), func() error {
		samples[id], sample = append(samples[id], sample), engine.Values{}
		return nil
	})
	if err != nil {
		return nil, err
	}
	files := map[int32]engine.Row{}
	rows, _ = tx.Query(ctx, `SELECT id, target, path, input_hash FROM run_files JOIN files ON id = file_id WHERE run_id = $1`, run)
	_, err = pgx.ForEachRow(rows, []any{&id, textInto{&row.Target}, textInto{&row.File}, textInto{&row.InputHash}}, func() error {
		row.Values = medians(samples[id])
		files[id] = row
		return nil
	})
	return files, err
}

func medians(samples []engine.Values) (result engine.Values) {
	for _, m := range noisyColumns {
		var values []int64
		for _, sample := range samples {
			if value, known := sample.Get(m); known {
				values = append(values, value)
			}
		}
		if n := len(values); n > 0 {
			slices.Sort(values)
			low, high := values[(n-1)/2], values[n/2]
			result.Set(m, low+(high-low)/2)
		}
	}
	return result
}

func copyKnown(to *engine.Values, from engine.Values, metrics metricColumns) {
	for _, m := range metrics {
		if value, known := from.Get(m); known {
			to.Set(m, value)
		}
	}
}
