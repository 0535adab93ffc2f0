package disk

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// WriteWhole never leaves a part of the content under the final name.
func WriteWhole(name string, content []byte) error {
	partial := filepath.Join(filepath.Dir(name), "."+rand.Text()+".partial")
	defer os.Remove(partial)
	if err := os.WriteFile(partial, content, 0o666); err != nil {
		return err
	}
	return os.Rename(partial, name)
}
