package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/launch"
)

// compressors bounds the memory that compressing takes.
var compressors = min(runtime.GOMAXPROCS(0), 8)

var (
	encoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true),
			zstd.WithEncoderConcurrency(compressors))
	})
	decoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(1<<30))
	})
)

// PutInputs stores inputs, as [launch.Pack] makes them, under their hashes. It compresses only those that are new,
// or that a pull-request role stored, whose copy it replaces.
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
		WHERE NOT EXISTS (SELECT FROM inputs WHERE hash = given.hash AND (trusted OR NOT is_trusted()))`, slices.Collect(maps.Keys(contents)))
	missing, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(missing) == 0 {
		return err
	}
	packed, err := compress(missing, func(hash string) []byte { return contents[hash] })
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO inputs (hash, zstd) SELECT * FROM unnest($1::text[], $2::bytea[])
		ORDER BY 1 ON CONFLICT (hash) DO UPDATE SET zstd = excluded.zstd, trusted = true
		WHERE excluded.trusted AND NOT inputs.trusted`, missing, packed)
	return err
}

// compress compresses the content of each key.
func compress[K any](keys []K, content func(K) []byte) ([][]byte, error) {
	e, err := encoder()
	if err != nil {
		return nil, err
	}
	packed := make([][]byte, len(keys))
	var group errgroup.Group
	group.SetLimit(compressors)
	for i, key := range keys {
		group.Go(func() error {
			packed[i] = e.EncodeAll(content(key), nil)
			return nil
		})
	}
	return packed, group.Wait()
}

func decompress(packed []byte) ([]byte, error) {
	d, err := decoder()
	if err != nil {
		return nil, err
	}
	return d.DecodeAll(packed, nil)
}

// ErrNotKept is the error for an input or a listing that was never stored, or has been deleted.
var ErrNotKept = errors.New("it is not in the database")

// Input returns the content that is stored under a hash.
func (s *Store) Input(ctx context.Context, hash string) ([]byte, error) {
	in, err := s.InputWithLaunch(ctx, hash)
	return in.Content, err
}

// InputWithLaunch returns the content that is stored under a hash, and its launch file.
func (s *Store) InputWithLaunch(ctx context.Context, hash string) (engine.Input, error) {
	var packed []byte
	var trusted bool
	err := s.pool.QueryRow(ctx, `SELECT zstd, trusted FROM inputs WHERE hash = $1`, escape(hash)).Scan(&packed, &trusted)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotKept
	}
	if err != nil {
		return engine.Input{}, fmt.Errorf("loading input %s: %w", hash, err)
	}
	content, err := decompress(packed)
	if err != nil {
		return engine.Input{}, fmt.Errorf("unpacking input %s: %w", hash, err)
	}
	in := launch.Unpack(hash, content)
	if !trusted && launch.Hash(in) != hash {
		return engine.Input{}, fmt.Errorf("loading input %s: %w, but for other content that a pull request's job filed under its hash", hash, ErrNotKept)
	}
	return in, nil
}
