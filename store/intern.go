package store

import (
	"context"
	"crypto/sha256"

	"github.com/jackc/pgx/v5"
)

// Files and results are stored once, under a digest of their content. Rows go in
// in a fixed order, so that two transactions cannot deadlock over them, and known
// rows are filtered out first, since even a conflict uses up an id.

type digest [16]byte

func digestOf(content []byte) digest {
	sum := sha256.Sum256(content)
	return digest(sum[:])
}

func (d digest) bytes() []byte { return d[:] }

// internTable is a table whose rows are unique by digest.
type internTable struct {
	// find is a query for the id under given.digest.
	find string
	// insert adds the items at these indexes, except those that another transaction has added.
	insert func(indexes []int) (map[digest]int32, error)
}

// intern returns the id of each digest's row.
func (t internTable) intern(ctx context.Context, tx pgx.Tx, digests []digest) ([]int32, error) {
	ids := make([]int32, len(digests))
	for {
		// A second round sees the rows that others committed during the insert.
		missing, err := t.lookUp(ctx, tx, digests, ids)
		if err != nil || len(missing) == 0 {
			return ids, err
		}
		added, err := t.insert(missing)
		if err != nil {
			return nil, err
		}
		for i, id := range ids {
			if id == 0 {
				ids[i] = added[digests[i]]
			}
		}
	}
}

// lookUp fills in the ids that are 0, and returns an index of each digest that has no row.
func (t internTable) lookUp(ctx context.Context, tx pgx.Tx, digests []digest, ids []int32) (missing []int, err error) {
	var open []int
	for i, id := range ids {
		if id == 0 {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return nil, nil
	}
	var found []int32
	err = tx.QueryRow(ctx, `
		SELECT array_agg(coalesce((`+t.find+`), 0) ORDER BY position)
		FROM unnest($1::bytea[]) WITH ORDINALITY AS given (digest, position)`,
		mapped(open, func(i int) []byte { return digests[i][:] })).Scan(&found)
	if err != nil {
		return nil, err
	}
	seen := map[digest]bool{}
	for n, i := range open {
		ids[i] = found[n]
		if ids[i] == 0 && !seen[digests[i]] {
			seen[digests[i]] = true
			missing = append(missing, i)
		}
	}
	return missing, nil
}

// collectAdded reads the digests and ids that an insert returns.
func collectAdded(rows pgx.Rows) (map[digest]int32, error) {
	var (
		added = map[digest]int32{}
		key   []byte
		id    int32
	)
	_, err := pgx.ForEachRow(rows, []any{&key, &id}, func() error {
		added[digest(key)] = id
		return nil
	})
	return added, err
}

// internFiles returns the id of each pair's row in files.
func internFiles(ctx context.Context, tx pgx.Tx, pairs []Pair) ([]int32, error) {
	// This is the SQL function file_digest.
	digests := mapped(pairs, func(p Pair) digest {
		return digestOf([]byte(escape(p.Target) + "\x00" + escape(p.Path) + "\x00" + escape(p.InputHash)))
	})
	return internTable{
		find: `SELECT id FROM files WHERE digest = given.digest`,
		insert: func(indexes []int) (map[digest]int32, error) {
			rows, _ := tx.Query(ctx, `
				INSERT INTO files (digest, target, path, input_hash)
				SELECT * FROM unnest($1::bytea[], $2::text[], $3::text[], $4::text[]) AS given (digest, target, path, input_hash)
				ORDER BY target COLLATE "C", path COLLATE "C", digest ON CONFLICT DO NOTHING RETURNING digest, id`,
				mapped(indexes, func(i int) []byte { return digests[i].bytes() }),
				mapped(indexes, func(i int) string { return escape(pairs[i].Target) }),
				mapped(indexes, func(i int) string { return escape(pairs[i].Path) }),
				mapped(indexes, func(i int) *string { return optional(pairs[i].InputHash) }))
			return collectAdded(rows)
		},
	}.intern(ctx, tx, digests)
}

func copyRows(ctx context.Context, tx pgx.Tx, table string, columns []string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromRows(rows))
	return err
}
