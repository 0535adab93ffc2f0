package built

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	elfMagic       = elf.ELFMAG
	fatbinSection  = ".hip_fatbin"
	offloadSection = ".llvm.offloading"
	// maxSectionNames bounds the table of names, which package elf loads whole.
	maxSectionNames = 256 << 20
)

// errForeignELF is for 32-bit and big-endian files, which no AMDGPU runtime loads.
var errForeignELF = errors.New("it is not a 64-bit little-endian ELF file")

// elfHeader reads the first header alone.
func elfHeader(file *io.SectionReader) (header elf.Header64, err error) {
	var ident [elf.EI_NIDENT]byte
	_, _ = file.ReadAt(ident[:], 0) // a short file fails below
	if elf.Class(ident[elf.EI_CLASS]) == elf.ELFCLASS32 || elf.Data(ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		return header, errForeignELF
	}
	if err := checkWithin("the ELF header", 0, uint64(binary.Size(header)), file.Size()); err != nil {
		return header, err
	}
	err = binary.Read(io.NewSectionReader(file, 0, file.Size()), binary.LittleEndian, &header)
	return header, err
}

// openELF opens a file whose sections all lie within it. Those that we read are not compressed,
// so none of them takes more memory than it has bytes in the file.
func openELF(file *io.SectionReader) (*elf.File, error) {
	header, err := elfHeader(file)
	if err != nil {
		return nil, err
	}
	if err := checkSections(file, header); err != nil {
		return nil, err
	}
	f, err := elf.NewFile(file)
	if err != nil {
		return nil, fmt.Errorf("it is not a valid ELF file: %w", err)
	}
	return f, nil
}

func checkSections(file *io.SectionReader, header elf.Header64) error {
	if header.Shoff == 0 {
		return nil
	}
	entrySize := uint64(binary.Size(elf.Section64{}))
	if uint64(header.Shentsize) != entrySize {
		return fmt.Errorf("it is corrupt: its section headers have %d bytes, not %d", header.Shentsize, entrySize)
	}
	table := func(count uint64) ([]elf.Section64, error) {
		if count > maxSections {
			return nil, fmt.Errorf("it has %d sections, which is past the limit of %d", count, maxSections)
		}
		if err := checkWithin("the table of sections", header.Shoff, count*entrySize, file.Size()); err != nil {
			return nil, err
		}
		sections := make([]elf.Section64, count)
		return sections, binary.Read(io.NewSectionReader(file, int64(header.Shoff), int64(count*entrySize)), binary.LittleEndian, sections)
	}
	sections, err := table(max(1, uint64(header.Shnum)))
	if err == nil && header.Shnum == 0 { // the count is too large for the header, and stands in the first section
		sections, err = table(sections[0].Size)
	}
	if err != nil {
		return err
	}
	for i, s := range sections {
		kind := elf.SectionType(s.Type)
		if kind == elf.SHT_NOBITS || kind == elf.SHT_NULL {
			continue
		}
		if err := checkWithin(fmt.Sprint("section ", i), s.Off, s.Size, file.Size()); err != nil {
			return err
		}
		if kind == elf.SHT_STRTAB && elf.SectionFlag(s.Flags)&elf.SHF_COMPRESSED != 0 {
			return fmt.Errorf("it is corrupt: section %d is a compressed table of names", i)
		}
		if i == int(header.Shstrndx) && s.Size > maxSectionNames {
			return pastLimit("its table of section names", s.Size, maxSectionNames)
		}
	}
	return nil
}

// sections reads those of one file as they lie in it, each once. Its memory can serve for the next file.
type sections struct {
	file   *io.SectionReader
	loaded map[*elf.Section][]byte
	arena  []byte
}

func (s *sections) reset(file *io.SectionReader) {
	s.file, s.loaded, s.arena = file, map[*elf.Section][]byte{}, s.arena[:0]
}

func (s *sections) read(section *elf.Section) ([]byte, error) {
	if data, found := s.loaded[section]; found {
		return data, nil
	}
	if section.Type == elf.SHT_NOBITS || section.Type == elf.SHT_NULL {
		return nil, fmt.Errorf("it is corrupt: the section %.40q has no content", section.Name)
	}
	start := len(s.arena)
	if uint64(start)+section.FileSize > uint64(s.file.Size()) {
		return nil, errors.New("it is corrupt: its sections overlap")
	}
	s.arena = slices.Grow(s.arena, int(section.FileSize))[:start+int(section.FileSize)]
	data := s.arena[start:]
	if _, err := io.ReadFull(io.NewSectionReader(s.file, int64(section.Offset), int64(len(data))), data); err != nil {
		return nil, err
	}
	s.loaded[section] = data
	return data, nil
}

// readELF reads a code object, or the device code in a host file.
func (r *reader) readELF(p part) Form {
	header, err := elfHeader(p.SectionReader)
	if errors.Is(err, errForeignELF) {
		return HostObject
	}
	if err == nil && elf.Machine(header.Machine) == elf.EM_AMDGPU {
		r.readCodeObject(p, "", place{offset: p.start, size: p.Size()})
		if elf.Type(header.Type) == elf.ET_REL {
			return DeviceObject
		}
		return CodeObject
	}
	f, err := openELF(p.SectionReader)
	if err != nil {
		r.fail(p, "", err)
	}
	if err != nil || len(f.Sections) == 0 {
		r.salvageBundles(p)
		return Library
	}
	for _, s := range f.Sections {
		r.readHostSection(p, s)
	}
	switch {
	case f.Type == elf.ET_REL:
		return HostObject
	case f.Type == elf.ET_EXEC, slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }):
		return Program
	}
	return Library
}

func (r *reader) readHostSection(p part, s *elf.Section) {
	if s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_NULL { // as in a file of debug information
		return
	}
	section := p.inner(int64(s.Offset), int64(s.FileSize), fmt.Sprintf("%.80s", s.Name))
	switch id, isEntry := strings.CutPrefix(s.Name, bundleMagic); {
	case s.Name == fatbinSection:
		r.readBundles(section)
	case s.Name == offloadSection:
		r.readOffloadBinaries(section)
	case isEntry: // with -fgpu-rdc, an object has a section for each entry
		if target, wanted := r.wantsEntry(id); wanted {
			section = p.inner(int64(s.Offset), int64(s.FileSize), "its device code")
			r.readEntry(section, target, place{offset: section.start, size: section.Size()})
		}
	}
}

// cString returns the text at an offset of a table, up to its NUL.
func cString(table []byte, offset uint32) []byte {
	rest := table[min(int(offset), len(table)):]
	text, _, _ := bytes.Cut(rest[:min(len(rest), maxName+len(descriptorSuffix))], []byte{0})
	return text
}
