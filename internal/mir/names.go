package mir

import (
	"hash/maphash"
	"math/bits"
	"strings"
)

// nameTable finds the names that stand on the lines of a text. Every command that reads
// MIR starts by filling one with 13,000, which takes a map ten times as long.
type nameTable[T any] struct {
	text    string
	entries []nameEntry
	values  []T
}

type nameEntry struct {
	start         uint32
	length, value uint16 // the length is 0 in an empty entry
}

// newNameTable returns a table with room for a number of names.
func newNameTable[T any](text string, names int) nameTable[T] {
	return nameTable[T]{text: text, entries: make([]nameEntry, 2<<bits.Len(uint(names)))}
}

// add gives a value to the name on each line of a part of the text.
func (t *nameTable[T]) add(start, end int, value T) {
	for start < end {
		name, _, _ := strings.Cut(t.text[start:end], "\n")
		if name != "" {
			*t.entry(name) = nameEntry{uint32(start), uint16(len(name)), uint16(len(t.values))}
		}
		start += len(name) + 1
	}
	t.values = append(t.values, value)
}

func (t *nameTable[T]) find(name string) (value T, ok bool) {
	if e := t.entry(name); e.length > 0 {
		return t.values[e.value], true
	}
	return value, false
}

// entry returns a name's entry, or the empty one where it belongs.
func (t *nameTable[T]) entry(name string) *nameEntry {
	for i := maphash.String(nameSeed, name); ; i++ {
		e := &t.entries[i&uint64(len(t.entries)-1)]
		if e.length == 0 || int(e.length) == len(name) && t.text[e.start:][:e.length] == name {
			return e
		}
	}
}

var nameSeed = maphash.MakeSeed()
