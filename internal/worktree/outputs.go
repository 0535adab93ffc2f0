package worktree

// A work tree lasts, and no build system removes what it has stopped making. So a kernel that a
// commit deletes would be measured for ever, and a Triton cache would hold each edit's entry.
//
// Before a build we therefore remove the files that would be measured, and nothing else. For the corpus
// build/libk.so that costs one link, and for a Triton cache its kernels' compilation. If the build does not
// make one of them again, the commit has dropped it, or else a stamp file has told the build that there
// is nothing to do. Only a build in a clean tree can tell which, so that follows.
//
// The same goes for a compiler and its plugins: a script that hides a failed step, or a commit that
// moves the program, would leave the old one to be measured.
//
// A corpus outside the tree is not ours to delete. There, a folder must hold only what the build has written.
// Files behind a link that leads out of the tree, or in a repository within it, are taken as they are.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/git"
	"github.com/occubench/occubench/internal/inspect"
)

// Output is a corpus that the build makes, for the engine built. The path is as in bench.toml.
type Output struct {
	Path    string
	Include []string
}

// leftover is a file that would be measured, as it was before a build.
type leftover struct {
	inspect.Origin
	output   int    // the index of its corpus
	location string // on disk
	info     os.FileInfo
	inTree   bool
}

// findLeftovers lists what the corpora hold now. One that cannot be opened holds nothing.
func (t *Tree) findLeftovers(ctx context.Context, outputs []Output) ([]leftover, error) {
	var found []leftover
	for i, output := range outputs {
		files, err := corpus.OpenBuilt(t.engine.CorpusIn(t.path, output.Path), output.Include)
		if err != nil {
			continue
		}
		_, inTree := t.pathInTree(files.Root)
		if files.IsLoneFile && !inTree {
			continue // each build replaces it, or finds it up to date
		}
		origins, err := inspect.Origins(ctx, files, runtime.GOMAXPROCS(0))
		if err != nil {
			return nil, err
		}
		for _, origin := range origins {
			l := leftover{Origin: origin, output: i, location: files.Root, inTree: inTree}
			if !files.IsLoneFile {
				l.location = filepath.Join(files.Root, origin.File)
			}
			l.info, _ = os.Stat(l.location)
			found = append(found, l)
		}
	}
	return found, nil
}

// findPrograms lists the executable files in the tree that the engine's command names, or that its wrapper would run now.
func (t *Tree) findPrograms(ctx context.Context, timeout time.Duration) (found []leftover) {
	var locations []string
	for _, path := range t.engine.RelativePaths() {
		locations = append(locations, filepath.Join(t.path, path))
	}
	// An engine that does not start has left nothing that could be measured.
	e, _ := engines.Open(ctx, t.engine.CommandIn(t.path), timeout)
	if compiler, isLLC := e.(*llc.Engine); isLLC {
		locations = append(locations, compiler.BackEnd()...)
	}
	for _, location := range locations {
		info, err := os.Stat(location)
		folder, inTree := t.pathInTree(filepath.Dir(location))
		if err == nil && inTree && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			found = append(found, leftover{Origin: inspect.Origin{Path: filepath.Join(folder, filepath.Base(location))}, location: location})
		}
	}
	return found
}

func (l leftover) isGone() bool {
	_, err := os.Stat(l.location)
	return err != nil
}

// pathInTree returns where a location leads, from the top of the tree.
func (t *Tree) pathInTree(location string) (path string, inTree bool) {
	top, _ := filepath.EvalSymlinks(t.path)
	absolute, _ := filepath.Abs(location)
	resolved, _ := filepath.EvalSymlinks(absolute)
	path, err := filepath.Rel(top, resolved)
	return path, err == nil && filepath.IsLocal(path)
}

// removeLeftovers leaves the deleting to git, which keeps tracked files and follows no link.
func (t *Tree) removeLeftovers(ctx context.Context, leftovers []leftover) error {
	var paths []string
	for _, l := range leftovers {
		for _, location := range l.parts() {
			folder, inTree := t.pathInTree(filepath.Dir(location))
			if inTree {
				paths = append(paths, ":(literal)"+filepath.Join(folder, filepath.Base(location)))
			}
		}
	}
	slices.Sort(paths)
	const mostArguments = 500
	for some := range slices.Chunk(slices.Compact(paths), mostArguments) {
		if _, err := git.Repo(t.path).Run(ctx, append([]string{"clean", "--quiet", "-x", "--force", "--"}, some...)...); err != nil {
			return err
		}
	}
	return nil
}

// parts returns the files that go with it: the library that it is a link to, or all of its Triton entry.
// Triton would take what is left of an entry for a whole one.
func (l leftover) parts() []string {
	parts := []string{l.location}
	if target, err := filepath.EvalSymlinks(l.location); err == nil {
		parts = append(parts, target)
	}
	if !l.IsTriton {
		return parts
	}
	folder, name := filepath.Split(l.location)
	stem := strings.TrimSuffix(name, filepath.Ext(name)) + "."
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(strings.TrimPrefix(entry.Name(), "__grp__"), stem) {
			parts = append(parts, filepath.Join(folder, entry.Name()))
		}
	}
	return parts
}

// firstMissing returns the name of something that the tree had before a build and lacks after it, or "".
func firstMissing(before, after []leftover) string {
	type name struct {
		output int
		path   string
	}
	made := map[name]bool{}
	for _, l := range after {
		made[name{l.output, l.Path}] = true
	}
	for _, l := range before {
		if l.inTree && !made[name{l.output, l.Path}] {
			return l.Path
		}
	}
	return ""
}

// checkRewritten fails if a corpus outside the tree has a file that the build has not touched.
func checkRewritten(before []leftover) error {
	changed := func(info os.FileInfo) syscall.Timespec { return info.Sys().(*syscall.Stat_t).Ctim }
	for _, l := range before {
		now, err := os.Stat(l.location)
		if !l.inTree && err == nil && os.SameFile(l.info, now) && changed(l.info) == changed(now) {
			return fmt.Errorf("the build did not write %s, so that may be another commit's code; bench deletes nothing outside "+
				"its work tree, so have build empty that corpus, or put the corpus inside the repository", l.location)
		}
	}
	return nil
}
