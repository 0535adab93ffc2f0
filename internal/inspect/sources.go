package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/inputfile"
)

// source is a file on disk that has device code, or a problem.
type source struct {
	built.Contents
	file     corpus.File
	path     string          // that its rows get: its own, or the name of its Triton entry
	launches []engine.Launch // from its launch file
	isTriton bool
}

// comparePaths puts first the path that is likeliest to stay from build to build: libfoo.so before libfoo.so.1.2.
func comparePaths(a, b string) int {
	return cmp.Or(cmp.Compare(len(path.Base(a)), len(path.Base(b))), cmp.Compare(a, b))
}

// readSources returns them in the order in which they claim a kernel that several have.
func readSources(ctx context.Context, c *corpus.Corpus, filters []string, jobs int) ([]*source, error) {
	// A glob may select a file by a path that is only an alias, so aliases go afterwards.
	files := slices.DeleteFunc(slices.Clone(c.Files), func(f corpus.File) bool {
		return !inputfile.Included(c.Include, f.Path) && !f.IsUnlisted() && !f.IsInTritonEntry() && path.Ext(f.Path) != ".json"
	})
	files = corpus.WithoutAliases(files, comparePaths)
	sources := make([]*source, len(files))
	var group errgroup.Group
	group.SetLimit(max(1, jobs))
	for i, file := range files {
		group.Go(func() error {
			if ctx.Err() == nil {
				sources[i] = readSource(ctx, c, file, filters)
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	sources = slices.DeleteFunc(sources, func(s *source) bool { return s == nil })
	slices.SortStableFunc(sources, func(a, b *source) int { return cmp.Compare(a.rank(), b.rank()) })
	return sources, context.Cause(ctx)
}

// rank follows the form, but puts what is left of a damaged file after all machine code that is sound.
func (s *source) rank() int {
	isDamaged := slices.ContainsFunc(s.Problems, func(p built.Problem) bool { return p.Status.IsFailure() })
	if isDamaged && s.Form != built.Assembly {
		return 2*int(built.Assembly) - 1
	}
	return 2 * int(s.Form)
}

// readSource returns nil for a file that is of no interest.
func readSource(ctx context.Context, c *corpus.Corpus, file corpus.File, filters []string) *source {
	s := &source{file: file, path: file.Path}
	entry, entryErr := file.TritonEntry(c.IsLoneFile)
	bare := file.EntryWithoutCode()
	if entry = cmp.Or(entry, bare); entry != nil && entryErr == nil {
		s.path, s.launches, s.isTriton = entry.Path, entry.Launches, true
	}
	if !file.IsUnlisted() && !inputfile.Included(c.Include, file.Path) && !inputfile.Included(c.Include, s.path) {
		return nil
	}
	if bare != nil {
		s.failFor(bare.Launches[0].Target, filters, errors.New("the entry has neither its .hsaco nor its .amdgcn"))
		return s
	}
	s.read(ctx, filters)
	if entryErr != nil { // its figures would overstate the waves
		s.Kernels = nil
		for _, target := range s.Targets {
			s.failFor(target, filters, entryErr)
		}
	}
	s.applyEntry(filters)
	if len(s.Targets) == 0 && len(s.Problems) == 0 {
		return nil
	}
	return s
}

func (s *source) read(ctx context.Context, filters []string) {
	opened, err := s.file.OpenBuilt()
	if errors.Is(err, corpus.ErrNotBuilt) {
		return
	}
	if err != nil {
		s.failFor("", filters, err)
		return
	}
	defer opened.Close()
	s.Contents = built.Read(ctx, s.file.Path, opened.SectionReader, func(target string) bool { return selects(filters, target) })
}

func (s *source) failFor(target string, filters []string, err error) {
	if target != "" && !slices.Contains(s.Targets, target) {
		s.Targets = append(s.Targets, target)
	}
	if target == "" || selects(filters, target) {
		s.Problems = append(s.Problems, built.Problem{Target: target, Status: engine.Failed, Reason: err.Error()})
	}
}

// applyEntry adds what a Triton entry says of its code.
func (s *source) applyEntry(filters []string) {
	if !s.isTriton {
		return
	}
	for _, k := range s.Kernels {
		k.AssumeLaunchLDS()
	}
	l, found := engine.LaunchFile(s.launches)
	if !found {
		return
	}
	if len(s.Kernels) > 0 && !slices.ContainsFunc(s.Kernels, func(k *built.Kernel) bool { return l.Selects(k.Name) }) {
		target := s.Kernels[0].Target
		s.Kernels = nil
		s.failFor(target, filters, fmt.Errorf("the .json beside it is for the kernel %.200q, which it does not have", l.Function))
	}
	// An entry is for one target, and its row does not say which of its files is meant.
	problems := s.Problems
	s.Problems = nil
	for _, p := range problems {
		err := errors.New(p.Reason)
		if s.path != s.file.Path {
			err = fmt.Errorf("%s: %w", s.file.Path, err)
		}
		s.failFor(cmp.Or(p.Target, l.Target), filters, err)
	}
}
