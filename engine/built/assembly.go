package built

// A module of assembly has its target, then each function's code, descriptor and comments, and at
// its end the metadata. The figures come from the metadata, as they do for a code object. The comments
// add what that lacks: the exact VGPRs, the size, and the occupancy that the compiler reported.
// Assembly for Mesa and PAL has no such metadata, so there the comments give all that is known.

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/expression"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/machinecode"
)

// targetDirective starts a module. clang's output for several targets has several.
var targetDirective = regexp.MustCompile(`(?m)^[ \t]*\.amdgcn_target[ \t]`)

// readAssemblyFile passes over the assembly of a host, unless the file must be a device's.
func (r *reader) readAssemblyFile(p part, mustBeDevice bool) {
	if !mustBeDevice && !mentionsAMDGPU(p) {
		return
	}
	if p.Size() > maxAssembly {
		r.fail(p, "", pastLimit("the assembly", uint64(p.Size()), maxAssembly))
		return
	}
	var whole strings.Builder
	whole.Grow(int(p.Size()))
	if _, err := io.Copy(&whole, io.NewSectionReader(p, 0, p.Size())); err != nil {
		r.fail(p, "", err)
		return
	}
	text := whole.String()
	start, line := 0, 1
	for _, end := range moduleEnds(text) {
		m := scanModule(text[start:end], line)
		kernels, err := m.kernels(r.meets, nil)
		switch {
		case errors.Is(err, errNotAMDGPU) && !mustBeDevice:
		case err != nil:
			r.fail(p, m.target, err)
		default:
			r.add(kernels, unit{place: place{offset: int64(start), size: int64(end - start)}, isAssembly: true})
		}
		start, line = end, line+strings.Count(text[start:end], "\n")
	}
}

// mentionsAMDGPU looks through a file without holding it, since a host's assembly can embed a whole library.
func mentionsAMDGPU(p part) bool {
	const block, overlap = 1 << 20, 16
	for offset := int64(0); offset < p.Size(); offset += block - overlap {
		text := string(p.head(offset, int(min(block, p.Size()))))
		if strings.Contains(text, ".amdgcn_target") || strings.Contains(text, ".amdhsa_") || strings.Contains(text, ".AMDGPU.") || strings.Contains(text, ".amdgpu_") {
			return true
		}
	}
	return false
}

func moduleEnds(text string) (ends []int) {
	if strings.Count(text, ".amdgcn_target") > 1 {
		for i, match := range targetDirective.FindAllStringIndex(text, -1) {
			if i > 0 {
				ends = append(ends, match[0])
			}
		}
	}
	return append(ends, len(text))
}

var errNotAMDGPU = errors.New("it is not AMDGPU assembly, or is cut short: it has no .amdgcn_target")

// kernels returns a module's kernels, if its target is wanted. A function that is given gets each one's code.
func (m *module) kernels(wants func(target string) bool, keep func(*Kernel, *machinecode.Function)) ([]*Kernel, error) {
	switch {
	case m.err != nil:
		return nil, m.err
	case m.target == "" && !m.isAMDGPU:
		return nil, errNotAMDGPU
	case m.target == "":
		return nil, errors.New("it does not name its processor, or is cut short: it has no .amdgcn_target")
	case !wants(m.target):
		return nil, nil
	}
	m.figures = expression.Resolver{Target: processorOf(m.target), Symbols: m.symbols}
	list := m.kernelsFromComments
	if m.isHSA {
		list = m.kernelsFromMetadata
	}
	kernels, functions, err := list()
	if err != nil {
		return nil, err
	}
	for i, k := range kernels {
		code := m.readCode(k, functions[i])
		if keep != nil {
			keep(k, code)
		}
	}
	return kernels, nil
}

func (m *module) kernelsFromMetadata() (kernels []*Kernel, functions []*function, err error) {
	if len(m.metadata) == 0 {
		return nil, nil, errors.New("it is cut short, or lacks its metadata: it has no .end_amdgpu_metadata")
	}
	described := map[string]bool{}
	for _, block := range m.metadata {
		parsed, err := parseMetadata(block.text, block.line)
		if err != nil {
			return nil, nil, err
		}
		for i := range parsed.kernels {
			stated := &parsed.kernels[i]
			f := m.functions[stated.symbol()]
			if f == nil || f.end == 0 || described[stated.symbol()] {
				return nil, nil, fmt.Errorf("its metadata describes the kernel %.200s, whose code is missing", stated.name)
			}
			k, err := stated.kernel(m.target, m.descriptor(f, stated.wave))
			if err != nil {
				return nil, nil, err
			}
			described[stated.symbol()] = true
			kernels, functions = append(kernels, k), append(functions, f)
		}
	}
	for _, f := range m.order {
		if f.descriptor != nil && !described[f.name] {
			return nil, nil, fmt.Errorf("its metadata lacks the kernel %.200s", f.name)
		}
	}
	return kernels, functions, nil
}

// number evaluates a figure. It is absent if it is not there, or cannot be resolved.
func (m *module) number(text string) int32 {
	value, err := m.figures.Evaluate(text)
	if err != nil || value < 0 || value > maxFigure {
		return absent
	}
	return int32(value)
}

func (m *module) descriptor(f *function, wave int32) descriptor {
	target := m.figures.Target
	d := descriptor{cuMode: hasCUMode(target) && m.number(f.descriptor[".amdhsa_workgroup_processor_mode"]) == 0}
	if vector := m.number(cmp.Or(f.descriptor[".amdhsa_next_free_vgpr"], f.comments["NumVGPRsForWavesPerEU"])); vector != absent {
		granule := encodingGranule(target, wave)
		d.allocated = (max(1, min(vector, maxFigure-granule)) + granule - 1) / granule * granule
	}
	d.firstAGPR = max(0, m.number(f.descriptor[".amdhsa_accum_offset"]))
	return d
}

var dataDirectives = []string{".byte", ".short", ".word", ".int", ".long", ".quad", ".2byte", ".4byte", ".8byte", ".fill", ".space", ".zero"}

// readCode counts a kernel's instructions, and takes what its comments add to the metadata.
func (m *module) readCode(k *Kernel, f *function) *machinecode.Function {
	if vgprs := m.number(f.comments["NumVgprs"]); vgprs != absent {
		k.offerVGPRs(int64(vgprs))
	}
	for metric, key := range map[engine.Metric]string{engine.CodeBytes: "codeLenInByte", engine.ReportedOccupancy: "Occupancy"} {
		if value := m.number(f.comments[key]); value != absent {
			k.values.Set(metric, int64(value))
		}
	}
	// Before LLVM 20, which renamed this comment, the size counts some constants that take no room.
	k.sizeIsEstimate = f.comments["TotalNumSgprs"] == ""
	code := k.newCounter()
	if f.comments == nil {
		code.LacksComments()
	}
	digest := sha256.New()
	hasData := false
	inHeader := false // of Mesa, which stands in the code
	for line := range strings.Lines(m.text[f.start:f.end]) {
		statement, comment, _ := strings.Cut(line, ";")
		statement = strings.TrimSpace(statement)
		k.sizeIsEstimate = k.sizeIsEstimate || strings.HasPrefix(statement, ".p2align") || strings.HasPrefix(comment, ";#ASMSTART")
		inHeader = statement == ".amd_kernel_code_t" || inHeader && statement != ".end_amd_kernel_code_t"
		if !inHeader {
			code.Add(statement, comment)
		}
		if strings.HasPrefix(statement, ".long") || strings.HasPrefix(statement, ".rept") || strings.HasPrefix(statement, ".fill") {
			io.WriteString(digest, statement)
		}
		directive, _ := cutWord(statement)
		hasData = hasData || slices.Contains(dataDirectives, directive)
	}
	k.takeCode(code)
	// Data and macros become instructions that the text does not show.
	if !hasData && k.values.Knows(engine.Instructions) {
		k.outline = outlineOf(code)
	}
	io.WriteString(digest, code.Listing(false))
	k.CodeHash = kernel.CodeHash(digest)
	return code
}
