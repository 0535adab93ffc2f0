package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/occubench/occubench/internal/record"
)

// ReadOnly returns a store on the same database, for which the server refuses every
// write, whatever the role may do. Its Close leaves s open.
func (s *Store) ReadOnly(ctx context.Context) (*Store, error) {
	config := s.pool.Config()
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET default_transaction_read_only = on`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, errBadAddress
	}
	return &Store{pool: pool}, nil
}

// Outage reports whether an error is due to a database that is out of reach. The cause
// does not name the address, as the error's own text may.
func Outage(err error) (cause string, is bool) {
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, cut := errors.AsType[*net.OpError](err)
	refusal, _ := errors.AsType[*pgconn.PgError](err)
	if refused || cut || errors.Is(err, io.ErrUnexpectedEOF) || refusal != nil && refusal.SeverityUnlocalized == "FATAL" {
		return cmp.Or(knownCause(err), "the connection failed"), true
	}
	return "", false
}

// RunQuery chooses runs. A zero field chooses all.
type RunQuery struct {
	ID     int64
	Before int64 // only those with a lower id
	// Words must each be the run's id, the start of its commit, or part of its name,
	// revision, subject, engine, series or corpus, in any letter case.
	Words []string
	// Revision is a run's revision, or the start of that or of its commit if that is a hash.
	Revision string
	// Latest keeps, of the finished runs in no series, the newest for each corpus, target and choice of files.
	// Those that bisect and headroom make for themselves are left out, since they have only a few of the files.
	Latest bool
	Limit  int
}

// madeByUser is SQL that is false for the runs which bisect and headroom make for themselves.
const madeByUser = `coalesce(name, '') !~ '^(bisect-[0-9a-f]{8}|headroom-[0-9]+)$'`

// startOfHash has as many digits as git asks for.
var startOfHash = regexp.MustCompile(`^[0-9a-fA-F]{4,}$`)

// ListRuns returns the runs that a query chooses, newest first.
func (s *Store) ListRuns(ctx context.Context, q RunQuery) ([]record.RunSummary, error) {
	conditions, args := `true`, pgx.NamedArgs{"id": q.ID, "before": q.Before, "limit": q.Limit}
	if q.ID != 0 {
		conditions += ` AND id = @id::bigint`
	}
	if q.Before != 0 {
		conditions += ` AND id < @before::bigint`
	}
	for i, word := range q.Words {
		name := fmt.Sprint("word", i)
		args[name] = escape(word)
		conditions += fmt.Sprintf(` AND (id::text = @%s OR starts_with(commit, lower(@%[1]s))
			OR strpos(lower(concat_ws(' ', name, revision, subject, engine, series, corpus)), lower(@%[1]s)) > 0)`, name)
	}
	if q.Revision != "" {
		args["revision"], args["hash"] = escape(q.Revision), startOfHash.MatchString(q.Revision)
		conditions += ` AND (revision = @revision OR @hash AND (
			starts_with(commit, lower(@revision)) OR revision ~ '^[0-9a-f]{12,}$' AND starts_with(revision, lower(@revision))))`
	}
	if q.Latest {
		conditions += ` AND id IN (
			SELECT max(id) FROM runs, unnest(targets) AS target
			WHERE series IS NULL AND state = 'finished' AND ` + madeByUser + `
			GROUP BY corpus, target, include)`
	}
	rows, _ := s.pool.Query(ctx, `SELECT `+runColumns+` FROM runs WHERE `+conditions+` ORDER BY id DESC LIMIT nullif(@limit::bigint, 0)`, args)
	runs, err := collectRuns(rows)
	if err != nil {
		return nil, fmt.Errorf("listing runs: %w", err)
	}
	return runs, nil
}

// HasAnyInput reports whether the content of any of these inputs is stored.
func (s *Store) HasAnyInput(ctx context.Context, hashes []string) (found bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM inputs WHERE hash = ANY ($1::text[]))`, mapped(hashes, escape)).Scan(&found)
	if err != nil {
		return false, fmt.Errorf("looking for inputs: %w", err)
	}
	return found, nil
}
