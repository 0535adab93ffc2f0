package built

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/inputfile"
)

// Form is the kind of a file. The forms are in the order in which a build makes them, last first.
type Form int

const (
	Library Form = iota
	Program
	Archive
	Bundle
	CodeObject
	HostObject
	DeviceObject // a code object that is not linked yet
	Assembly
	Other
)

// Contents is what a file holds. A file with no device code has neither kernels nor problems.
type Contents struct {
	Form     Form
	Kernels  []*Kernel
	Problems []Problem
	Targets  []string // of all its device code, wanted or not
}

// Problem is a part of a file that could not be read.
type Problem struct {
	Target string // empty if the part may hold any target's code
	Status engine.Status
	Reason string
}

// place says where a unit lies in its file, so that it can be read again.
type place struct {
	offset, size int64
	packed       *packedBundle // if set, the offset is within what this unpacks to
}

// reader goes through one file.
type reader struct {
	Contents
	ctx   context.Context
	file  *io.SectionReader
	wants func(target string) bool
	names map[string]string // so that a kernel's name is held once for all its targets

	sections sections // of the code object in hand
}

// part is a range of the file.
type part struct {
	*io.SectionReader
	start int64  // in the file
	label string // for messages; empty for the whole file
	depth int
}

// inner returns a range of a part, which must lie within it.
func (p part) inner(offset, size int64, label string) part {
	if p.label != "" {
		label = p.label + ", " + label
	}
	return part{io.NewSectionReader(p, offset, size), p.start + offset, label, p.depth + 1}
}

// head returns up to so many bytes from an offset.
func (p part) head(offset int64, size int) []byte {
	data := make([]byte, size)
	n, _ := p.ReadAt(data, offset)
	return data[:n]
}

// Read lists the kernels of a file that are for the targets that are wanted. It holds one code object
// in memory at a time. The name serves to tell assembly, and a damaged file from one of another kind.
func Read(ctx context.Context, name string, file *io.SectionReader, wants func(target string) bool) Contents {
	r := reader{ctx: ctx, file: file, wants: wants, names: map[string]string{}}
	whole := part{SectionReader: file}
	r.Form = r.readAny(whole)
	if r.Form != Other {
		return r.Contents
	}
	switch named := inputfile.BuiltKindOf(name); {
	case named == inputfile.NotBuilt:
	case file.Size() == 0:
		r.fail(whole, "", errors.New("the file is empty"))
	case named == inputfile.AnyAssembly || named == inputfile.DeviceAssembly:
		r.Form = Assembly
		r.readAssemblyFile(whole, named == inputfile.DeviceAssembly)
	case isCutMagic(whole.head(0, len(bundleMagic))):
		r.fail(whole, "", fmt.Errorf("it is cut short: it has only %d bytes", file.Size()))
	case named == inputfile.DeviceCode, named == inputfile.HostLibrary && bytes.IndexByte(whole.head(0, 512), 0) >= 0:
		// A library in text is a linker script.
		r.fail(whole, "", errors.New("it is corrupt: it does not start as an ELF file, an archive or an offload bundle does"))
	}
	return r.Contents
}

func isCutMagic(head []byte) bool {
	return slices.ContainsFunc([]string{elfMagic, archiveMagic, bundleMagic, packedMagic}, func(magic string) bool {
		return bytes.HasPrefix([]byte(magic), head)
	})
}

// readAny reads a part in any of the binary forms.
func (r *reader) readAny(p part) Form {
	head := p.head(0, len(bundleMagic))
	switch {
	case p.depth > maxNesting:
		r.fail(p, "", fmt.Errorf("it is nested deeper than the limit of %d", maxNesting))
	case bytes.HasPrefix(head, []byte(elfMagic)):
		return r.readELF(p)
	case bytes.HasPrefix(head, []byte(archiveMagic)):
		r.readArchive(p)
		return Archive
	case startsBundle(head):
		r.readBundles(p)
		return Bundle
	}
	return Other
}

// meets notes a target that the file has code for, and reports whether it is wanted.
func (r *reader) meets(target string) bool {
	if !slices.Contains(r.Targets, target) {
		r.Targets = append(r.Targets, target)
	}
	return r.wants(target)
}

// fail records a problem. An [input.Problem] keeps its status. A target gets one of each status at most.
func (r *reader) fail(p part, target string, err error) {
	status := engine.Failed
	if problem := input.AsProblem(err); problem != nil {
		status = problem.Status
	}
	isKnown := slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Target == target && p.Status == status })
	if isKnown || target != "" && !r.meets(target) {
		return
	}
	if p.label != "" {
		err = fmt.Errorf("%s: %w", p.label, err)
	}
	r.Problems = append(r.Problems, Problem{target, status, input.NewProblem(status, "%v", err).Reason})
}

// add keeps the kernels of a unit.
func (r *reader) add(kernels []*Kernel, u unit) {
	for _, k := range kernels {
		if shared, found := r.names[k.Name]; found {
			k.Name = shared
		}
		r.names[k.Name] = k.Name
		k.unit = &u
	}
	r.Kernels = append(r.Kernels, kernels...)
}

// load reads a unit again.
func (p place) load(file *io.SectionReader) ([]byte, error) {
	var source io.Reader = io.NewSectionReader(file, p.offset, p.size)
	if p.packed != nil {
		stream, err := p.packed.open(file)
		if err != nil {
			return nil, err
		}
		defer stream.Close()
		if _, err := io.CopyN(io.Discard, stream, p.offset); err != nil {
			return nil, err
		}
		source = stream
	}
	data := make([]byte, p.size)
	_, err := io.ReadFull(source, data)
	return data, err
}
