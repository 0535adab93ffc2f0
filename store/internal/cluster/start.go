package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/occubench/occubench/internal/disk"
)

const (
	superuser  = "bench"
	port       = "5432" // only a part of the socket's name
	socketName = ".s.PGSQL." + port
	walSegment = 16 << 20
	// childDir is how a child reaches the folder, even below a parent that only root may enter.
	childDir = "/proc/self/fd/3"
)

// ensureRunning adopts a live server or starts one. A server that is still
// recovering is waited for, and one that is shutting down is replaced.
func (c *Cluster) ensureRunning(ctx context.Context) error {
	// If the server crashed just after it had rolled back the making of an unlogged table, as in a migration
	// or a restore, its recovery fails once with "File exists". The next one finds what it needs.
	const mostStarts = 2
	starts := 0
	return poll(ctx, func() (bool, error) {
		claim, err := c.claim()
		if err != nil {
			return false, err
		}
		if claim == nil {
			return c.acceptsSessions(ctx)
		}
		defer claim.Close()
		if starts == mostStarts {
			log, _ := os.ReadFile(c.logPath())
			cause := complaint(string(log))
			// On a full disk the server cannot even write why.
			if disk.IsNearlyFull(c.path(""), walSegment) {
				cause = strings.TrimSuffix("its disk is full, so free some space; "+cause, "; ")
			}
			return false, fmt.Errorf("the server did not start: %s", cause)
		}
		starts++
		return false, c.start(claim)
	})
}

// claim returns the folder, locked, or nil while a server holds it.
func (c *Cluster) claim() (*os.File, error) {
	dir, err := os.Open(c.socketDir())
	if err != nil {
		return nil, err
	}
	free, err := disk.TryLock(dir, disk.Exclusive)
	if !free {
		dir.Close()
		return nil, err
	}
	return dir, nil
}

func (c *Cluster) acceptsSessions(ctx context.Context) (bool, error) {
	const cannotConnectNow = "57P03"
	config, err := pgconn.ParseConfig(c.ConnString())
	if err != nil {
		return false, err
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err == nil {
		return true, conn.Close(ctx)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != cannotConnectNow {
		return false, refusal
	}
	return false, nil
}

func (c *Cluster) start(claim *os.File) error {
	if _, err := os.Stat(c.path("data")); errors.Is(err, fs.ErrNotExist) {
		if err := c.create(claim); err != nil {
			return err
		}
	}
	binaries, err := c.binaries()
	if err != nil {
		return err
	}
	c.removeStaleLocks()
	log, err := os.OpenFile(c.logPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	server, err := command(claim, filepath.Join(binaries, "postgres"),
		"-D", childDir+"/data", "-k", childDir, "-p", port, "-c", "listen_addresses=", "-c", "max_connections=200", "-c", "jit=off")
	if err != nil {
		return err
	}
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		return err
	}
	go server.Wait() // only to reap it
	return nil
}

// create works under another name, so that half a data directory is never started.
func (c *Cluster) create(claim *os.File) error {
	binaries, err := newestBinaries()
	if err != nil {
		return err
	}
	if err := os.RemoveAll(c.path("new")); err != nil {
		return err
	}
	initdb, err := command(claim, filepath.Join(binaries, "initdb"),
		"-D", childDir+"/new", "--username", superuser, "--auth", "trust", "--encoding", "UTF8", "--locale", "C")
	if err != nil {
		return err
	}
	var diagnostics strings.Builder
	initdb.Stderr = &diagnostics
	if err := initdb.Run(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, complaint(diagnostics.String()))
	}
	return os.Rename(c.path("new"), c.path("data"))
}

// removeStaleLocks clears up after a killed server. PostgreSQL would refuse to
// start if its process id lives on, in a zombie or in an unrelated program.
func (c *Cluster) removeStaleLocks() {
	for _, name := range []string{"data/postmaster.pid", socketName + ".lock"} {
		text, err := os.ReadFile(c.path(name))
		if err != nil {
			continue
		}
		pid, _, _ := strings.Cut(string(text), "\n")
		stat, _ := os.ReadFile("/proc/" + pid + "/stat")
		// A server that was started by hand holds no claim, and must keep its locks.
		_, state, isServer := strings.Cut(string(stat), " (postgres) ")
		isZombie := strings.HasPrefix(state, "Z")
		if !isServer || isZombie {
			os.Remove(c.path(name))
		}
	}
}

// command prepares a child that inherits the claim, in a session of its own, where
// Ctrl-C does not reach it.
func command(claim *os.File, program string, args ...string) (*exec.Cmd, error) {
	account, err := serverAccount(claim)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	cmd.ExtraFiles = []*os.File{claim}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: account}
	return cmd, nil
}

// complaint picks the line of a log that says what went wrong.
func complaint(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	for _, line := range lines {
		if strings.Contains(line, "FATAL:  the database system is") {
			continue // the answer to our own asking whether it is ready
		}
		if strings.Contains(line, "FATAL:") || strings.Contains(line, "PANIC:") || strings.Contains(line, "error:") {
			return line
		}
	}
	return lines[len(lines)-1]
}
