// Package cluster keeps a private PostgreSQL server running for as long as any
// process uses it.
//
// Three file locks, which the kernel frees when their holders die, coordinate the
// processes. The gate admits one at a time to start or stop the server. Every user
// shares the users lock, so whoever can take it alone is the last. The server
// inherits a lock on its folder, which is therefore free only when it has ended.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/occubench/occubench/internal/disk"
)

// patience bounds starting and stopping, which can include a recovery or a checkpoint.
const patience = 2 * time.Minute

// Cluster is one process's use of the cluster.
type Cluster struct {
	home  string
	dir   *os.File // holds the data directory and the socket
	gate  *os.File
	users *os.File
}

// Join creates and starts the cluster under home as needed, and returns once it
// accepts sessions.
func Join(ctx context.Context, home string) (*Cluster, error) {
	c := &Cluster{home: home}
	if err := c.join(ctx); err != nil {
		c.closeFiles()
		return nil, fmt.Errorf("the private database in %s: %w", home, err)
	}
	return c, nil
}

func (c *Cluster) join(ctx context.Context) (err error) {
	if err := os.MkdirAll(c.path(""), 0o700); err != nil {
		return err
	}
	c.dir, err = os.Open(c.path(""))
	if err != nil {
		return err
	}
	c.gate, err = disk.OpenLock(filepath.Join(c.home, "postgres.gate"))
	if err != nil {
		return err
	}
	c.users, err = disk.OpenLock(filepath.Join(c.home, "postgres.users"))
	if err != nil {
		return err
	}
	ctx, cancel := withPatience(ctx)
	defer cancel()
	if err := disk.AwaitLock(ctx, c.gate, disk.Exclusive); err != nil {
		return err
	}
	defer disk.Unlock(c.gate)
	if err := disk.AwaitLock(ctx, c.users, disk.Shared); err != nil {
		return err
	}
	if err := c.ensureRunning(ctx); err != nil {
		cleanup, cancel := withPatience(context.Background())
		defer cancel()
		// The first error explains more than a failure to tidy up after it.
		_ = c.stopIfLast(cleanup)
		return err
	}
	return nil
}

// ConnString is the cluster's address, for this process only. It goes through a
// file descriptor, because the path of a socket is limited to 107 bytes.
func (c *Cluster) ConnString() string { return connString(c.socketDir()) }

func connString(socketDir string) string {
	return fmt.Sprintf("host=%s port=%s user=%s dbname=postgres sslmode=disable target_session_attrs=any options=''",
		socketDir, port, superuser)
}

// Leave ends this use of the cluster, and stops the server if it was the last.
func (c *Cluster) Leave() error {
	defer c.closeFiles()
	ctx, cancel := withPatience(context.Background())
	defer cancel()
	err := disk.AwaitLock(ctx, c.gate, disk.Exclusive)
	if err == nil {
		defer disk.Unlock(c.gate)
		err = c.stopIfLast(ctx)
	}
	if err != nil {
		return fmt.Errorf("stopping the private database in %s: %w", c.home, err)
	}
	return nil
}

// Revive starts the server again if it has died. It is safe for concurrent use.
func (c *Cluster) Revive(ctx context.Context) error {
	visitor, err := Join(ctx, c.home)
	if err != nil {
		return err
	}
	return visitor.Leave()
}

func (c *Cluster) stopIfLast(ctx context.Context) error {
	defer disk.Unlock(c.users)
	last, err := disk.TryLock(c.users, disk.Exclusive)
	if !last {
		return err
	}
	return c.stop(ctx)
}

func (c *Cluster) closeFiles() {
	for _, f := range []*os.File{c.users, c.gate, c.dir} {
		if f != nil {
			f.Close()
		}
	}
}

func (c *Cluster) path(name string) string { return filepath.Join(c.home, "postgres", name) }
func (c *Cluster) logPath() string         { return filepath.Join(c.home, "postgres.log") }
func (c *Cluster) socketDir() string       { return fmt.Sprintf("/proc/self/fd/%d", c.dir.Fd()) }

func withPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, errors.New("gave up waiting for the server; see postgres.log there"))
}

// poll repeats step until it is done or fails.
func poll(ctx context.Context, step func() (done bool, err error)) error {
	for {
		if done, err := step(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(4 * time.Millisecond):
		}
	}
}
