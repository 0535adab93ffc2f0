package cluster

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/occubench/occubench/internal/disk"
)

// stop asks for a fast shutdown, and waits until every server process has ended.
func (c *Cluster) stop(ctx context.Context) error {
	signalled := false
	return poll(ctx, func() (bool, error) {
		claim, err := c.claim()
		if err != nil {
			return false, err
		}
		if claim != nil {
			return true, disk.ReleaseLock(claim)
		}
		if signalled {
			return false, nil
		}
		pid, err := c.serverPID()
		if err != nil {
			return false, nil // it is not listening yet, or no longer
		}
		if pid == 0 {
			return true, nil // it runs in another container, out of our reach
		}
		signalled = true
		if err := unix.Kill(pid, unix.SIGINT); !errors.Is(err, unix.ESRCH) {
			return false, os.NewSyscallError("kill", err)
		}
		return false, nil
	})
}

// serverPID asks the kernel who listens on the socket. A pid file could name an
// unrelated process.
func (c *Cluster) serverPID() (int, error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(socket)
	if err := unix.Connect(socket, &unix.SockaddrUnix{Name: c.socketDir() + "/" + socketName}); err != nil {
		return 0, err
	}
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(peer.Pid), nil
}
