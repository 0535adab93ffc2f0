package built

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
)

var errVersion2 = errors.New("it has the code object version 2, and bench reads those from 3 on")

// codeObject is an ELF file of AMDGPU code.
type codeObject struct {
	sections *sections
	elf      *elf.File
	target   string // empty if it does not say
	kernels  []kernelMetadata
	symbols  symbolTable
}

// readCodeObject adds the kernels of a code object. The target is that of its bundle's entry, if it has one.
func (r *reader) readCodeObject(p part, target string, at place) {
	r.sections.reset(p.SectionReader)
	object, err := openCodeObject(&r.sections)
	if err != nil {
		header, _ := elfHeader(p.SectionReader)
		r.fail(p, cmp.Or(target, targetOfHeader(header)), err)
		return
	}
	// The runtime chooses by the entry's id.
	object.target = cmp.Or(target, object.target)
	if len(object.kernels) > 0 && object.target == "" {
		r.fail(p, "", errors.New("it does not name its processor"))
	}
	if object.target == "" || !r.meets(object.target) {
		return
	}
	var kernels []*Kernel
	for i := range object.kernels {
		k, err := object.kernel(&object.kernels[i])
		if err != nil {
			r.fail(p, object.target, err)
			continue
		}
		kernels = append(kernels, k)
	}
	r.add(kernels, unit{place: at})
}

func openCodeObject(content *sections) (*codeObject, error) {
	file := content.file
	if file.Size() > maxCodeObject {
		return nil, pastLimit("the code object", uint64(file.Size()), maxCodeObject)
	}
	f, err := openELF(file)
	if err != nil {
		return nil, err
	}
	const amdhsa = 64
	switch {
	case f.Machine != elf.EM_AMDGPU:
		return nil, fmt.Errorf("it is corrupt: it is code for %v", f.Machine)
	case f.OSABI != amdhsa:
		return nil, input.NewProblem(engine.Skipped, "it is a code object for another runtime than amdhsa, whose metadata bench does not read; its assembly can be read")
	case f.ABIVersion == 0:
		return nil, errVersion2
	}
	header, _ := elfHeader(file) // it was read above
	o := &codeObject{sections: content, elf: f, target: targetOfHeader(header)}
	found, err := o.readNotes()
	if err != nil {
		return nil, err
	}
	if o.symbols, err = readSymbols(content, f); err != nil {
		return nil, err
	}
	switch {
	case !found && (o.symbols.descriptors > 0 || len(f.Sections) == 0):
		return nil, errors.New("it has no metadata note, which is where the figures of its kernels would be")
	case o.symbols.descriptors > len(o.kernels):
		return nil, fmt.Errorf("it has %d kernels, but its metadata describes only %d", o.symbols.descriptors, len(o.kernels))
	}
	return o, nil
}

// readNotes reads every metadata note. Linking modules that are already code leaves one for each.
func (o *codeObject) readNotes() (found bool, err error) {
	var total uint64
	for _, s := range o.elf.Sections {
		if s.Type != elf.SHT_NOTE {
			continue
		}
		total += s.FileSize
		if total > maxMetadata {
			return false, pastLimit("its metadata", total, maxMetadata)
		}
		data, err := o.sections.read(s)
		if err != nil {
			return false, err
		}
		notes, err := metadataNotes(data)
		if err != nil {
			return false, err
		}
		for _, note := range notes {
			if err := o.addMetadata(note); err != nil {
				return false, err
			}
			found = true
		}
	}
	return found, nil
}

func (o *codeObject) addMetadata(note []byte) error {
	m, err := unpackMetadata(note)
	if err != nil {
		return err
	}
	o.kernels = append(o.kernels, m.kernels...)
	if target, err := targetOf(m.triple); err == nil {
		o.target = target
	}
	return nil
}

// metadataNotes returns the content of the notes of type NT_AMDGPU_METADATA. A note is the sizes
// of its owner and content, its type, and then those two, each padded to 4 bytes.
func metadataNotes(data []byte) (notes [][]byte, err error) {
	const headerSize, metadataType = 12, 32
	padded := func(size uint64) uint64 { return (size + 3) &^ 3 }
	for le := binary.LittleEndian; len(data) >= headerSize; {
		ownerSize, size, kind := uint64(le.Uint32(data)), uint64(le.Uint32(data[4:])), le.Uint32(data[8:])
		start := headerSize + padded(ownerSize)
		if err := checkWithin("a note", start, size, int64(len(data))); err != nil {
			return nil, err
		}
		if kind == metadataType && bytes.Equal(data[headerSize:][:ownerSize], []byte("AMDGPU\x00")) {
			notes = append(notes, data[start:][:size])
		}
		data = data[min(start+padded(size), uint64(len(data))):]
	}
	return notes, nil
}

// content returns the first bytes of what a symbol stands for.
func (o *codeObject) content(s symbol, size uint64) ([]byte, error) {
	if s.section == 0 || s.section >= len(o.elf.Sections) {
		return nil, errors.New("its symbol is missing")
	}
	section := o.elf.Sections[s.section]
	data, err := o.sections.read(section)
	if err != nil {
		return nil, err
	}
	if err := checkWithin("its symbol", s.value-section.Addr, size, int64(len(data))); err != nil {
		return nil, err
	}
	return data[s.value-section.Addr:][:size], nil
}

func (o *codeObject) kernel(m *kernelMetadata) (*Kernel, error) {
	function, kd := o.symbols.take(m.symbol()), o.symbols.take(m.symbol()+descriptorSuffix)
	encoded, err := o.content(kd, descriptorSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the descriptor of %.200s: %w", m.name, err)
	}
	processor := processorOf(o.target)
	d := decodeDescriptor(encoded, processor, m.wave)
	code, err := o.content(function, o.symbols.extent(function, o.elf))
	if err != nil {
		return nil, fmt.Errorf("cannot read the code of %.200s: %w", m.name, err)
	}
	k, err := m.kernel(o.target, d)
	if err != nil {
		return nil, err
	}
	k.takeEncoding(code)
	k.CodeHash = hashCode(code, processor.Name())
	k.extent = extent{uint32(function.section), uint32(len(code)), function.value}
	if m.symbol() != m.name {
		k.symbol = m.symbol()
	}
	if function.size > 0 {
		k.values.Set(engine.CodeBytes, int64(function.size))
	}
	// LLVM 20 to 22 leave the exact count in a symbol, unless the object is stripped.
	if k.vgprsAreBound {
		if count := o.symbols.take(m.symbol() + ".num_vgpr"); count.section == int(elf.SHN_ABS) {
			k.offerVGPRs(int64(count.value))
		}
	}
	return k, nil
}
