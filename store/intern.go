package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// Files and results are stored once, under a digest of their content. Rows go in
// by order of digest, so that two transactions cannot deadlock over them, and known
// rows are filtered out first, since even a conflict uses up an id.

type digest [sha256.Size]byte

func (d digest) bytes() []byte { return d[:] }

// internFiles returns the id of each pair's row in files.
func internFiles(ctx context.Context, tx pgx.Tx, pairs []Pair) ([]int32, error) {
	digests := mapped(pairs, func(p Pair) digest {
		return sha256.Sum256(fmt.Appendf(nil, "%x %x %x", p.Target, p.Path, p.InputHash))
	})
	_, err := tx.Exec(ctx, `
		INSERT INTO files (digest, target, path, input_hash)
		SELECT * FROM unnest($1::bytea[], $2::text[], $3::text[], $4::text[]) AS given (digest, target, path, input_hash)
		WHERE NOT EXISTS (SELECT FROM files WHERE digest = given.digest)
		ORDER BY digest ON CONFLICT DO NOTHING`,
		mapped(digests, digest.bytes),
		mapped(pairs, func(p Pair) string { return escape(p.Target) }),
		mapped(pairs, func(p Pair) string { return escape(p.Path) }),
		mapped(pairs, func(p Pair) *string { return optional(p.InputHash) }))
	if err != nil {
		return nil, err
	}
	return idsOf(ctx, tx, "files", digests)
}

// content is a file's exact results in canonical form.
type content struct {
	functions             []engine.Function
	digest                digest
	ok, failures, skipped int
}

func contentOf(m Measured) content {
	c := content{functions: slices.SortedFunc(slices.Values(m.Result.Functions), func(a, b engine.Function) int {
		return cmp.Compare(a.Name, b.Name)
	})}
	var text bytes.Buffer
	for _, f := range c.functions {
		fmt.Fprintf(&text, "\n%x %s %x %x", f.Name, f.Status, f.Reason, f.CodeHash)
		// Naming the metrics keeps old digests valid when one is added.
		for _, metric := range exactColumns {
			if value, known := f.Values.Get(metric); known {
				fmt.Fprintf(&text, " %s=%d", metric, value)
			}
		}
		switch {
		case f.Status == engine.OK:
			c.ok++
		case f.Status.IsFailure():
			c.failures++
		default:
			c.skipped++
		}
	}
	c.digest = sha256.Sum256(text.Bytes())
	return c
}

// internResults returns the id of each file's row in results.
func internResults(ctx context.Context, tx pgx.Tx, files []Measured) ([]int32, error) {
	contents := mapped(files, contentOf)
	digests := mapped(contents, func(c content) digest { return c.digest })
	rows, _ := tx.Query(ctx, `
		INSERT INTO results (digest, ok, failures, skipped)
		SELECT * FROM unnest($1::bytea[], $2::int[], $3::int[], $4::int[]) AS given (digest, ok, failures, skipped)
		WHERE NOT EXISTS (SELECT FROM results WHERE digest = given.digest)
		ORDER BY digest ON CONFLICT DO NOTHING RETURNING id`,
		mapped(digests, digest.bytes),
		mapped(contents, func(c content) int { return c.ok }),
		mapped(contents, func(c content) int { return c.failures }),
		mapped(contents, func(c content) int { return c.skipped }))
	added, err := collectIDs(rows)
	if err != nil {
		return nil, err
	}
	ids, err := idsOf(ctx, tx, "results", digests)
	if err != nil {
		return nil, err
	}
	var functions [][]any
	for i, id := range ids {
		if !added.take(id) {
			continue
		}
		for position, f := range contents[i].functions {
			row := []any{id, position, escape(f.Name), string(f.Status), optional(f.Reason), optional(f.CodeHash)}
			functions = append(functions, exactColumns.appendValues(row, f.Values))
		}
	}
	columns := append([]string{"result_id", "position", "name", "status", "reason", "code_hash"}, exactColumns.names()...)
	return ids, copyRows(ctx, tx, "functions", columns, functions)
}

// idsOf is a statement of its own so that it sees rows that others committed during the insert.
func idsOf(ctx context.Context, tx pgx.Tx, table string, digests []digest) ([]int32, error) {
	rows, _ := tx.Query(ctx, `
		SELECT (SELECT id FROM `+table+` WHERE digest = given.digest)
		FROM unnest($1::bytea[]) WITH ORDINALITY AS given (digest, position) ORDER BY position`,
		mapped(digests, digest.bytes))
	return pgx.CollectRows(rows, pgx.RowTo[int32])
}

type idSet map[int32]bool

func collectIDs(rows pgx.Rows) (idSet, error) {
	set := idSet{}
	var id int32
	_, err := pgx.ForEachRow(rows, []any{&id}, func() error {
		set[id] = true
		return nil
	})
	return set, err
}

// take removes id, and reports whether it was there.
func (s idSet) take(id int32) bool {
	present := s[id]
	delete(s, id)
	return present
}

func copyRows(ctx context.Context, tx pgx.Tx, table string, columns []string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromRows(rows))
	return err
}
