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

	IsLoneFile bool
	// These are set by [OpenBuilt].
	Built   bool
	Root    string
	Include []string
}

// File is one input. It may also stand for a folder or link that could not be
// followed; reading it then says why.
type File struct {
	Path   string        // inside the corpus, with slashes
	Format engine.Format // empty for a folder, and for a name without a known extension
	Target string        // the only one that it is measured for, if a RUN line says so

	flags    []string // of that line
	location string
	problem  error
}

// Open lists the corpus at root. With globs, it keeps the files that match any.
func Open(root string, include []string) (*Corpus, error) {
	c, err := list(root, include, false)
	switch {
	case err != nil || len(c.Files) > 0:
		return c, err
	case len(include) > 0:
		return nil, fmt.Errorf("no input in %q matches --include %q", root, include)
	case HoldsBuiltCode(root):
		return nil, fmt.Errorf("found no input to compile in %q, but it has built code; measure that with --engine built, or see it with bench inspect", root)
	}
	return nil, fmt.Errorf("found no input in %q; inputs end in %s", root, extensions)
}

func list(root string, include []string, built bool) (*Corpus, error) {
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
	w := walker{filter: filter, built: built, uses: map[fileID]int{}}
	if !info.IsDir() {
		w.addFile(root, name)
	} else if err := w.walk(root, "", []fs.FileInfo{info}); err != nil {
		return nil, fmt.Errorf("cannot open the corpus %q: %w", root, withoutPath(err))
	}
	slices.SortFunc(w.files, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	return &Corpus{Name: name, Files: w.files, IsLoneFile: !info.IsDir()}, nil
}

// withoutPath keeps stored reasons free of where the corpus happened to lie.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
