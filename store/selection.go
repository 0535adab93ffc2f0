package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// selection is a run and those of its files that are to be read.
type selection struct {
	record.RunSummary
	chunks  []int32 // nil unless the run is sealed
	entries []entry // in order of file id
}

// entry is a file in a run.
type entry struct{ file, result int32 }

func (e entry) fileID() int32 { return e.file }

func byFile(a, b entry) int { return cmp.Compare(a.file, b.file) }

// find returns the index of a file's entry.
func (s *selection) find(file int32) (int, bool) {
	return slices.BinarySearchFunc(s.entries, entry{file: file}, byFile)
}

// selectRun starts a selection, as yet without files.
func selectRun(ctx context.Context, tx pgx.Tx, run int64) (*selection, error) {
	summary, err := scanRun(tx.QueryRow(ctx, `SELECT `+runColumns+` FROM runs WHERE id = $1`, run))
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errors.New("there is no such run")
	}
	if err != nil {
		return nil, err
	}
	s := &selection{RunSummary: summary}
	err = queryRaw(ctx, tx, `SELECT chunk_ids FROM packed_runs WHERE run_id = $1`, []any{run}, func(row rawRow) {
		s.chunks = row.appendIDs([]int32{}, 0)
	})
	return s, err
}

// addAll selects every file, except those in chunks that another run has too.
func (s *selection) addAll(ctx context.Context, tx pgx.Tx, otherChunks []int32) error {
	if s.chunks == nil {
		return queryRaw(ctx, tx, `SELECT file_id, result_id FROM run_files WHERE run_id = $1 ORDER BY file_id`, []any{s.ID}, s.addRow)
	}
	var wants []want
	for slot, id := range s.chunks {
		shared := len(otherChunks) == len(s.chunks) && otherChunks[slot] == id
		if id != 0 && !shared {
			wants = append(wants, wantAt(id, 0))
		}
	}
	// Plain numbers sort much faster than entries do.
	pairs := make([]want, 0, len(wants)*chunkFiles)
	var files, results []int32
	err := fetch(ctx, tx, "chunks", "file_ids, result_ids", wants, func(row rawRow, _ []want) {
		files = row.appendIDs(files[:0], 0)
		results = row.appendIDs(results[:0], 1)
		for i := range min(len(files), len(results)) {
			pairs = append(pairs, wantAt(files[i], int(results[i])))
		}
	})
	new(sorter).sortByID(pairs) // a run has each file once
	s.entries = mapped(pairs, func(w want) entry { return entry{w.id(), int32(w.place())} })
	return err
}

func (s *selection) addRow(row rawRow) {
	s.entries = append(s.entries, entry{row.int32(0), row.int32(1)})
}

// addPath selects one file.
func (s *selection) addPath(ctx context.Context, tx pgx.Tx, target, path string) error {
	return queryRaw(ctx, tx, `
		SELECT * FROM (SELECT id, result_of($1, id) AS result FROM files WHERE path = $3 AND target = $2 OFFSET 0) AS version
		WHERE result IS NOT NULL ORDER BY id`, []any{s.ID, escape(target), escape(path)}, s.addRow)
}

// keepProblems drops the files whose functions are all ok and without a warning.
func (s *selection) keepProblems(ctx context.Context, tx pgx.Tx) error {
	troubled := map[int32]bool{}
	err := queryRaw(ctx, tx, `SELECT id FROM results WHERE id = ANY($1) AND failures + skipped + warnings > 0`,
		[]any{mapped(s.entries, func(e entry) int32 { return e.result })}, func(row rawRow) { troubled[row.int32(0)] = true })
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return !troubled[e.result] })
	return err
}

// keepDifferences drops the files for which two runs have equal results.
func keepDifferences(ctx context.Context, tx pgx.Tx, base, head *selection) error {
	// A result that a pull request stored first has two ids, so digests decide.
	equal := map[int32]bool{}
	var (
		doubtful []int32
		wants    []want
	)
	for _, b := range base.entries {
		if i, both := head.find(b.file); both && head.entries[i].result == b.result {
			equal[b.file] = true
		} else if both {
			wants = append(wants, wantAt(b.result, len(wants)), wantAt(head.entries[i].result, len(wants)+1))
			doubtful = append(doubtful, b.file)
		}
	}
	digests := make([]string, len(wants))
	err := fetch(ctx, tx, "results", "digest", wants, func(row rawRow, wants []want) {
		for _, w := range wants {
			digests[w.place()] = string(row[0])
		}
	})
	for i, file := range doubtful {
		equal[file] = digests[2*i] == digests[2*i+1]
	}
	for _, s := range []*selection{base, head} {
		s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return equal[e.file] })
	}
	return err
}

// sampleBlocks reads those that can hold these files, or all if files is nil.
func (s *selection) sampleBlocks(ctx context.Context, tx pgx.Tx, files []int32) ([]sampleBlock, error) {
	if s.chunks == nil {
		return unpackedSamples(ctx, tx, s.ID, files)
	}
	return packedSamples(ctx, tx, s.ID, files)
}

// eachSampled calls visit for the entries that have samples, with a slice that it reuses.
func (s *selection) eachSampled(ctx context.Context, tx pgx.Tx, visit func(entry int, samples []engine.Values)) error {
	files := mapped(s.entries, entry.fileID)
	blocks, err := s.sampleBlocks(ctx, tx, files)
	if err != nil {
		return err
	}
	for _, block := range blocks {
		if err := block.eachOf(files, visit); err != nil {
			return err
		}
	}
	return nil
}

// checkWhole fails unless the rows are as many as the run has counted.
func (s *selection) checkWhole(rows []record.Row) error {
	if want := s.OK + s.Failures + s.Skipped; len(rows) != want {
		return fmt.Errorf("the database holds %d of its %d rows", len(rows), want)
	}
	return nil
}
