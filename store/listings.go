package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// listingKey is the same for all rows with the same input, code and exact figures. variants.go tells their schedules apart.
func listingKey(target, inputHash string, f engine.Function) string {
	// The hash of MIR and that of assembly never agree, so the depth is in it too.
	text := fmt.Appendf(nil, "%q %q %q %q", target, inputHash, f.Name, f.CodeHash)
	for _, m := range exactColumns {
		if value, known := f.Values.Get(m); known {
			text = fmt.Appendf(text, " %s=%d", m, value)
		}
	}
	sum := sha256.Sum256(text)
	return string(sum[:])
}

func keyBytes(keys []string) [][]byte {
	return mapped(keys, func(key string) []byte { return []byte(key) })
}

// anyInput stands for the input in the key of a built kernel's listing. Its own hash and figures say all
// about it, and so a change to one kernel of a library does not store the code of all the others again.
const anyInput = ""

// SaveBuiltListings keeps the listings of some built kernels. [Store.Save] gets their files later, without
// listings, since a library has too much code to hold at once. They have no schedules, and so no variants.
func (s *Store) SaveBuiltListings(ctx context.Context, run int64, files []Measured) error {
	files = slices.Clone(files)
	for i := range files {
		files[i].InputHash = anyInput
	}
	err := s.write(ctx, func(tx pgx.Tx) error {
		_, err := insertListings(ctx, tx, run, listingsByKey(files))
		return err
	})
	if err != nil {
		return fmt.Errorf("storing code: %w", err)
	}
	return nil
}

func saveListings(ctx context.Context, tx pgx.Tx, run int64, files []Measured) error {
	byKey := listingsByKey(files)
	added, err := insertListings(ctx, tx, run, byKey)
	if err != nil {
		return err
	}
	// Nothing can rival a listing that the main scope has only just got.
	others := maps.Clone(byKey)
	for _, key := range added {
		delete(others, string(key))
	}
	if len(others) == 0 {
		return nil
	}
	return saveVariants(ctx, tx, run, byKey, keyBytes(slices.Collect(maps.Keys(others))))
}

func listingsByKey(files []Measured) map[string]*engine.Listing {
	byKey := map[string]*engine.Listing{}
	for _, file := range files {
		byName := map[string]*engine.Listing{}
		for i := range file.Result.Listings {
			byName[file.Result.Listings[i].Function] = &file.Result.Listings[i]
		}
		for _, f := range file.Result.Functions {
			if listing := byName[f.Name]; listing != nil && f.Status == engine.OK {
				byKey[listingKey(file.Target, file.InputHash, f)] = listing
			}
		}
	}
	return byKey
}

// insertListings compresses only the listings that the run cannot see yet. It returns the keys that it added to the main scope.
func insertListings(ctx context.Context, tx pgx.Tx, run int64, byKey map[string]*engine.Listing) (added [][]byte, err error) {
	if len(byKey) == 0 {
		return nil, nil
	}
	rows, _ := tx.Query(ctx, `
		SELECT key FROM unnest($2::bytea[]) AS given (key)
		WHERE NOT EXISTS (SELECT FROM listings WHERE key = given.key AND `+inSight+`)`,
		run, keyBytes(slices.Collect(maps.Keys(byKey))))
	keys, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	packed, err := compress(keys, func(key []byte) []byte { return byKey[string(key)].Encode() })
	if err != nil {
		return nil, err
	}
	rows, _ = tx.Query(ctx, `
		WITH added AS (
			INSERT INTO listings (key, zstd, scope, run_id)
			SELECT key, zstd, `+ownScope+`, $1 FROM unnest($2::bytea[], $3::bytea[]) AS given (key, zstd)
			ORDER BY key ON CONFLICT DO NOTHING RETURNING key, scope)
		SELECT key FROM added WHERE scope = 'main'`, run, keys, packed)
	return pgx.CollectRows(rows, pgx.RowTo[[]byte])
}

// KeptListing is a listing, with the run that captured it. That can be an earlier run,
// of another engine that gave the same listing.
type KeptListing struct {
	engine.Listing
	Run    int64
	Engine engine.Identity // its command and fingerprint; zero if the run has been deleted
}

// Listing returns the listing for a row of a run, or [ErrNotKept]. One that a pull
// request's run captured is seen only by the runs of that pull request.
func (s *Store) Listing(ctx context.Context, run record.Run, row record.Row) (KeptListing, error) {
	if run.Engine.Built() {
		row.InputHash = anyInput
	}
	kept, err := s.loadListing(ctx, run.ID, row)
	if err != nil {
		return KeptListing{}, fmt.Errorf("loading the code of %s in run %d: %w", row.Name, run.ID, err)
	}
	return kept, nil
}

func (s *Store) loadListing(ctx context.Context, run int64, row record.Row) (kept KeptListing, err error) {
	key := []byte(listingKey(row.Target, row.InputHash, row.Function))
	digest, err := s.pointedTo(ctx, run, key)
	if err != nil {
		return kept, err
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT zstd, run_id, r.engine, r.engine_fingerprint FROM listings LEFT JOIN runs r ON r.id = run_id
		WHERE key IN ($2, $3) AND `+inSight+`
		ORDER BY key DESC, scope <> 'main'`, run, key, slices.Concat(key, []byte("v"), digest))
	defer rows.Close()
	for rows.Next() {
		var packed []byte
		kept = KeptListing{}
		if err := rows.Scan(&packed, &kept.Run, textInto{&kept.Engine.Command}, textInto{&kept.Engine.Fingerprint}); err != nil {
			return kept, err
		}
		data, err := decompress(packed)
		if err != nil {
			return kept, err
		}
		if digest == nil || bytes.Equal(listingDigest(data), digest) {
			kept.Listing, err = engine.DecodeListing(row.Name, data)
			return kept, err
		}
	}
	return kept, cmp.Or(rows.Err(), ErrNotKept)
}
