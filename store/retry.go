package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// outageLimit is how long the database may be away before a step gives up.
const outageLimit = 2 * time.Minute

// Retry repeats a step while the database is out of reach, until ctx ends or two
// minutes have passed. A step that failed may have been committed, so it must be
// harmless to repeat. A private cluster that has died is started again.
func (s *Store) Retry(ctx context.Context, step func() error) error {
	var firstFailure time.Time
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		err := step()
		if !isPassing(err) {
			return err
		}
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		} else if time.Since(firstFailure) > outageLimit {
			return fmt.Errorf("the database has been out of reach for %v: %w", outageLimit, err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
		if _, refused := errors.AsType[*pgconn.ConnectError](err); refused && s.private != nil {
			if err := s.private.Revive(ctx); err != nil {
				return fmt.Errorf("the database server died, and cannot be started again: %w", err)
			}
		}
	}
}

// isPassing reports whether an error is one of the connection or the moment, not of the statement.
func isPassing(err error) bool {
	if err == nil {
		return false
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connectionException = "08"
		return strings.HasPrefix(refusal.Code, connectionException) || slices.Contains([]string{
			"57P01", "57P02", "57P03", // the server is stopping, has crashed, is starting
			"53300", "25P03", // too many connections, idle for too long
			"40001", "40P01", lockNotAvailable, // conflicts over locks
		}, refusal.Code)
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || pgconn.SafeToRetry(err) || pgconn.Timeout(err) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, errLockHeld)
}
