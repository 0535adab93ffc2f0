package store

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/record"
)

// commitPrefix is how many bytes of a commit's hash an ancestry keeps.
const commitPrefix = 8

func insertAncestry(ctx context.Context, tx pgx.Tx, run int64, source record.Source) error {
	if len(source.Ancestry) == 0 {
		return nil
	}
	var packed []byte
	for _, commit := range source.Ancestry {
		hash, err := hex.DecodeString(commit)
		if err != nil || len(hash) < commitPrefix {
			return fmt.Errorf("%q is not the hash of a commit", commit)
		}
		packed = append(packed, hash[:commitPrefix]...)
	}
	_, err := tx.Exec(ctx, `INSERT INTO ancestries (run_id, start, commits, merged_prs, changes) VALUES ($1, $2, $3, $4, $5)`,
		run, source.Ancestry[0], packed, source.MergedPRs, source.Changes)
	return err
}

// Ancestries returns those of the runs that have one, by their ids.
func (s *Store) Ancestries(ctx context.Context, runs []int64) (map[int64]record.Ancestry, error) {
	found := map[int64]record.Ancestry{}
	if len(runs) == 0 {
		return found, nil
	}
	var (
		run    int64
		a      record.Ancestry
		packed []byte
	)
	rows, _ := s.pool.Query(ctx, `SELECT run_id, start, commits, merged_prs, changes FROM ancestries WHERE run_id = ANY ($1::integer[])`, runs)
	_, err := pgx.ForEachRow(rows, []any{&run, &a.Start, &packed, &a.MergedPRs, &a.Changes}, func() error {
		a.Commits = make([]uint64, len(packed)/commitPrefix)
		for i := range a.Commits {
			a.Commits[i] = binary.BigEndian.Uint64(packed[i*commitPrefix:])
		}
		found[run] = a
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading ancestries: %w", err)
	}
	return found, nil
}
