package inspect

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/launch"
)

// Listed is a kernel that is OK, with its listing.
type Listed struct {
	File     *File
	Function engine.Function
	Listing  engine.Listing
}

// CodeReader adds to the kernels of files the figures that come from their instructions.
type CodeReader struct {
	Engine  *built.Engine
	Options engine.Options
	Rules   launch.Rules
	Jobs    int
	// Keep gets the listings of one code object at a time, if the options ask for them. Calls may overlap.
	Keep func([]Listed) error
}

// Read returns, once each, the reasons for which some kernels could not be disassembled.
func (r CodeReader) Read(ctx context.Context, files []*File) (troubles []string, err error) {
	if err := r.dropStaleAssembly(ctx, files); err != nil {
		return nil, err
	}
	return r.read(ctx, files)
}

// dropStaleAssembly disassembles the machine code that assembly stands for, and goes back to that code wherever
// the two differ. Where that cannot be done, the assembly stays, on the evidence of its outline.
func (r CodeReader) dropStaleAssembly(ctx context.Context, files []*File) error {
	r.Options.Listings = false
	if _, err := r.read(ctx, behindAssembly(files)); err != nil {
		return err
	}
	for _, f := range files {
		for i, k := range f.kernels {
			if k.object != nil && k.IsRefutedBy(k.object.Kernel) {
				f.kernels[i] = k.object
			}
			k.object = nil
		}
	}
	return nil
}

// behindAssembly gathers the machine code that assembly stands for. It leaves out
// that of Triton, which writes each entry once and for all, from one compilation.
func behindAssembly(files []*File) []*File {
	objects := &File{}
	for _, f := range files {
		for _, k := range f.kernels {
			if k.object != nil && !k.source.isTriton {
				objects.kernels = append(objects.kernels, k.object)
			}
		}
	}
	return []*File{objects}
}

func (r CodeReader) read(ctx context.Context, files []*File) (troubles []string, err error) {
	fileOf := map[*built.Kernel]*File{}
	kernelsOf := map[*source][]*built.Kernel{}
	var sources []*source
	for _, f := range files {
		for _, k := range f.kernels {
			if kernelsOf[k.source] == nil {
				sources = append(sources, k.source)
			}
			fileOf[k.Kernel], kernelsOf[k.source] = f, append(kernelsOf[k.source], k.Kernel)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, r.Jobs))
	var mutex sync.Mutex
	for _, s := range sources {
		for _, unit := range built.ByUnit(kernelsOf[s]) {
			group.Go(func() error {
				trouble, err := r.readUnit(ctx, s, unit, fileOf)
				if trouble == "" {
					return err
				}
				mutex.Lock()
				defer mutex.Unlock()
				troubles = append(troubles, trouble)
				for _, k := range unit {
					fileOf[k].isPartial = true
				}
				return err
			})
		}
	}
	err = group.Wait()
	slices.Sort(troubles)
	return slices.Compact(troubles), err
}

func (r CodeReader) readUnit(ctx context.Context, s *source, unit []*built.Kernel, fileOf map[*built.Kernel]*File) (trouble string, err error) {
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	opened, err := s.file.OpenBuilt()
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.file.Path, err)
	}
	defer opened.Close()
	code := map[*built.Kernel]string{}
	trouble, err = r.Engine.ReadCode(ctx, opened.SectionReader, unit, r.Options, func(k *built.Kernel, text string) { code[k] = text })
	if err != nil {
		return "", fmt.Errorf("%s: %w", s.file.Path, err)
	}
	if !r.Options.Listings {
		return trouble, nil
	}
	var listed []Listed
	for _, k := range unit {
		function, listing := (&kernel{Kernel: k, source: s}).launched(r.Rules.For(fileOf[k].Path))
		listing.Code = code[k]
		if function.Status == engine.OK {
			listed = append(listed, Listed{fileOf[k], function, listing})
		}
	}
	return trouble, r.Keep(listed)
}

// MachineCode is the size of the code in files that only disassembly can tell more of.
func MachineCode(files []*File) (bytes int64) {
	for _, f := range files {
		for _, k := range f.kernels {
			if !k.IsAssembly() {
				bytes += max(1, k.CodeBytes())
			}
		}
	}
	return bytes
}

// UnknownFigures ends a sentence on why code was not disassembled.
const UnknownFigures = "so its instructions and loop figures are unknown"

// NoObjdumpWarning is for machine code where no llvm-objdump was found.
const NoObjdumpWarning = "there is no llvm-objdump to disassemble the machine code, " + UnknownFigures
