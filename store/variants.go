package store

// Two engines can reach the same code and figures through different schedules. Their rows are then equal, and
// so are the keys of their listings. The first listing is stored under that key. One that differs from it
// is a variant, which is stored once whatever engines give it, and each of those gets a small pointer:
//
//	KEY                    the first listing
//	KEY 'v' DIGEST         a variant
//	KEY 'p' ENGINE RUN     a pointer, which holds a DIGEST in place of a listing
//
// An engine that agrees with the only listing stores nothing. A run that takes its results from the cache
// finds the pointer of the run that measured them, since ENGINE is the same. A wrapper can change unseen,
// so each of its runs has its own pointers, and falls back on the latest before it. For others RUN is 0.
//
// The weakness is a result in the cache that one wrapper gave under another --cache-key, or
// that a worker's own build gave for another run. That may get a schedule which is not its own.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
)

const (
	// engineTag is ENGINE, of a row of runs.
	engineTag = `substring(sha256(convert_to(concat_ws(' ', engine_fingerprint,
		CASE WHEN engine_opaque THEN concat(commit, ' ', revision) END), 'UTF8')) FOR 8)`
	// ownTag and ownPointer follow KEY in the pointers of the run $1: the first up to ENGINE, and the second whole.
	ownTag     = `(SELECT 'p'::bytea || ` + engineTag + ` FROM runs WHERE id = $1)`
	ownPointer = `(` + ownTag + ` || (SELECT int4send(CASE WHEN engine_opaque THEN id ELSE 0 END) FROM runs WHERE id = $1))`

	inSight = `scope IN ('main', ` + ownScope + `)`

	// These take the key of a row of listings apart.
	keyOfRow  = `substring(key FOR 32)`
	kindOfRow = `substring(key FROM 33 FOR 1)`

	// stalePointers is those of engines whose runs are all among $1, and older than the cache's oldest entry, $2.
	stalePointers = `listings WHERE ` + kindOfRow + ` = 'p' AND substring(key FROM 34 FOR 8) NOT IN (
		SELECT ` + engineTag + ` FROM runs WHERE id <> ALL (coalesce($1::int[], '{}')) OR started >= $2) RETURNING ctid`
	// strayVariants is those that nothing points to.
	strayVariants = `listings variant WHERE ` + kindOfRow + ` = 'v' AND NOT EXISTS (
		SELECT FROM (SELECT ` + keyOfRow + ` || 'v'::bytea || zstd FROM listings WHERE ` + kindOfRow + ` = 'p') AS pointer (target)
		WHERE target = variant.key) RETURNING ctid`
)

func listingDigest(encoded []byte) []byte {
	sum := sha256.Sum256(encoded)
	return sum[:16]
}

// saveVariants takes listings whose keys are all stored, by this run or another.
func saveVariants(ctx context.Context, tx pgx.Tx, run int64, byKey map[string]*engine.Listing, keys [][]byte) error {
	// A pull request points even to its own first listing, since the main scope may get another.
	// So does a wrapper that would otherwise fall back on an earlier pointer.
	rows, _ := tx.Query(ctx, `
		SELECT given.key, first.zstd,
		       first.scope <> 'main' OR EXISTS (
		           SELECT FROM listings WHERE key BETWEEN given.key || `+ownTag+` AND given.key || `+ownPointer+` AND `+inSight+`)
		FROM unnest($2::bytea[]) AS given (key), LATERAL (
			SELECT zstd, scope FROM listings WHERE key = given.key AND `+inSight+` ORDER BY scope <> 'main' LIMIT 1) first`, run, keys)
	var pointerKeys, digests [][]byte
	variants := map[string]*engine.Listing{}
	var key, packed []byte
	var needsPointer bool
	_, err := pgx.ForEachRow(rows, []any{&key, &packed, &needsPointer}, func() error {
		own := byKey[string(key)].Encode()
		first, err := decompress(packed)
		differs := err != nil || !bytes.Equal(own, first)
		if !differs && !needsPointer {
			return nil
		}
		digest := listingDigest(own)
		pointerKeys, digests = append(pointerKeys, slices.Clone(key)), append(digests, digest)
		if differs {
			variants[string(key)+"v"+string(digest)] = byKey[string(key)]
		}
		return nil
	})
	if err != nil || len(pointerKeys) == 0 {
		return err
	}
	if _, err := insertListings(ctx, tx, run, variants); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO listings (key, zstd, scope, run_id)
		SELECT key || `+ownPointer+`, digest, `+ownScope+`, $1 FROM unnest($2::bytea[], $3::bytea[]) AS given (key, digest)
		ORDER BY key ON CONFLICT DO NOTHING`, run, pointerKeys, digests)
	return err
}

// pointedTo returns the digest of a run's listing, or nil if that is the first under its key.
func (s *Store) pointedTo(ctx context.Context, run int64, key []byte) (digest []byte, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT (SELECT zstd FROM listings
		        WHERE key BETWEEN $2::bytea || `+ownTag+` AND $2::bytea || `+ownPointer+` AND `+inSight+`
		        ORDER BY key DESC, scope <> 'main' LIMIT 1)`, run, key).Scan(&digest)
	return digest, err
}
