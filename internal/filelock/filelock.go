// Package filelock takes locks on files, which the kernel frees when their holders die.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Mode says whether others may hold a lock too.
type Mode int

const (
	Exclusive Mode = unix.LOCK_EX
	Shared    Mode = unix.LOCK_SH
)

const pollInterval = 4 * time.Millisecond

// Open creates the file if need be. It does not lock it.
func Open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600) }

// Try reports whether it got the lock.
func Try(f *os.File, mode Mode) (bool, error) {
	switch err := unix.Flock(int(f.Fd()), int(mode)|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("locking %s: %w", f.Name(), err)
	}
	return true, nil
}

// Await polls, because a blocking flock cannot be cancelled.
func Await(ctx context.Context, f *os.File, mode Mode) error {
	for {
		if locked, err := Try(f, mode); locked || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}

// Unlock does not rely on closing, since a child between fork and exec shares the lock.
func Unlock(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_UN) }

// Release unlocks the file and closes it.
func Release(f *os.File) error {
	Unlock(f)
	return f.Close()
}
