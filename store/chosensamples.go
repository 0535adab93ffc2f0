package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// FileChoice is some files of one target, in all of their versions.
type FileChoice struct {
	ids   []int32 // in order
	paths map[int32]string
}

// ChooseFiles looks files up once, for reading their samples in many runs.
func (s *Store) ChooseFiles(ctx context.Context, target string, paths []string) (FileChoice, error) {
	c := FileChoice{ids: []int32{}, paths: map[int32]string{}}
	err := s.read(ctx, func(tx pgx.Tx) error {
		return queryRaw(ctx, tx, `SELECT id, path FROM files WHERE path = ANY ($2::text[]) AND target = $1`,
			[]any{escape(target), mapped(paths, escape)}, func(row rawRow) { c.paths[row.int32(0)] = row.text(1) })
	})
	if err != nil {
		return c, fmt.Errorf("looking for files: %w", err)
	}
	c.ids = slices.AppendSeq(c.ids, maps.Keys(c.paths))
	slices.Sort(c.ids)
	return c, nil
}

// Len counts the files' versions.
func (c FileChoice) Len() int { return len(c.ids) }

// ChosenSamples returns the samples of those files in some finished runs, by run and path.
// It reads only the blocks that can hold them.
func (s *Store) ChosenSamples(ctx context.Context, runs []int64, c FileChoice) (map[int64]map[string][]engine.Values, error) {
	byRun := make(map[int64]map[string][]engine.Values, len(runs))
	for _, run := range runs {
		byRun[run] = map[string][]engine.Values{}
	}
	var damage error
	err := s.read(ctx, func(tx pgx.Tx) error {
		return queryRaw(ctx, tx, `
			SELECT run_id, block, file_ids, `+noisyColumns.sql()+` FROM samples WHERE run_id = ANY ($1::int[]) AND block = ANY ($2)`,
			[]any{runs, blockNumbers(c.ids)}, func(row rawRow) {
				run := int64(row.int32(0))
				err := sampleBlock{row.int32(1), row[2:]}.eachOf(c.ids, func(i int, samples []engine.Values) {
					byRun[run][c.paths[c.ids[i]]] = slices.Clone(samples)
				})
				if err != nil {
					damage = fmt.Errorf("run %d: %w", run, err)
				}
			})
	})
	if err := cmp.Or(err, damage); err != nil {
		return nil, fmt.Errorf("reading samples: %w", err)
	}
	return byRun, nil
}
