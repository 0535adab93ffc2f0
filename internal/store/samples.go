package store

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/klauspost/compress/zstd"

	"github.com/occubench/occubench/engine"
)

// blockFiles is the width of a block's range of file ids. A block is read as a whole.
const blockFiles = 4096

// sampleBlock is a row of the table samples. Each column is a list of varints, compressed.
// The first has two per sample: the step from the file id before, and a bit for each
// metric that is known. The others have the known values of one metric each.
type sampleBlock struct {
	number  int32
	columns [][]byte
}

// sampleEncoder codes bytes by their frequency even where nothing repeats, as in timings.
var sampleEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1))
})

// samplePacker makes blocks of samples that come in order of file id.
type samplePacker struct {
	blocks []sampleBlock
	last   int32
}

func (p *samplePacker) add(file int32, sample engine.Values) {
	if n := len(p.blocks); n == 0 || p.blocks[n-1].number != file/blockFiles {
		p.blocks, p.last = append(p.blocks, sampleBlock{file / blockFiles, make([][]byte, 1+len(noisyColumns))}), 0
	}
	columns := p.blocks[len(p.blocks)-1].columns
	var mask int64
	for i, metric := range noisyColumns {
		if value, known := sample.Get(metric); known {
			mask, columns[1+i] = mask|1<<i, binary.AppendVarint(columns[1+i], value)
		}
	}
	columns[0], p.last = binary.AppendVarint(binary.AppendVarint(columns[0], int64(file-p.last)), mask), file
}

func (p *samplePacker) finish() ([]sampleBlock, error) {
	for _, block := range p.blocks {
		e, err := sampleEncoder()
		if err != nil {
			return nil, err
		}
		for i, column := range block.columns {
			block.columns[i] = e.EncodeAll(column, nil)
		}
	}
	return p.blocks, nil
}

// each calls visit for every file of the block, with a slice that it reuses.
func (b sampleBlock) each(visit func(file int32, samples []engine.Values)) error {
	d, err := decoder()
	if err != nil {
		return err
	}
	columns := make([][]byte, len(b.columns))
	for i, packed := range b.columns {
		if columns[i], err = d.DecodeAll(packed, make([]byte, 0, 3*blockFiles)); err != nil {
			return err
		}
	}
	take := func(column int) int64 {
		value, size := binary.Varint(columns[column])
		if size <= 0 {
			err = errors.New("its samples are damaged")
			return 0
		}
		columns[column] = columns[column][size:]
		return value
	}
	var (
		file    int32
		samples []engine.Values
	)
	for len(columns[0]) > 0 && err == nil {
		step, mask := int32(take(0)), take(0)
		if step != 0 && len(samples) > 0 {
			visit(file, samples)
			samples = samples[:0]
		}
		var sample engine.Values
		for i, metric := range noisyColumns {
			if mask&(1<<i) != 0 {
				sample.Set(metric, take(1+i))
			}
		}
		file, samples = file+step, append(samples, sample)
	}
	if err == nil && len(samples) > 0 {
		visit(file, samples)
	}
	return err
}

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
	numbers := []int32{}
	for _, file := range files {
		if n := len(numbers); n == 0 || numbers[n-1] != file/blockFiles {
			numbers = append(numbers, file/blockFiles)
		}
	}
	err = queryRaw(ctx, tx, `SELECT block, file_ids, `+noisyColumns.sql()+` FROM samples WHERE run_id = $1 AND ($3 OR block = ANY($2))`,
		[]any{run, numbers, files == nil}, func(row rawRow) {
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
		condition, args = " AND file_id = ANY($2)", append(args, files)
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
func setMedians(rows []engine.Row, samples []engine.Values) {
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
