package mir

import (
	"hash/maphash"
	"strings"
	"sync/atomic"
)

// nameTable finds one kind of name in the table of facts. A file uses a few hundred of its
// 13,000 names, and indexing them all took a tenth of a small run. So a name is searched for
// in the sorted text when it is first met, and remembered from then on.
type nameTable[T any] struct {
	kind   string                              // the word that opens its lines
	decode func(name string, facts []string) T // from the words that follow the name
	// seen is a hash table that only grows, which threads can share without a lock. A name
	// that finds no room nearby is searched for each time.
	seen [4096]atomic.Pointer[nameEntry[T]]
}

type nameEntry[T any] struct {
	name  string
	value T
}

const mostProbes = 8

var nameSeed = maphash.MakeSeed()

func (t *nameTable[T]) find(name string) (value T, known bool) {
	var free *atomic.Pointer[nameEntry[T]]
	hash := maphash.String(nameSeed, name)
	for i := uint64(0); i < mostProbes && free == nil; i++ {
		slot := &t.seen[(hash+i)%uint64(len(t.seen))]
		if entry := slot.Load(); entry == nil {
			free = slot
		} else if entry.name == name {
			return entry.value, true
		}
	}
	facts, known := searchLines(factsText, t.kind+"\t"+name+"\t")
	if !known {
		return value, false
	}
	value = t.decode(name, strings.Fields(facts))
	if free != nil {
		free.CompareAndSwap(nil, &nameEntry[T]{strings.Clone(name), value})
	}
	return value, true
}

// searchLines returns the rest of the line that starts with a prefix, in a text whose lines are sorted.
func searchLines(text, prefix string) (rest string, found bool) {
	for text != "" {
		start := strings.LastIndexByte(text[:len(text)/2], '\n') + 1
		line, below, _ := strings.Cut(text[start:], "\n")
		switch rest, found = strings.CutPrefix(line, prefix); {
		case found:
			return rest, true
		case line < prefix:
			text = below
		default:
			text = text[:start]
		}
	}
	return "", false
}
