package store

import (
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

// ChosenSamples returns the samples of those files in a run, by path. It reads only the blocks that can hold them.
func (s *Store) ChosenSamples(ctx context.Context, run engine.Run, c FileChoice) (map[string][]engine.Values, error) {
	files := map[string][]engine.Values{}
	err := s.read(ctx, func(tx pgx.Tx) error {
		blocks, err := packedSamples(ctx, tx, run.ID, c.ids)
		if err == nil && len(blocks) == 0 {
			blocks, err = unpackedSamples(ctx, tx, run.ID, c.ids)
		}
		for i := 0; i < len(blocks) && err == nil; i++ {
			at, _ := slices.BinarySearch(c.ids, blocks[i].number*blockFiles)
			err = blocks[i].each(func(file int32, samples []engine.Values) {
				for at < len(c.ids) && c.ids[at] < file {
					at++
				}
				if at < len(c.ids) && c.ids[at] == file {
					files[c.paths[file]] = slices.Clone(samples)
				}
			})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the samples of run %d: %w", run.ID, err)
	}
	return files, nil
}
