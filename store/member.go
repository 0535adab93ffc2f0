package store

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sys/unix"
)

const (
	// Lease is how long a worker may be silent before its jobs go to others.
	Lease = 8 * time.Second
	// heardOf is true of a row of workers within its lease.
	heardOf = `workers.seen > now() - interval '8 seconds'`

	memberPrefix = "bench "
	// deadPeer is how long a connection may go unanswered by the other machine.
	deadPeer = 20 * time.Second
)

// Member is a process that takes part in runs. Its connections carry its id, so
// that they can be cut if it stalls, and they notice a network that has gone dead.
type Member struct {
	*Store
	ID        string
	parent    *Store
	heartbeat *pgx.Conn // outside the pool, which may be waiting for a lock
}

// Join returns a new member. Its Close leaves s open.
func (s *Store) Join(ctx context.Context) (*Member, error) {
	m := &Member{Store: &Store{private: s.private}, ID: memberPrefix + rand.Text(), parent: s}
	config := s.pool.Config()
	config.ConnConfig.RuntimeParams["application_name"] = m.ID
	dial := config.ConnConfig.DialFunc
	config.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if tcp, ok := conn.(*net.TCPConn); ok {
			// Without this a dead network is still noticed, but only after many minutes.
			_ = limitSilence(tcp)
		}
		return conn, err
	}
	var err error
	m.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	return m, err
}

func limitSilence(conn *net.TCPConn) error {
	socket, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	return errors.Join(
		conn.SetKeepAliveConfig(net.KeepAliveConfig{Enable: true, Idle: deadPeer / 4, Interval: deadPeer / 4}),
		socket.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(deadPeer.Milliseconds()))
		}))
}

// Close disconnects.
func (m *Member) Close() {
	if m.heartbeat != nil {
		m.heartbeat.Close(context.Background())
	}
	m.pool.Close()
	if m.staged.Load() {
		m.parent.staged.Store(true)
	}
}

// ownConnection returns a connection that does not wait for one of the pool's.
func (s *Store) ownConnection(ctx context.Context) (*pgx.Conn, error) {
	return pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
}

// cutStalled ends the connections of members that fell silent inside a transaction,
// whose locks would hold up all others. A role may end only its own. A run's own
// session is spared: it sends no heartbeat while it finishes, and holds up nobody else.
func cutStalled(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = current_user AND starts_with(application_name, $1)
		  AND backend_xid IS NOT NULL AND wait_event_type = 'Client' AND state_change < now() - $2::interval
		  AND NOT EXISTS (SELECT FROM workers WHERE id = application_name AND `+heardOf+`)
		  AND pid NOT IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND classid = 'runs'::regclass AND objsubid = 2)`,
		memberPrefix, Lease)
	return err
}
