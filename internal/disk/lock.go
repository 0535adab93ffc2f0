// Package disk locks files between processes, and writes files that nobody may find half written.
// The kernel frees a lock when its holder dies.
package disk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// LockMode says whether others may hold a lock too.
type LockMode int

const (
	Exclusive LockMode = unix.LOCK_EX
	Shared    LockMode = unix.LOCK_SH
)

const pollInterval = 4 * time.Millisecond

// OpenLock creates the file if need be. It does not lock it.
func OpenLock(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600) }

// TryLock reports whether it got the lock.
func TryLock(f *os.File, mode LockMode) (bool, error) {
	switch err := unix.Flock(int(f.Fd()), int(mode)|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("locking %s: %w", f.Name(), err)
	}
	return true, nil
}

// AwaitLock polls, because a blocking flock cannot be cancelled.
func AwaitLock(ctx context.Context, f *os.File, mode LockMode) error {
	for {
		if locked, err := TryLock(f, mode); locked || err != nil {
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

// ReleaseLock unlocks the file and closes it.
func ReleaseLock(f *os.File) error {
	Unlock(f)
	return f.Close()
}
