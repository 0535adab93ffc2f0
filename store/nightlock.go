package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// HoldNight lets one nightly at a time work on a series, wherever it runs. It calls waiting before it
// waits for another. The hold ends with release, or with this process.
func (s *Store) HoldNight(ctx context.Context, series string, waiting func()) (release func(), err error) {
	session, err := s.lockSeries(ctx, series, waiting)
	if err != nil {
		return nil, fmt.Errorf("starting the night: %w", err)
	}
	holding, stop := context.WithCancel(context.WithoutCancel(ctx))
	released := make(chan struct{})
	go func() {
		defer close(released)
		s.keepSeries(holding, series, session)
	}()
	return func() {
		stop()
		<-released
	}, nil
}

// keepSeries takes the lock again whenever it has gone with its connection, since a night outlasts a restart of the server.
func (s *Store) keepSeries(ctx context.Context, series string, session *pgx.Conn) {
	for {
		// Nobody notifies this session, so the wait ends with the connection or with ctx.
		_, _ = session.WaitForNotification(ctx)
		session.Close(context.WithoutCancel(ctx))
		for session = nil; session == nil; {
			if ctx.Err() != nil {
				return
			}
			err := s.Retry(ctx, func() (err error) {
				session, err = s.lockSeries(ctx, series, func() {})
				return err
			})
			if err != nil && !isPassing(err) {
				return // the night's own statements will meet this error too
			}
		}
	}
}

func (s *Store) lockSeries(ctx context.Context, series string, waiting func()) (*pgx.Conn, error) {
	session, err := s.ownConnection(ctx)
	if err != nil {
		return nil, err
	}
	const lock = `('announced'::regclass::oid::integer, hashtext($1))`
	var held bool
	err = session.QueryRow(ctx, `SELECT pg_try_advisory_lock`+lock+`, `+keepalives, escape(series)).Scan(&held, nil, nil, nil)
	if err == nil && !held {
		waiting()
		_, err = session.Exec(ctx, `SELECT pg_advisory_lock`+lock, escape(series))
	}
	if err != nil {
		session.Close(context.WithoutCancel(ctx))
		return nil, err
	}
	return session, nil
}
