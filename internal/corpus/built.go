package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/launch"
)

// OpenBuilt lists the files at root that may hold built code. That is nearly all, since a program can have any name.
// Globs are kept for later: they also select Triton's entries by name, which only reading them tells.
func OpenBuilt(root string, include []string) (*Corpus, error) {
	c, err := list(root, include, true)
	if err != nil {
		return nil, err
	}
	c.Built, c.Root, c.Include = true, root, include
	return c, nil
}

// HoldsBuiltCode reports whether any file at root is named as built code is.
func HoldsBuiltCode(root string) bool {
	c, err := OpenBuilt(root, nil)
	return err == nil && slices.ContainsFunc(c.Files, func(f File) bool { return inputfile.BuiltKindOf(f.Path) != inputfile.NotBuilt })
}

// mayBeBuilt leaves out the compressed files that are not named as built code is.
func mayBeBuilt(name string) bool {
	_, compression := inputfile.CutCompression(name)
	return compression == "" || inputfile.BuiltKindOf(name) != inputfile.NotBuilt
}

// looksBuilt reports whether a path that cannot be opened may have been built code, or a folder with some.
func looksBuilt(name string) bool {
	return inputfile.BuiltKindOf(name) != inputfile.NotBuilt || path.Ext(name) == ""
}

// Opened is a file of built code. It is read in place, unless it is compressed.
type Opened struct {
	*io.SectionReader
	file *os.File
}

// Close releases the file.
func (o Opened) Close() {
	if o.file != nil {
		o.file.Close()
	}
}

// ErrNotBuilt is the error for a path that cannot be opened, and is not named as built code is.
var ErrNotBuilt = errors.New("it is not built code")

// OpenBuilt opens a file of any size. An error concerns this file alone, and does not name it.
func (f File) OpenBuilt() (Opened, error) {
	if f.problem != nil {
		return Opened{}, f.problem
	}
	if _, compression := inputfile.CutCompression(f.Path); compression != "" {
		content, err := f.content()
		if err != nil {
			return Opened{}, fmt.Errorf("cannot read the file: %w", withoutPath(err))
		}
		return Opened{SectionReader: io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))}, nil
	}
	file, size, err := openRegular(f.location)
	isNamedSo := inputfile.BuiltKindOf(f.Path) != inputfile.NotBuilt
	switch {
	case err == nil:
		return Opened{io.NewSectionReader(file, 0, size), file}, nil
	case isNamedSo, errors.Is(err, fs.ErrPermission) && looksBuilt(f.Path):
		return Opened{}, fmt.Errorf("cannot read the file: %w", withoutPath(err))
	}
	return Opened{}, ErrNotBuilt
}

// IsUnlisted reports whether it stands for a folder or a link that could not be followed.
func (f File) IsUnlisted() bool { return f.problem != nil }

// WithoutAliases keeps one path to each file, such as libfoo.so of those to libfoo.so.1.2. It is the first in the given order.
func WithoutAliases(files []File, compare func(a, b string) int) []File {
	files = slices.Clone(files)
	slices.SortFunc(files, func(a, b File) int { return compare(a.Path, b.Path) })
	seen := map[fileID]bool{}
	return slices.DeleteFunc(files, func(f File) bool {
		info, err := os.Stat(f.location)
		if err != nil || f.IsInTritonEntry() { // the same code may be launched in several ways
			return false
		}
		isAlias := seen[idOf(info)]
		seen[idOf(info)] = true
		return isAlias
	})
}

// TritonEntry is one compiled variant in a Triton cache.
type TritonEntry struct {
	// Path is the cache's folder, and then a name that tells the entry from others. See [inputfile.TritonEntry].
	// It is the file's own path if there is no launch file, or if the file is the whole corpus.
	Path     string
	Launches []engine.Launch // none without a launch file
}

var (
	tritonCode = []string{".hsaco", ".amdgcn"}
	// tritonIR has the forms in the order in which they serve to name an entry.
	tritonIR = []string{".ttir", ".ttgir"}
)

func extensionOf(name string) string {
	plain, _ := inputfile.CutCompression(name)
	return strings.ToLower(path.Ext(plain))
}

// beside returns the file that has the same stem and one of the extensions, compressed or not.
func (f File) beside(extensions ...string) (File, bool) {
	stem := strings.TrimSuffix(launchPath(f.location), ".json")
	for _, extension := range extensions {
		for _, compression := range []string{"", ".gz", ".zst"} {
			location := stem + extension + compression
			if _, err := os.Lstat(location); err == nil {
				return File{Path: path.Base(location), location: location}, true
			}
		}
	}
	return File{}, false
}

// IsInTritonEntry reports whether the file is named as Triton's code is, and has a .json or Triton's IR beside it.
func (f File) IsInTritonEntry() bool {
	if !slices.Contains(tritonCode, extensionOf(f.Path)) || f.problem != nil {
		return false
	}
	_, found := f.beside(".json", ".ttir", ".ttgir", ".llir")
	return found
}

// TritonEntry returns the entry that a file of code belongs to, or nil. isAlone says that the file is the whole corpus.
func (f File) TritonEntry(isAlone bool) (*TritonEntry, error) {
	if !f.IsInTritonEntry() {
		return nil, nil
	}
	_, hasIR := f.beside(".ttir", ".ttgir", ".llir")
	text, launches, err := f.launchFile(hasIR || extensionOf(f.Path) == ".amdgcn")
	switch {
	case err != nil:
		return nil, err
	case launches == nil && !hasIR:
		return nil, nil
	case launches == nil, isAlone:
		return &TritonEntry{f.Path, launches}, nil
	}
	name, err := f.entryPath(text)
	return &TritonEntry{name, launches}, err
}

func (f File) entryPath(launchFile []byte) (string, error) {
	var ttir []byte
	if source, found := f.beside(tritonIR...); found {
		var err error
		if ttir, err = source.content(); err != nil {
			return "", fmt.Errorf("cannot read %s, which has its tile shapes: %w", source.Path, withoutPath(err))
		}
	}
	cache := path.Dir(path.Dir(f.Path))
	return path.Join(cache, launch.EntryName(launchFile, string(ttir))), nil
}

// EntryWithoutCode returns the entry whose launch file this is, if that is for AMDGPU and has no code beside it; or nil.
func (f File) EntryWithoutCode() *TritonEntry {
	if extensionOf(f.Path) != ".json" || f.problem != nil {
		return nil
	}
	if _, found := f.beside(tritonCode...); found {
		return nil
	}
	if _, found := f.beside(tritonIR...); !found {
		return nil
	}
	_, compression := inputfile.CutCompression(f.Path)
	text, _ := readLaunchFile(f.location, compression) // what cannot be read does not parse
	l, err := launch.Parse(text)
	if err != nil || !strings.HasPrefix(l.Target, "gfx") {
		return nil
	}
	name, err := f.entryPath(text)
	if err != nil {
		name = f.Path
	}
	return &TritonEntry{name, []engine.Launch{l}}
}
