package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// content is a file's exact results in canonical form.
type content struct {
	functions                       []engine.Function
	digest                          digest
	ok, failures, skipped, warnings int32
}

func contentOf(m Measured) content {
	c := content{functions: m.Result.Functions}
	byName := func(a, b engine.Function) int { return cmp.Compare(a.Name, b.Name) }
	if !slices.IsSortedFunc(c.functions, byName) {
		c.functions = slices.SortedFunc(slices.Values(c.functions), byName)
	}
	text := make([]byte, 0, 512)
	for i := range c.functions {
		f := &c.functions[i]
		text = appendFunction(text, f)
		switch {
		case f.Status.IsFailure():
			c.failures++
		case f.Status != engine.OK:
			c.skipped++
		case f.Reason != "":
			c.ok++
			c.warnings++
		default:
			c.ok++
		}
	}
	c.digest = digestOf(text)
	return c
}

// appendFunction appends the text that digests are made of.
func appendFunction(text []byte, f *engine.Function) []byte {
	text = hex.AppendEncode(append(text, '\n'), []byte(f.Name))
	text = append(append(text, ' '), f.Status...)
	text = hex.AppendEncode(append(text, ' '), []byte(f.Reason))
	text = hex.AppendEncode(append(text, ' '), []byte(f.CodeHash))
	// Naming the metrics keeps old digests valid when one is added.
	for _, metric := range exactColumns {
		if value, known := f.Values.Get(metric); known {
			text = append(append(text, ' '), metric.String()...)
			text = strconv.AppendInt(append(text, '='), value, 10)
		}
	}
	return text
}

func functionDigest(f *engine.Function) digest {
	return digestOf(appendFunction(make([]byte, 0, 512), f))
}

func (d digest) hash() int64 { return int64(binary.BigEndian.Uint64(d[:])) }

// internResults returns the id of each content's row in results. A pull request's job could
// file anything under a digest, so only other pull requests use the rows that it adds.
func internResults(ctx context.Context, tx pgx.Tx, contents []content, forPR bool) ([]int32, error) {
	table := internTable{
		find: `SELECT id FROM results WHERE digest = given.digest AND NOT for_pr`,
		insert: func(indexes []int) (map[digest]int32, error) {
			return insertResults(ctx, tx, mapped(indexes, func(i int) *content { return &contents[i] }), forPR)
		},
	}
	if forPR {
		table.find = `SELECT id FROM results WHERE digest = given.digest ORDER BY for_pr LIMIT 1`
	}
	return table.intern(ctx, tx, mapped(contents, func(c content) digest { return c.digest }))
}

// insertResults adds a row to results for each content, as a list of function ids. Functions are
// shared between results, so a file in which one function changed costs one new function.
func insertResults(ctx context.Context, tx pgx.Tx, contents []*content, forPR bool) (map[digest]int32, error) {
	var digests []digest // of the functions of all contents, end to end
	ends := make([]int32, len(contents))
	for i, c := range contents {
		for j := range c.functions {
			digests = append(digests, functionDigest(&c.functions[j]))
		}
		ends[i] = int32(len(digests))
	}
	ids, unwritten, err := functionIDs(ctx, tx, digests)
	if err != nil {
		return nil, err
	}
	rows, _ := tx.Query(ctx, `
		INSERT INTO results (digest, ok, failures, skipped, warnings, for_pr, function_ids)
		SELECT digest, ok, failures, skipped, warnings, $7, ($8::int[])[last - ok - failures - skipped + 1 : last]
		FROM unnest($1::bytea[], $2::int[], $3::int[], $4::int[], $5::int[], $6::int[])
		     AS given (digest, ok, failures, skipped, warnings, last)
		ORDER BY digest ON CONFLICT DO NOTHING RETURNING digest, id`,
		mapped(contents, func(c *content) []byte { return c.digest[:] }),
		mapped(contents, func(c *content) int32 { return c.ok }),
		mapped(contents, func(c *content) int32 { return c.failures }),
		mapped(contents, func(c *content) int32 { return c.skipped }),
		mapped(contents, func(c *content) int32 { return c.warnings }),
		ends, forPR, ids)
	added, err := collectAdded(rows)
	if err != nil {
		return nil, err
	}
	// Functions come last, so that a result that lost a race leaves none behind.
	var fresh []newFunction
	at := 0
	for _, c := range contents {
		for j := range c.functions {
			if added[c.digest] != 0 && unwritten[ids[at]] {
				delete(unwritten, ids[at])
				fresh = append(fresh, newFunction{&c.functions[j], ids[at], digests[at].hash()})
			}
			at++
		}
	}
	return added, copyFunctions(ctx, tx, fresh)
}

// functionIDs finds a row for each function, or else reserves an id, which is then unwritten.
func functionIDs(ctx context.Context, tx pgx.Tx, digests []digest) (ids []int32, unwritten map[int32]bool, err error) {
	known := make(map[digest]int32, len(digests))
	err = queryRaw(ctx, tx, `
		SELECT f.* FROM unnest($1::bigint[]) AS given (hash),
		LATERAL (SELECT id, `+functionColumns+` FROM functions WHERE hash = given.hash LIMIT 1) f`,
		[]any{mapped(digests, digest.hash)}, func(row rawRow) {
			// Anyone who may add rows can choose their hashes, and spell their text oddly.
			f := row[1:].function()
			canonical := isCanonical(row[1], f.Name) && isCanonical(row[3], f.Reason) && isCanonical(row[4], f.CodeHash)
			if canonical {
				known[functionDigest(&f)] = row.int32(0)
			}
		})
	if err != nil {
		return nil, nil, err
	}
	var missing []digest
	for _, d := range digests {
		if _, seen := known[d]; !seen {
			known[d] = 0
			missing = append(missing, d)
		}
	}
	var reserved []int32
	err = tx.QueryRow(ctx, `SELECT array_agg(nextval('functions_id_seq')::int) FROM generate_series(1, $1)`, len(missing)).Scan(&reserved)
	if err != nil {
		return nil, nil, err
	}
	unwritten = make(map[int32]bool, len(missing))
	for i, d := range missing {
		known[d] = reserved[i]
		unwritten[reserved[i]] = true
	}
	return mapped(digests, func(d digest) int32 { return known[d] }), unwritten, nil
}

func isCanonical(column []byte, text string) bool { return string(column) == escape(text) }

type newFunction struct {
	*engine.Function
	id   int32
	hash int64
}

func copyFunctions(ctx context.Context, tx pgx.Tx, functions []newFunction) error {
	if len(functions) == 0 {
		return nil
	}
	columns := append([]string{"id", "hash", "name", "status", "reason", "code_hash"}, exactColumns.names()...)
	var row []any
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"functions"}, columns, pgx.CopyFromSlice(len(functions), func(i int) ([]any, error) {
		f := functions[i]
		row = append(row[:0], f.id, f.hash, escape(f.Name), string(f.Status), optional(f.Reason), optional(f.CodeHash))
		row = exactColumns.appendValues(row, f.Values)
		return row, nil
	}))
	return err
}
