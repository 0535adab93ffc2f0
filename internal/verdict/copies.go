package verdict

// In built code, a kernel that a library and a program both hold counts once, under the first. If an edit or a flag
// makes it worse in the later file alone, that file seems to have gained a kernel. If a later file had a better
// version, which becomes a copy, it seems to have lost one. A run does not list the copies, so such a
// function cannot be told from one that really came or went. It is ambiguous if it may hide a loss.

import (
	"slices"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
)

// markCopies marks the strays that, in the other run, may be copies of a function that stayed or moved.
func (s *strays) markCopies(moved []Pair, rules Rules) (list []Ambiguity) {
	if len(s.base)+len(s.head) == 0 {
		return nil
	}
	namesakes := map[string][]Pair{}
	for _, p := range slices.Concat(s.stayed, moved) {
		namesakes[p.Name()] = append(namesakes[p.Name()], p)
	}
	for _, side := range [][]Pair{s.base, s.head} {
		for i, stray := range side {
			a, found := ambiguityOfCopy(stray, namesakes[stray.Name()])
			if found && !stray.ambiguous && a.loses(rules) {
				a.Loses = true
				side[i].ambiguous = true
				list = append(list, a)
			}
		}
	}
	return list
}

// ambiguityOfCopy holds a stray against the functions that may stand for it in the run that lacks it.
func ambiguityOfCopy(stray Pair, namesakes []Pair) (a Ambiguity, found bool) {
	var inBase, inHead []*record.Row
	for _, p := range namesakes {
		if p.Base != nil && p.Head != nil && mayCountUnder(stray.File(), p.File()) {
			inBase = append(inBase, p.Base)
			inHead = append(inHead, p.Head)
		}
	}
	slices.SortFunc(inBase, record.CompareRows)
	slices.SortFunc(inHead, record.CompareRows)
	if stray.Base == nil {
		return Ambiguity{Base: inBase, Head: []*record.Row{stray.Head}, Copy: stray.Head}, inBase != nil
	}
	return Ambiguity{Base: []*record.Row{stray.Base}, Head: inHead, Copy: stray.Base}, inHead != nil
}

// mayCountUnder is false for the files that always keep their own functions: a compiler's inputs, Triton's entries, and rivals.
func mayCountUnder(file, other string) bool {
	keepsItsOwn := func(file string) bool { return inputfile.Format(file) != "" || inputfile.TritonEntry(file) != "" }
	return !keepsItsOwn(file) && !keepsItsOwn(other) && !inputfile.AreRivals(file, other)
}

// importsBuiltCode tells by one of its files whether an import may be the export of built code.
func importsBuiltCode(run record.Run, sample Pair) bool {
	return run.Imported() && inputfile.Format(sample.File()) == ""
}
