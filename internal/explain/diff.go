package explain

import (
	"hash/maphash"
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/occubench/occubench/reports"
)

const (
	contextLines = 3
	// exactLines is how many lines of each side the library is sure to match in the best way.
	// Past 100 edits it gives up, and a new schedule has thousands.
	exactLines = 50
)

// anchorLengths are the lengths of the runs of lines that are tried, in turn, as anchors.
var anchorLengths = []int{32, 8, 3, 1}

// matcher pairs the lines of two sides, in time that is nearly linear in their number. It
// cuts them at runs of lines that occur once on each side, and leaves the rest to the library.
// After much reordering, the diff may therefore not be the shortest possible.
type matcher struct {
	base, head []string
	partner    []int // the head's line for each of the base's, or -1
}

// stretch is the lines from base and head up to, but without, the ends.
type stretch struct{ base, baseEnd, head, headEnd int }

func (s stretch) hasBothSides() bool { return s.base < s.baseEnd && s.head < s.headEnd }

// match pairs the equal lines at both ends of a stretch. It cuts the rest at anchors of the first
// length, as patience diff does, and matches the pieces with the shorter lengths.
func (m *matcher) match(s stretch, lengths []int) {
	for s.hasBothSides() && m.base[s.base] == m.head[s.head] {
		m.partner[s.base] = s.head
		s.base++
		s.head++
	}
	for s.hasBothSides() && m.base[s.baseEnd-1] == m.head[s.headEnd-1] {
		s.baseEnd--
		s.headEnd--
		m.partner[s.baseEnd] = s.headEnd
	}
	if len(lengths) == 0 || max(s.baseEnd-s.base, s.headEnd-s.head) <= exactLines {
		m.slide(s)
		return
	}
	for _, anchor := range m.anchors(s, lengths[0]) {
		m.match(stretch{s.base, anchor[0], s.head, anchor[1]}, lengths[1:])
		m.partner[anchor[0]] = anchor[1]
		s.base, s.head = anchor[0]+1, anchor[1]+1
	}
	m.match(s, lengths[1:])
}

// slide matches a window at a time, and trusts only the first half of each but the last.
func (m *matcher) slide(s stretch) {
	for s.hasBothSides() {
		base, head := m.base[s.base:min(s.base+exactLines, s.baseEnd)], m.head[s.head:min(s.head+exactLines, s.headEnd)]
		trusted := exactLines
		if s.base+len(base) == s.baseEnd && s.head+len(head) == s.headEnd {
			trusted = 2 * exactLines
		}
		i, j := 0, 0
		for _, edit := range append(lcs.DiffLines(base, head), lcs.Diff{Start: len(base), End: len(base), ReplEnd: len(head)}) {
			for ; i < edit.Start && i+j < trusted; i, j = i+1, j+1 {
				m.partner[s.base+i] = s.head + j
			}
			if i+j >= trusted {
				break
			}
			i, j = edit.End, edit.ReplEnd
		}
		s.base, s.head = s.base+i, s.head+j
	}
}

var runSeed = maphash.MakeSeed()

// uniqueRuns hashes the run that starts at each line, and says where those that occur once start.
func uniqueRuns(lines []string, length int) (hashes []uint64, starts map[uint64]int) {
	each := make([]uint64, len(lines))
	for i, l := range lines {
		each[i] = maphash.String(runSeed, l)
	}
	starts = map[uint64]int{}
	for i := 0; i+length <= len(lines); i++ {
		var hash uint64
		for _, h := range each[i : i+length] {
			hash = hash*1099511628211 + h
		}
		hashes = append(hashes, hash)
		if _, seen := starts[hash]; seen {
			starts[hash] = -1
		} else {
			starts[hash] = i
		}
	}
	return hashes, starts
}

// anchors returns the longest list of such runs that are in the same order on both sides. That
// is the longest increasing subsequence of their places in the head, found by patience sorting.
func (m *matcher) anchors(s stretch, length int) (chain [][2]int) {
	hashes, inBase := uniqueRuns(m.base[s.base:s.baseEnd], length)
	_, inHead := uniqueRuns(m.head[s.head:s.headEnd], length)
	type link struct {
		lines    [2]int
		previous *link
	}
	var ends []*link // of the best chain of each length
	for i, hash := range hashes {
		j, found := inHead[hash]
		if !found || j < 0 || inBase[hash] < 0 || m.base[s.base+i] != m.head[s.head+j] {
			continue
		}
		next := &link{lines: [2]int{s.base + i, s.head + j}}
		at := sort.Search(len(ends), func(k int) bool { return ends[k].lines[1] > next.lines[1] })
		if at > 0 {
			next.previous = ends[at-1]
		}
		if at == len(ends) {
			ends = append(ends, nil)
		}
		ends[at] = next
	}
	if len(ends) > 0 {
		for l := ends[len(ends)-1]; l != nil; l = l.previous {
			chain = append(chain, l.lines)
		}
	}
	slices.Reverse(chain)
	return chain
}

func shapes(lines []line) []string {
	list := make([]string, len(lines))
	for i, l := range lines {
		list[i] = l.shape
	}
	return list
}

// diff compares lines by their shapes. One that both sides have is shown as the head has it.
func diff(base, head []line) *reports.CodeDiff {
	m := matcher{shapes(base), shapes(head), slices.Repeat([]int{-1}, len(base))}
	m.match(stretch{0, len(base), 0, len(head)}, anchorLengths)

	var all []reports.DiffLine
	for i, j := 0, 0; i < len(base) || j < len(head); {
		add := func(mark byte, l line) {
			sharedSpill := mark == ' ' && l.spill != noSpill // it neither came nor went
			all = append(all, reports.DiffLine{Mark: mark, Text: l.text, Base: i + 1, Head: j + 1, Telling: l.telling && !sharedSpill})
		}
		switch {
		case i < len(base) && m.partner[i] < 0:
			add('-', base[i])
			i++
		case i == len(base) || j < m.partner[i]:
			add('+', head[j])
			j++
		default:
			add(' ', head[j])
			i, j = i+1, j+1
		}
	}
	return &reports.CodeDiff{Lines: hunks(all), BaseLines: len(base), HeadLines: len(head)}
}

// hunks keeps the changed lines with their context, and marks where each group of them starts.
func hunks(all []reports.DiffLine) (lines []reports.DiffLine) {
	near := func(i int) bool {
		return slices.ContainsFunc(all[max(0, i-contextLines):min(len(all), i+contextLines+1)], func(l reports.DiffLine) bool { return l.Mark != ' ' })
	}
	for i, l := range all {
		if !near(i) {
			continue
		}
		if i == 0 || !near(i-1) {
			lines = append(lines, reports.DiffLine{Mark: '@', Base: l.Base, Head: l.Head})
		}
		lines = append(lines, l)
	}
	return lines
}
