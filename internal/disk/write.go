package disk

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// WriteWhole never leaves a part of the content under the final name.
func WriteWhole(name string, content []byte) error {
	scratch, err := NewScratch(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer scratch.Remove()
	partial := filepath.Join(scratch.Path, "partial")
	if err := os.WriteFile(partial, content, 0o666); err != nil {
		return err
	}
	return os.Rename(partial, name)
}

// RenameToNew fails if there is a file of the new name, however recently it came.
func RenameToNew(old, new string) error {
	err := unix.Renameat2(unix.AT_FDCWD, old, unix.AT_FDCWD, new, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) { // as on NFS, which has links instead
		return os.Link(old, new)
	}
	return err
}

// IsNearlyFull reports whether the file system of a path has less than so many bytes free.
func IsNearlyFull(path string, least uint64) bool {
	var stat unix.Statfs_t
	return unix.Statfs(path, &stat) == nil && stat.Blocks > 0 && stat.Bavail*uint64(stat.Bsize) < least
}

// IsSameFile reports whether two paths lead to one file that exists.
func IsSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
