package store

import (
	"context"
	"fmt"
)

// HoldNight lets one nightly at a time work on a series, wherever it runs. It calls waiting before it
// waits for another. The hold ends with release, or with this process's connection.
func (s *Store) HoldNight(ctx context.Context, series string, waiting func()) (release func(), err error) {
	session, err := s.ownConnection(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting the night: %w", err)
	}
	release = func() { session.Close(context.WithoutCancel(ctx)) }
	const lock = `('announced'::regclass::oid::integer, hashtext($1))`
	var held bool
	err = session.QueryRow(ctx, `SELECT pg_try_advisory_lock`+lock+`, `+keepalives, escape(series)).Scan(&held, nil, nil, nil)
	if err == nil && !held {
		waiting()
		_, err = session.Exec(ctx, `SELECT pg_advisory_lock`+lock, escape(series))
	}
	if err != nil {
		release()
		return nil, fmt.Errorf("starting the night: %w", err)
	}
	return release, nil
}
