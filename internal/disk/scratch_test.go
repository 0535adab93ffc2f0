package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAbandonedScratchIsSwept(t *testing.T) {
	parent := t.TempDir()
	var folders [2]Scratch
	for i := range folders {
		var err error
		if folders[i], err = NewScratch(parent); err != nil {
			t.Fatal(err)
		}
		if err := WriteWhole(filepath.Join(folders[i].Path, "input.ll"), []byte("text")); err != nil {
			t.Fatal(err)
		}
	}
	abandoned, used := folders[0], folders[1]
	defer used.Remove()
	ReleaseLock(abandoned.lock) // as the kernel does for a process that is killed
	swept.Clear()
	SweepScratch(parent)
	if left, _ := os.ReadDir(parent); len(left) != 1 || left[0].Name() != filepath.Base(used.Path) {
		t.Errorf("%v are left, want only %s", left, used.Path)
	}
}
