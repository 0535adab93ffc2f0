package corpus

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/occubench/occubench/internal/inputfile"
)

type walker struct {
	filter filter
	built  bool // it lists built code
	files  []File
	uses   map[fileID]int
}

type fileID struct{ device, inode uint64 }

func idOf(info fs.FileInfo) fileID {
	stat := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(stat.Dev), stat.Ino}
}

// overused counts a path to a folder. A few links among folders can make countless paths.
func (w *walker) overused(folder fs.FileInfo) bool {
	id := idOf(folder)
	w.uses[id]++
	return w.uses[id] > maxFolderUses
}

// walk lists a folder, following links. One that leads back to a folder in
// ancestors is passed over, since the files there are listed already.
func (w *walker) walk(location, inside string, ancestors []fs.FileInfo) error {
	entries, err := os.ReadDir(location)
	for _, entry := range entries {
		// filepath.Join would resolve ".." by the text alone, which is wrong after a link.
		location, inside := location+"/"+entry.Name(), path.Join(inside, entry.Name())
		if !entry.IsDir() && entry.Type()&fs.ModeSymlink == 0 {
			w.addFile(location, inside)
			continue
		}
		info, err := os.Stat(location)
		switch {
		case err != nil && entry.IsDir():
			w.addUnlistedFolder(inside, err)
		case err != nil:
			w.addBrokenLink(inside, err)
		case !info.IsDir():
			w.addFile(location, inside)
		case slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			// Its files are listed already.
		case w.overused(info):
			w.addUnlistedFolder(inside, fmt.Errorf("links lead to it by more than the limit of %d paths", maxFolderUses))
		default:
			if err := w.walk(location, inside, append(ancestors, info)); err != nil {
				w.addUnlistedFolder(inside, err)
			}
		}
	}
	return err
}

func (w *walker) addFile(location, inside string) {
	if format := inputfile.Format(inside); w.built && mayBeBuilt(inside) || !w.built && format != "" && w.filter.matches(inside) {
		w.files = append(w.files, File{Path: inside, Format: format, location: location})
	}
}

// addUnlistedFolder keeps a folder that may hide a wanted input, whatever its own name ends in.
func (w *walker) addUnlistedFolder(inside string, err error) {
	if w.filter.matches(inside) || w.filter.mayMatchBelow(inside) {
		w.files = append(w.files, File{Path: inside, problem: fmt.Errorf("cannot list the folder: %w", withoutPath(err))})
	}
}

// addBrokenLink keeps a link that may have led to a wanted input, or to a folder with one. A link
// that is named like an input is taken for a file, unless a glob names a path through it.
func (w *walker) addBrokenLink(inside string, err error) {
	if w.built && !looksBuilt(inside) {
		return
	}
	format := inputfile.Format(inside)
	mayHideInputs := format == "" && w.filter.mayMatchBelow(inside) || w.filter.namesPathThrough(inside)
	if w.filter.matches(inside) || mayHideInputs {
		w.files = append(w.files, File{Path: inside, Format: format, problem: fmt.Errorf("cannot follow the link: %w", withoutPath(err))})
	}
}
