package store

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"
)

// compressors bounds the memory that compressing takes.
var compressors = min(runtime.GOMAXPROCS(0), 8)

var (
	encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true),
			zstd.WithEncoderConcurrency(compressors))
	})
	decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
	})
)

// PutInputs stores contents under their hashes. It compresses only those that are new.
func (s *Store) PutInputs(ctx context.Context, contents map[string][]byte) error {
	if len(contents) == 0 {
		return nil
	}
	if err := s.write(ctx, func(tx pgx.Tx) error { return putInputs(ctx, tx, contents) }); err != nil {
		return fmt.Errorf("storing inputs: %w", err)
	}
	return nil
}

func putInputs(ctx context.Context, tx pgx.Tx, contents map[string][]byte) error {
	rows, _ := tx.Query(ctx, `
		SELECT hash FROM unnest($1::text[]) AS given (hash)
		WHERE NOT EXISTS (SELECT FROM inputs WHERE hash = given.hash)`, slices.Collect(maps.Keys(contents)))
	missing, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(missing) == 0 {
		return err
	}
	packed := make([][]byte, len(missing))
	var group errgroup.Group
	group.SetLimit(compressors)
	for i, hash := range missing {
		group.Go(func() error {
			e, err := encoder()
			if err == nil {
				packed[i] = e.EncodeAll(contents[hash], nil)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO inputs (hash, zstd) SELECT * FROM unnest($1::text[], $2::bytea[])
		ORDER BY 1 ON CONFLICT DO NOTHING`, missing, packed)
	return err
}

// Input returns the content that is stored under a hash.
func (s *Store) Input(ctx context.Context, hash string) ([]byte, error) {
	d, err := decoder()
	if err != nil {
		return nil, err
	}
	var packed []byte
	if err := s.pool.QueryRow(ctx, `SELECT zstd FROM inputs WHERE hash = $1`, hash).Scan(&packed); err != nil {
		return nil, fmt.Errorf("loading input %s: %w", hash, err)
	}
	content, err := d.DecodeAll(packed, nil)
	if err != nil {
		return nil, fmt.Errorf("unpacking input %s: %w", hash, err)
	}
	return content, nil
}
