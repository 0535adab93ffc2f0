package store

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

func saveSamples(ctx context.Context, tx pgx.Tx, run int64, blocks []sampleBlock) error {
	var batch pgx.Batch
	for _, block := range blocks {
		values, args := "$1, $2", []any{run, block.number}
		for _, column := range block.columns {
			args = append(args, column)
			values += ", $" + strconv.Itoa(len(args))
		}
		batch.Queue(`INSERT INTO samples (run_id, block, file_ids, `+noisyColumns.sql()+`) VALUES (`+values+`)`, args...)
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// packedSamples reads the blocks of a sealed run that can hold these files, or all if files is nil.
func packedSamples(ctx context.Context, tx pgx.Tx, run int64, files []int32) (blocks []sampleBlock, err error) {
	err = queryRaw(ctx, tx, `SELECT block, file_ids, `+noisyColumns.sql()+` FROM samples WHERE run_id = $1 AND ($3 OR block = ANY($2))`,
		[]any{run, blockNumbers(files), files == nil}, func(row rawRow) {
			blocks = append(blocks, sampleBlock{row.int32(0), mapped(row[1:], slices.Clone)})
		})
	return blocks, err
}

// unpackedSamples makes blocks of what run_files holds for these files, or for all if files is nil.
func unpackedSamples(ctx context.Context, tx pgx.Tx, run int64, files []int32) ([]sampleBlock, error) {
	var (
		packer samplePacker
		file   int32
		lists  = make([]pgtype.FlatArray[pgtype.Int8], len(noisyColumns))
	)
	targets := []any{&file}
	for i := range lists {
		targets = append(targets, &lists[i])
	}
	condition, args := "", []any{run}
	if files != nil {
		condition = " AND file_id = ANY($2)"
		args = append(args, files)
	}
	rows, _ := tx.Query(ctx, `SELECT file_id, `+noisyColumns.sql()+` FROM run_files WHERE run_id = $1`+condition+` ORDER BY file_id`, args...)
	_, err := pgx.ForEachRow(rows, targets, func() error {
		for n := range lists[0] {
			var sample engine.Values
			for i, list := range lists {
				if n < len(list) && list[n].Valid {
					sample.Set(noisyColumns[i], list[n].Int64)
				}
			}
			packer.add(file, sample)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return packer.finish()
}

// sampleList writes one metric of a file's samples as an array literal, or NULL if there are none.
func sampleList(samples []engine.Values, metric engine.Metric) *string {
	if len(samples) == 0 {
		return nil
	}
	return new("{" + strings.Join(mapped(samples, func(sample engine.Values) string {
		if value, known := sample.Get(metric); known {
			return strconv.FormatInt(value, 10)
		}
		return "NULL"
	}), ",") + "}")
}

// setMedians gives rows the medians of their file's samples.
func setMedians(rows []record.Row, samples []engine.Values) {
	for _, m := range noisyColumns {
		values := make([]int64, 0, 8)
		for _, sample := range samples {
			if value, known := sample.Get(m); known {
				values = append(values, value)
			}
		}
		if n := len(values); n > 0 {
			slices.Sort(values)
			low, high := values[(n-1)/2], values[n/2]
			for i := range rows {
				rows[i].Values.Set(m, low+(high-low)/2)
			}
		}
	}
}
