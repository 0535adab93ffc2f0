// Package sample holds the demo's corpus: small GPU kernels as LLVM IR that
// llc 15 to 22 compile for any processor. Their OpenCL C sources are in src.
package sample

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

//go:generate ./generate.sh

// MIRTarget is the processor that the frozen copy is for.
const MIRTarget = "gfx906"

//go:embed kernels/*.ll frozen/*.mir.gz built
var files embed.FS

// Write puts the corpus in dir, creating it if need be. It replaces files of
// the same names and leaves others alone.
func Write(dir string) error { return write("kernels", dir) }

// WriteMIR is [Write] for a copy frozen as MIR, which the native engine takes without LLVM.
func WriteMIR(dir string) error { return write("frozen", dir) }

// WriteBuilt is [Write] for the assembly of a few kernels, in the folders before and after. One kernel was edited in between.
func WriteBuilt(dir string) (before, after string, err error) {
	before, after = filepath.Join(dir, "before"), filepath.Join(dir, "after")
	return before, after, errors.Join(write("built/before", before), write("built/after", after))
}

func write(folder, dir string) error {
	err := fs.WalkDir(files, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(dir, 0o777)
		}
		text, err := files.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, path.Base(name)), text, 0o666)
	})
	if err != nil {
		return fmt.Errorf("writing the sample corpus: %w", err)
	}
	return nil
}
