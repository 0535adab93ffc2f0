package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	connectTimeout = 5 * time.Second
	// poolSize does not grow with the cores: workers hold a connection only briefly.
	poolSize = 8
)

// errBadAddress quotes nothing, since any part of a malformed address may be the password.
var errBadAddress = errors.New("the database address is not valid, or names a file that cannot be read; " +
	"write postgres://USER:PASSWORD@HOST:PORT/NAME with special characters percent-encoded, or key=value pairs")

var (
	settingName = regexp.MustCompile(`^[\w.]+$`)
	plainHost   = regexp.MustCompile(`^[\w./:-]+$`)
	// strayAt matches a URL whose password may have spilled into its host or path.
	strayAt = regexp.MustCompile(`://.*[/?#@].*@`)
)

func connect(ctx context.Context, address string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, errBadAddress
	}
	conn := &config.ConnConfig.Config
	for name := range conn.RuntimeParams {
		if !settingName.MatchString(name) {
			return nil, errBadAddress
		}
	}
	if strings.Contains(conn.Host, "@") && !strings.HasPrefix(conn.Host, "/") {
		return nil, errBadAddress
	}
	if !strings.Contains(address, "pool_max_conns") {
		config.MaxConns = poolSize
	}
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, errBadAddress
	}
	// The margin leaves time for a second host, or a second address of the first.
	limited, cancel := context.WithTimeout(ctx, conn.ConnectTimeout*3/2)
	defer cancel()
	if err := pool.Ping(limited); err != nil {
		pool.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, unreachable(address, conn, err)
	}
	return pool, nil
}

// unreachable words a failure to connect in one line. It does not wrap err, whose
// text repeats the address.
func unreachable(address string, conn *pgconn.Config, err error) error {
	wellFormed := plainHost.MatchString(conn.Host) && !strayAt.MatchString(address)
	safe := func(text string) bool {
		return wellFormed && (conn.Password == "" || !strings.Contains(text, conn.Password))
	}
	place := ""
	if _, server := pgconn.NetworkAddress(conn.Host, conn.Port); safe(server) {
		place = " at " + server
	}
	cause := knownCause(err)
	if cause == "" {
		cause = "check its address and TLS settings"
		lines := strings.Split(cmp.Or(errors.Unwrap(err), err).Error(), "\n")
		if last := lines[len(lines)-1]; safe(last) {
			cause = last
		}
	}
	return fmt.Errorf("cannot connect to the database%s: %s", place, cause)
}

// knownCause describes the usual failures without quoting anything.
func knownCause(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code {
		case "28P01":
			return "the user or password is wrong"
		case "28000":
			return "the server does not admit this user from here"
		case "3D000":
			return "the server has no database of that name"
		case "53300":
			return "the server has too many connections"
		case "57P03":
			return "the server is starting or stopping"
		case "42704", "22023":
			return "the server does not accept a setting in the address"
		}
		return "the server refused with SQLSTATE " + refusal.Code
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host name does not resolve"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded) {
		return "it did not answer in time"
	}
	return ""
}
