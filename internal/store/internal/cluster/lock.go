package cluster

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func openLock(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

// tryLock reports whether it got the lock.
func tryLock(f *os.File, mode int) (bool, error) {
	err := unix.Flock(int(f.Fd()), mode|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, os.NewSyscallError("flock", err)
}

// awaitLock polls, because a blocking flock cannot be cancelled.
func awaitLock(ctx context.Context, f *os.File, mode int) error {
	return poll(ctx, func() (bool, error) { return tryLock(f, mode) })
}

// unlock does not rely on closing, since a child between fork and exec shares the lock.
func unlock(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_UN) }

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
