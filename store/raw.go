package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

// rawRow is a row in PostgreSQL's binary format, valid until the next. Decoding
// it here is several times as fast as scanning, which counts with a million rows.
type rawRow [][]byte

func queryRaw(ctx context.Context, tx pgx.Tx, sql string, args []any, each func(rawRow)) error {
	// The mode overrides an address that asks for the simple protocol, which has only text.
	options := []any{pgx.QueryExecModeCacheStatement, pgx.QueryResultFormats{pgx.BinaryFormatCode}}
	rows, _ := tx.Query(ctx, sql, append(options, args...)...)
	defer rows.Close()
	for rows.Next() {
		each(rows.RawValues())
	}
	return rows.Err()
}

func (r rawRow) int32(i int) int32 { return int32(binary.BigEndian.Uint32(r[i])) }
func (r rawRow) text(i int) string { return unescape(string(r[i])) }

// textArena makes strings that share large allocations, for millions that live equally long.
// A nil arena allocates each on its own.
type textArena struct{ block strings.Builder }

func (a *textArena) text(column []byte) string {
	const blockSize = 64 << 10
	if a == nil || len(column) > blockSize/8 {
		return unescape(string(column))
	}
	if a.block.Cap()-a.block.Len() < len(column) {
		a.block.Reset() // the strings made so far keep the old block
		a.block.Grow(blockSize)
	}
	start := a.block.Len()
	a.block.Write(column)
	return unescape(a.block.String()[start:])
}

// appendIDs appends the elements of an integer[].
func (r rawRow) appendIDs(ids []int32, i int) []int32 {
	const header, element = 20, 8 // an element has its length before it
	for at := header; at+element <= len(r[i]); at += element {
		ids = append(ids, int32(binary.BigEndian.Uint32(r[i][at+4:])))
	}
	return ids
}

// functionColumns is what rawRow.function reads.
var functionColumns = `name, status, reason, code_hash, ` + exactColumns.sql()

func (r rawRow) function() engine.Function { return r.functionIn(nil) }

func (r rawRow) functionIn(texts *textArena) engine.Function {
	f := engine.Function{Name: texts.text(r[0]), Status: engine.OK, Reason: texts.text(r[2]), CodeHash: texts.text(r[3])}
	if string(r[1]) != string(engine.OK) {
		f.Status = engine.Status(r[1])
	}
	for i, metric := range exactColumns {
		if column := r[4+i]; column != nil {
			f.Values.Set(metric, int64(binary.BigEndian.Uint64(column)))
		}
	}
	return f
}

// want is the id of a row, and a place that is waiting for it. Wants sort by id.
type want uint64

func wantAt(id int32, place int) want { return want(uint32(id))<<32 | want(place) }
func (w want) id() int32              { return int32(w >> 32) }
func (w want) place() int             { return int(uint32(w)) }

// fetch reads each wanted row of a table once, and fails if one is missing. It sorts the wants
// by id, asks for ranges of ids, and hands each row the wants that are waiting for it.
func fetch(ctx context.Context, tx pgx.Tx, table, columns string, wants []want, each func(rawRow, []want)) error {
	if len(wants) == 0 {
		return nil
	}
	slices.Sort(wants)
	// Ids come in stretches, and reading across a short gap is cheaper than a new search.
	const shortGap = 2
	var firsts, lasts []int32
	for _, w := range wants {
		if n := len(lasts); n > 0 && w.id()-lasts[n-1] <= shortGap {
			lasts[n-1] = w.id()
		} else {
			firsts = append(firsts, w.id())
			lasts = append(lasts, w.id())
		}
	}
	next, served := 0, 0
	err := queryRaw(ctx, tx, `
		SELECT t.* FROM unnest($1::int[], $2::int[]) AS stretch (first, last),
		LATERAL (SELECT id, `+columns+` FROM `+table+` WHERE id BETWEEN first AND last OFFSET 0) t`,
		[]any{firsts, lasts}, func(row rawRow) {
			id := row.int32(0)
			if next == len(wants) || wants[next].id() != id {
				next, _ = slices.BinarySearch(wants, wantAt(id, 0))
			}
			first := next
			for next < len(wants) && wants[next].id() == id {
				next++
			}
			if next > first {
				served += next - first
				each(row[1:], wants[first:next])
			}
		})
	if err == nil && served != len(wants) {
		err = fmt.Errorf("the table %s holds %d of the %d rows that are referred to", table, served, len(wants))
	}
	return err
}
