package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Results returns a run's rows, with the run as it stood when they were read.
func (s *Store) Results(ctx context.Context, run record.Run) (record.RunResults, error) {
	return s.readRun(ctx, run, func(tx pgx.Tx, chosen *selection) ([]record.RunResults, error) {
		return loadWhole(ctx, tx, chosen)
	})
}

// FileResults is Results for one file. It has no rows if the run does not have the file.
func (s *Store) FileResults(ctx context.Context, run record.Run, target, path string) (record.RunResults, error) {
	return s.readRun(ctx, run, func(tx pgx.Tx, chosen *selection) ([]record.RunResults, error) {
		if err := chosen.addPath(ctx, tx, target, path); err != nil {
			return nil, err
		}
		return load(ctx, tx, chosen)
	})
}

// Problems is Results for the rows that are not ok or carry a warning.
func (s *Store) Problems(ctx context.Context, run record.Run) (record.RunResults, error) {
	results, err := s.readRun(ctx, run, func(tx pgx.Tx, chosen *selection) ([]record.RunResults, error) {
		if err := chosen.addAll(ctx, tx, nil); err != nil {
			return nil, err
		}
		if err := chosen.keepProblems(ctx, tx); err != nil {
			return nil, err
		}
		return load(ctx, tx, chosen)
	})
	results.Rows = slices.DeleteFunc(results.Rows, func(row record.Row) bool { return row.Status == engine.OK && row.Reason == "" })
	return results, err
}

// ResultsPair is Results for two runs. It reads what they have in common once.
func (s *Store) ResultsPair(ctx context.Context, base, head record.Run) (baseResults, headResults record.RunResults, err error) {
	return s.readPair(ctx, base, head, func(tx pgx.Tx, base, head *selection) ([]record.RunResults, error) {
		return loadWhole(ctx, tx, base, head)
	})
}

// Differences is ResultsPair for the files whose input or exact results differ, or that
// only one run has. If both runs are finished, it reads few of the others.
func (s *Store) Differences(ctx context.Context, base, head record.Run) (baseResults, headResults record.RunResults, err error) {
	return s.readPair(ctx, base, head, func(tx pgx.Tx, base, head *selection) ([]record.RunResults, error) {
		if err := base.addAll(ctx, tx, head.chunks); err != nil {
			return nil, err
		}
		if err := head.addAll(ctx, tx, base.chunks); err != nil {
			return nil, err
		}
		if err := keepDifferences(ctx, tx, base, head); err != nil {
			return nil, err
		}
		return load(ctx, tx, base, head)
	})
}

// Samples returns every timing of a run, in order of target and file. Files without any are left out.
func (s *Store) Samples(ctx context.Context, run record.Run) ([]record.FileSamples, error) {
	return s.samples(ctx, run, 1)
}

// Repeats is Samples for the files that were timed more than once. The rows of any other say it all.
func (s *Store) Repeats(ctx context.Context, run record.Run) ([]record.FileSamples, error) {
	return s.samples(ctx, run, 2)
}

func (s *Store) samples(ctx context.Context, run record.Run, fewest int) ([]record.FileSamples, error) {
	list := []record.FileSamples{}
	err := s.read(ctx, func(tx pgx.Tx) error {
		chosen, err := selectRun(ctx, tx, run.ID)
		if err != nil {
			return err
		}
		blocks, err := chosen.sampleBlocks(ctx, tx, nil)
		if err != nil {
			return err
		}
		var wants []want
		for _, block := range blocks {
			err := block.each(func(file int32, samples []engine.Values) {
				if len(samples) >= fewest {
					wants = append(wants, wantAt(file, len(list)))
					list = append(list, record.FileSamples{Samples: slices.Clone(samples)})
				}
			})
			if err != nil {
				return err
			}
		}
		return fetch(ctx, tx, "files", "target, path", wants, func(row rawRow, wants []want) {
			file := &list[wants[0].place()]
			file.Target, file.File = row.text(0), row.text(1)
		})
	})
	if err != nil {
		return nil, fmt.Errorf("reading the samples of run %d: %w", run.ID, err)
	}
	slices.SortFunc(list, func(a, b record.FileSamples) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.File, b.File))
	})
	return list, nil
}

// read runs queries in one snapshot, which neither sealing nor pruning can disturb.
// They all go by index, whatever the planner's statistics say.
func (s *Store) read(ctx context.Context, queries func(pgx.Tx) error) error {
	const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off; SET LOCAL enable_seqscan = off;
		SET LOCAL enable_bitmapscan = off; SET LOCAL enable_memoize = off; SET LOCAL plan_cache_mode = force_generic_plan`
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: begin}, queries)
}

func (s *Store) readRun(ctx context.Context, run record.Run, rows func(pgx.Tx, *selection) ([]record.RunResults, error)) (record.RunResults, error) {
	var runs []record.RunResults
	err := s.read(ctx, func(tx pgx.Tx) error {
		chosen, err := selectRun(ctx, tx, run.ID)
		if err == nil {
			runs, err = rows(tx, chosen)
		}
		return err
	})
	if err != nil {
		return record.RunResults{}, fmt.Errorf("reading run %d: %w", run.ID, err)
	}
	return runs[0], nil
}

func (s *Store) readPair(ctx context.Context, base, head record.Run,
	rows func(tx pgx.Tx, base, head *selection) ([]record.RunResults, error),
) (_, _ record.RunResults, err error) {
	var runs []record.RunResults
	err = s.read(ctx, func(tx pgx.Tx) error {
		first, err := selectRun(ctx, tx, base.ID)
		if err != nil {
			return err
		}
		second, err := selectRun(ctx, tx, head.ID)
		if err == nil {
			runs, err = rows(tx, first, second)
		}
		return err
	})
	if err != nil {
		return record.RunResults{}, record.RunResults{}, fmt.Errorf("reading runs %d and %d: %w", base.ID, head.ID, err)
	}
	return runs[0], runs[1], nil
}

func loadWhole(ctx context.Context, tx pgx.Tx, selections ...*selection) ([]record.RunResults, error) {
	for _, s := range selections {
		if err := s.addAll(ctx, tx, nil); err != nil {
			return nil, err
		}
	}
	runs, err := load(ctx, tx, selections...)
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		if err := selections[i].checkWhole(run.Rows); err != nil {
			return nil, err
		}
	}
	return runs, nil
}
