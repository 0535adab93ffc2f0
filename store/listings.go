package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// listingKey is the same for all rows with the same input, code and exact figures.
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
// listings, since a library has too much code to hold at once.
func (s *Store) SaveBuiltListings(ctx context.Context, run int64, files []Measured) error {
	files = slices.Clone(files)
	for i := range files {
		files[i].InputHash = anyInput
	}
	if err := s.write(ctx, func(tx pgx.Tx) error { return saveListings(ctx, tx, run, files) }); err != nil {
		return fmt.Errorf("storing code: %w", err)
	}
	return nil
}

// saveListings compresses only the listings that the run cannot see yet.
func saveListings(ctx context.Context, tx pgx.Tx, run int64, files []Measured) error {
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
	if len(byKey) == 0 {
		return nil
	}
	rows, _ := tx.Query(ctx, `
		SELECT key FROM unnest($2::bytea[]) AS given (key)
		WHERE NOT EXISTS (SELECT FROM listings WHERE key = given.key AND scope IN ('main', `+ownScope+`))`,
		run, keyBytes(slices.Collect(maps.Keys(byKey))))
	keys, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	if err != nil || len(keys) == 0 {
		return err
	}
	packed, err := compress(keys, func(key []byte) []byte { return byKey[string(key)].Encode() })
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO listings (key, zstd, scope, run_id)
		SELECT key, zstd, `+ownScope+`, $1 FROM unnest($2::bytea[], $3::bytea[]) AS given (key, zstd)
		ORDER BY key ON CONFLICT DO NOTHING`, run, keys, packed)
	return err
}

// KeptListing is a listing, with the run that captured it. That can be an earlier run,
// of another engine that gave the same code and figures.
type KeptListing struct {
	engine.Listing
	Run    int64
	Engine engine.Identity // its command and fingerprint; zero if the run has been deleted
}

// Listing returns the listing for a row of a run, or [ErrNotKept]. One that a pull
// request's run captured is seen only by the runs of that pull request.
func (s *Store) Listing(ctx context.Context, run record.Run, row record.Row) (kept KeptListing, err error) {
	if run.Engine.Built() {
		row.InputHash = anyInput
	}
	var data []byte
	err = s.pool.QueryRow(ctx, `
		SELECT zstd, run_id, r.engine, r.engine_fingerprint FROM listings LEFT JOIN runs r ON r.id = run_id
		WHERE key = $2 AND scope IN ('main', `+ownScope+`)
		ORDER BY scope <> 'main' LIMIT 1`, run.ID, []byte(listingKey(row.Target, row.InputHash, row.Function)),
	).Scan(&data, &kept.Run, textInto{&kept.Engine.Command}, textInto{&kept.Engine.Fingerprint})
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotKept
	}
	if err == nil {
		data, err = decompress(data)
	}
	if err == nil {
		kept.Listing, err = engine.DecodeListing(row.Name, data)
	}
	if err != nil {
		return KeptListing{}, fmt.Errorf("loading the code of %s in run %d: %w", row.Name, run.ID, err)
	}
	return kept, nil
}
