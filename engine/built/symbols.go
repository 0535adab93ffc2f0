package built

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
)

type symbol struct {
	section     int // 0 for a symbol that is not there
	value, size uint64
}

// symbolTable holds the symbols that a code object defines.
type symbolTable struct {
	byName      map[string][]symbol // several, if kernels that are local to their modules share a name
	functions   []symbol
	descriptors int
}

// readSymbols reads the full table, or else the dynamic one, which is all that a stripped file has.
// Package elf would do so too, but would unpack a compressed table of any size.
func readSymbols(content *sections, f *elf.File) (t symbolTable, err error) {
	section := f.SectionByType(elf.SHT_SYMTAB)
	if section == nil {
		section = f.SectionByType(elf.SHT_DYNSYM)
	}
	if section == nil {
		return t, nil
	}
	if int(section.Link) >= len(f.Sections) {
		return t, errors.New("it is corrupt: its symbols have no names")
	}
	entries, err := content.read(section)
	if err != nil {
		return t, err
	}
	names, err := content.read(f.Sections[section.Link])
	if err != nil {
		return t, err
	}
	t.byName = make(map[string][]symbol, len(entries)/elf.Sym64Size)
	allNames := string(names)
	for le := binary.LittleEndian; len(entries) >= elf.Sym64Size; entries = entries[elf.Sym64Size:] {
		s := symbol{int(le.Uint16(entries[6:])), le.Uint64(entries[8:]), le.Uint64(entries[16:])}
		offset, kind := le.Uint32(entries), elf.ST_TYPE(entries[4])
		name := cString(names, offset)
		if s.section == int(elf.SHN_UNDEF) || len(name) == 0 {
			continue
		}
		key := allNames[offset:][:len(name)]
		t.byName[key] = append(t.byName[key], s)
		if kind == elf.STT_FUNC {
			t.functions = append(t.functions, s)
		}
		if kind == elf.STT_OBJECT && s.size == descriptorSize && bytes.HasSuffix(name, []byte(descriptorSuffix)) {
			t.descriptors++
		}
	}
	return t, nil
}

// take returns the next symbol of a name. Symbols and notes are both in the order of their modules.
func (t symbolTable) take(name string) symbol {
	list := t.byName[name]
	if len(list) == 0 {
		return symbol{}
	}
	if len(list) > 1 {
		t.byName[name] = list[1:]
	}
	return list[0]
}

// extent is a function's size. One from hand-written assembly may state none, and then reaches to the next.
func (t symbolTable) extent(function symbol, f *elf.File) uint64 {
	if function.size > 0 || function.section >= len(f.Sections) {
		return function.size
	}
	end := f.Sections[function.section].Addr + f.Sections[function.section].FileSize
	for _, other := range t.functions {
		if other.section == function.section && other.value > function.value {
			end = min(end, other.value)
		}
	}
	return end - function.value
}
