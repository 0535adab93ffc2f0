package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A process that is killed cannot remove its temporary files. So each scratch folder is locked
// while it is in use, and the next process removes those whose lock the kernel has freed.

const scratchPrefix = ".bench-scratch-"

// Scratch is a temporary folder.
type Scratch struct {
	Path string
	lock *os.File
}

// swept holds the parents that this process has cleared.
var swept sync.Map

// NewScratch makes one in parent, or in the system's temporary folder if that is empty.
func NewScratch(parent string) (Scratch, error) {
	SweepScratch(parent)
	for {
		path, err := os.MkdirTemp(parent, scratchPrefix)
		if err != nil {
			return Scratch{}, err
		}
		lock, err := claimScratch(path)
		if lock != nil || err != nil {
			return Scratch{path, lock}, err
		}
		// Another process took it for a leftover, in the instant before we had locked it.
	}
}

// Remove deletes the folder with all that it holds.
func (s Scratch) Remove() {
	os.RemoveAll(s.Path)
	ReleaseLock(s.lock)
}

// claimScratch returns the folder, locked, or nil if it is another's or has gone.
func claimScratch(path string) (*os.File, error) {
	lock, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	locked, err := TryLock(lock, Exclusive)
	if _, gone := os.Lstat(path); !locked || gone != nil {
		lock.Close()
		return nil, err
	}
	return lock, nil
}

// SweepScratch removes what killed processes left in parent. Only the first call of a process looks.
func SweepScratch(parent string) {
	if parent == "" {
		parent = os.TempDir()
	}
	if _, done := swept.LoadOrStore(parent, true); done {
		return
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		if lock, _ := claimScratch(path); lock != nil {
			Scratch{path, lock}.Remove()
		}
	}
}
