// Package inspect gathers the kernels of a corpus of built code. It gives each one file, whatever
// forms and copies of it there are, and works out its figures. It serves bench alone.
package inspect

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/targets"
)

// Catalog is what a corpus holds. It has the metadata of every kernel, and none of their code.
type Catalog struct {
	Targets []string // sorted
	Files   []*File  // ordered by target and path
}

// File is the kernels of one path for one target.
type File struct {
	Target, Path string
	// InputHash changes whenever a kernel of the file does, and not with host code or debug information.
	// It is empty for a path that could not be listed.
	InputHash string

	isUnlisted bool
	kernels    []*kernel      // with distinct names
	problem    *built.Problem // with a part of it, or all
	// isPartial is set if llvm-objdump has failed on it, which it may not do the next time.
	isPartial bool
}

// kernel is a kernel, and where it is read from.
type kernel struct {
	*built.Kernel
	source *source
	object *kernel // the machine code that it stands for, if it is assembly
}

// Survey reads the metadata of a corpus. It keeps the targets that any filter selects, or all without filters.
// What is wrong with a file is a result. It is an error if there is no result, or none for one of the filters.
func Survey(ctx context.Context, c *corpus.Corpus, filters []string, jobs int) (*Catalog, error) {
	catalog, met, err := survey(ctx, c, filters, jobs)
	if err != nil {
		return nil, err
	}
	return catalog, checkFound(catalog.Targets, met, filters, c)
}

// survey also returns all the targets that it met.
func survey(ctx context.Context, c *corpus.Corpus, filters []string, jobs int) (catalog *Catalog, met []string, err error) {
	sources, err := readSources(ctx, c, filters, jobs)
	if err != nil {
		return nil, nil, err
	}
	files := fileSet{}
	for _, s := range sources {
		met = append(met, s.Targets...)
	}
	met = slices.Compact(slices.Sorted(slices.Values(met)))
	for _, k := range countOnce(sources) {
		f := files.get(k.Target, k.path)
		f.kernels = append(f.kernels, k.kernel)
	}
	files.separateTwins()
	files.addProblems(sources, met, filters)

	catalog = &Catalog{Files: slices.SortedFunc(maps.Values(files), func(a, b *File) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Path, b.Path))
	})}
	for _, f := range catalog.Files {
		f.InputHash = f.hash()
		catalog.Targets = append(catalog.Targets, f.Target)
	}
	catalog.Targets = slices.Clone(slices.Compact(catalog.Targets))
	return catalog, met, nil
}

func selects(filters []string, target string) bool {
	return len(filters) == 0 || slices.ContainsFunc(filters, func(filter string) bool { return targets.Selects(filter, target) })
}

// unmatched returns the filters that select none of some targets.
func unmatched(filters, found []string) []string {
	return slices.DeleteFunc(slices.Clone(filters), func(filter string) bool {
		return slices.ContainsFunc(found, func(target string) bool { return targets.Selects(filter, target) })
	})
}

func checkFound(found, met, filters []string, corpora ...*corpus.Corpus) error {
	var roots []string
	for _, c := range corpora {
		roots = append(roots, fmt.Sprintf("%q", c.Root))
	}
	where := text.List(roots, 3)
	switch missing := unmatched(filters, found); {
	case len(unmatched(missing, met)) > 0 && len(met) > 0:
		return fmt.Errorf("found no kernel for %s in %s; there is code for %s", strings.Join(missing, ", "), where, strings.Join(met, ", "))
	case len(found) > 0 && len(missing) > 0:
		return fmt.Errorf("found no kernel for %s in %s", strings.Join(missing, ", "), where)
	case len(found) > 0:
		return nil
	case len(corpora[0].Include) > 0:
		return fmt.Errorf("no AMDGPU kernel in %s matches --include %q", where, corpora[0].Include)
	}
	return fmt.Errorf("found no AMDGPU kernel in %s; built code is assembly, code objects, offload bundles, the objects, libraries and programs that hold them, and Triton caches", where)
}

type fileKey struct{ target, path string }

type fileSet map[fileKey]*File

func (s fileSet) get(target, path string) *File {
	key := fileKey{target, path}
	if s[key] == nil {
		s[key] = &File{Target: target, Path: path}
	}
	return s[key]
}

// separateTwins gives a file of its own to each of the kernels that share a file and a name.
func (s fileSet) separateTwins() {
	for _, f := range slices.Collect(maps.Values(s)) {
		count := map[string]int{}
		for _, k := range f.kernels {
			count[k.Name]++
		}
		f.kernels = slices.DeleteFunc(f.kernels, func(k *kernel) bool {
			if count[k.Name] > 1 {
				digest := k.digest()
				twin := s.get(f.Target, inputfile.Twin(f.Path, hex.EncodeToString(digest[:])))
				twin.kernels = append(twin.kernels, k)
			}
			return count[k.Name] > 1
		})
		slices.SortFunc(f.kernels, func(a, b *kernel) int { return cmp.Compare(a.Name, b.Name) })
		if len(f.kernels) == 0 {
			delete(s, fileKey{f.Target, f.Path})
		}
	}
}

// addProblems files each problem under its target. One with a part that may hold code for any target goes
// under every target of the corpus, and every one that was asked for. So a cut library fails on each
// target that it is compared on, and never looks like a whole one with fewer kernels.
func (s fileSet) addProblems(sources []*source, met, filters []string) {
	every := slices.DeleteFunc(slices.Clone(met), func(target string) bool { return !selects(filters, target) })
	every = append(every, unmatched(filters, met)...)
	if len(every) == 0 {
		every = []string{engine.NoTarget}
	}
	for _, source := range sources {
		for _, problem := range source.Problems {
			affected := every
			if problem.Target != "" {
				affected = []string{problem.Target}
			}
			for _, target := range affected {
				f := s.get(target, source.path)
				if f.problem == nil || !f.problem.Status.IsFailure() {
					f.problem, f.isUnlisted = &problem, source.file.IsUnlisted()
				}
			}
		}
	}
}

// digest covers a kernel's code, its metadata, and the launch that its launch file gives it.
func (k *kernel) digest() [sha256.Size]byte {
	identity := k.Identity()
	if l, found := engine.LaunchFile(k.source.launches); found {
		return sha256.Sum256(append(identity[:], launch.Encode(l)...))
	}
	return identity
}

func (f *File) hash() string {
	if f.isUnlisted {
		return ""
	}
	sum := sha256.New()
	for _, k := range f.kernels {
		digest := k.digest()
		sum.Write(digest[:])
	}
	if f.problem != nil {
		fmt.Fprintln(sum, f.problem.Status, f.problem.Reason)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// ResultKey covers all that the file's result depends on, besides the engine and [[launch]].
// It must be taken before the code is read.
func (f *File) ResultKey() []byte {
	sum := sha256.New()
	fmt.Fprintln(sum, f.Target, f.InputHash)
	for _, k := range f.kernels {
		// The same code can come with more or less beside it: assembly, or symbols.
		result, _ := k.Launched(k.source.launches)
		fmt.Fprintln(sum, k.IsAssembly(), result)
	}
	return sum.Sum(nil)
}

// Result returns the file's kernels as they are known so far, under the launches that select them.
func (f *File) Result(rules launch.Rules) engine.Result {
	result := engine.Result{Functions: make([]engine.Function, 0, len(f.kernels)+1), Partial: f.isPartial}
	if f.problem != nil {
		result.Functions = append(result.Functions, engine.Function{Status: f.problem.Status, Reason: f.problem.Reason})
	}
	launches := rules.For(f.Path)
	for _, k := range f.kernels {
		function, _ := k.launched(launches)
		result.Functions = append(result.Functions, function)
	}
	return result
}

func (k *kernel) launched(byRules []engine.Launch) (engine.Function, engine.Listing) {
	return k.Launched(slices.Concat(k.source.launches, byRules))
}

// takeRows returns the results of all files. It lets go of their kernels, which take as much memory again.
func (c *Catalog) takeRows(rules launch.Rules) []record.Row {
	count := 0
	for _, f := range c.Files {
		count += len(f.kernels) + 1
	}
	rows := make([]record.Row, 0, count)
	for _, f := range c.Files {
		for _, function := range f.Result(rules).Functions {
			rows = append(rows, record.Row{Target: f.Target, File: f.Path, InputHash: f.InputHash, Function: function})
		}
		f.kernels = nil
	}
	return rows
}
