// Package store keeps runs, their results and the result cache in PostgreSQL. It decides nothing.
// It serves bench alone; other programs have the SQL views.
package store

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/occubench/occubench/store/internal/cluster"
)

// Config says which database to use.
type Config struct {
	URL  string // a URL or key=value string; empty for the private cluster
	Home string // the folder that holds the private cluster
	// Derive, if set, is the last step of a migration. It works out anew what SQL cannot.
	Derive func(context.Context, *Store) error `json:"-"`
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	pool    *pgxpool.Pool
	address string
	private *cluster.Cluster // nil unless the database is the private cluster
	derive  func(context.Context, *Store) error
	staged  atomic.Bool // this process has put rows into run_files
}

// Open connects to the database and brings its schema up to date.
func Open(ctx context.Context, config Config) (*Store, error) {
	s, err := Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := s.Migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Connect is Open for upkeep: it neither checks nor changes the schema.
func Connect(ctx context.Context, config Config) (_ *Store, err error) {
	s := &Store{address: config.URL, derive: config.Derive}
	if s.address == "" {
		if config.Home == "" {
			return nil, errors.New("no database: give --db or BENCH_DB, or BENCH_HOME for a private one")
		}
		if s.private, err = cluster.Join(ctx, config.Home); err != nil {
			return nil, err
		}
		s.address = s.private.ConnString()
	}
	if s.pool, err = connect(ctx, s.address); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close disconnects, and stops the private cluster unless someone else uses it.
func (s *Store) Close() error {
	if s.pool != nil {
		s.reclaim()
		s.pool.Close()
	}
	if s.private == nil {
		return nil
	}
	private := s.private
	s.private = nil
	return private.Leave()
}

// reclaim frees the rows that sealing deleted. A private cluster seldom runs for long
// enough that autovacuum does. Only space is at stake, so errors do not count.
func (s *Store) reclaim() {
	if !s.staged.Swap(false) || s.private == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, _ = s.pool.Exec(ctx, `VACUUM (SKIP_LOCKED) run_files`)
}

// QueueDriver connects River to the same database.
func (s *Store) QueueDriver() *riverpgxv5.Driver { return riverpgxv5.New(s.pool) }

// session returns a connection outside the pool, whose advisory locks end with it.
func (s *Store) session(ctx context.Context) (*pgx.Conn, error) {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return conn.Hijack(), nil
}
