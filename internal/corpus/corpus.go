// Package corpus finds the files of a corpus, and reads them as engines want them.
package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/occubench/occubench/engine"
)

const extensions = ".mir, .ll, .llir or .bc, optionally with .gz or .zst"

// Corpus is a folder of inputs, or a single one.
type Corpus struct {
	Name  string
	Files []File // ordered by path
}

// File is one input. It may also stand for a folder or link that could not be
// followed; reading it then says why.
type File struct {
	Path   string        // inside the corpus, with slashes
	Format engine.Format // empty for a folder, and for a name without a known extension

	location string
	problem  error
}

// Open lists the corpus at root. With globs, it keeps the files that match any.
func Open(root string, include []string) (*Corpus, error) {
	filter, err := newFilter(include)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, fmt.Errorf("cannot open the corpus %q: %w", root, withoutPath(err))
	}
	absolute, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	name := filepath.Base(absolute)
	w := walker{filter: filter, uses: map[folderID]int{}}
	if !info.IsDir() {
		w.addFile(root, name)
	} else if err := w.walk(root, "", []fs.FileInfo{info}); err != nil {
		return nil, fmt.Errorf("cannot open the corpus %q: %w", root, withoutPath(err))
	}
	switch {
	case len(w.files) > 0:
		slices.SortFunc(w.files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
		return &Corpus{Name: name, Files: w.files}, nil
	case len(include) > 0:
		return nil, fmt.Errorf("no input in %q matches --include %q", root, include)
	}
	return nil, fmt.Errorf("found no input in %q; inputs end in %s", root, extensions)
}

// withoutPath keeps stored reasons free of where the corpus happened to lie.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
