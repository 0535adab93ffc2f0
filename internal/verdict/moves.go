package verdict

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/mangling"
	"github.com/occubench/occubench/internal/record"
)

// Where edits are judged, a function can move: its file is renamed, or a new parameter, template
// argument or namespace changes its mangled name. It then looks like one function removed and another added, and its loss would pass.
//
// So the functions of a target that only one run has are matched once more. Those with the same name,
// code and figures pair first, since nothing is guessed about them. The rest pair by ever less of
// their place, but only where exactly one of each run fits. With a/x.ll:f and a/y.ll:f in the base, and
// b/x.ll:f and b/y.ll:f in the head, the files' base names decide; with b/p.ll and b/q.ll, nothing does.
//
// What is left with a namesake in the other run is ambiguous. It is never paired. If the head's
// side of it is worse however it is paired, that is a gap in the evidence.
//
// A Triton entry never pairs with one of other options or tile shapes. With the same options it is a
// namesake, since an edit can change the shapes. The weakness is a function that is renamed outright, which stays one removed and one added.

// Ambiguity is the functions of one name that cannot be told apart.
type Ambiguity struct {
	Base, Head []*record.Row
	// Loses is set if the head's are worse than the base's even in the kindest pairing.
	Loses bool
	// Copy is the function of one side that the other run may have counted under another file, or nil: see [strays.markCopies].
	Copy *record.Row
}

// lasts is true if it stays until somebody tells the twins or copies apart, and false if only one comparison has it.
func (a Ambiguity) lasts() bool { return a.Copy != nil || slices.ContainsFunc(a.Head, isTwin) }

func isTwin(row *record.Row) bool {
	_, twin := inputfile.CutTwin(row.File)
	return twin
}

// strays gathers the functions of one target that only one run has.
type strays struct {
	base, head []Pair
	// settled are paired, and may have namesakes among the strays: twins, and those with the same code in another file.
	settled []Pair
	// ofBuilt is set for what may be built code, and then stayed holds all the functions that paired in their own files.
	ofBuilt bool
	stayed  []Pair
	// damaged is set if the head has a file that the base lacks, and that could not be read.
	damaged bool
}

// take keeps the strays among the pairs of a file, and returns the other pairs.
func (s *strays) take(file []Pair) []Pair {
	ofTwins := isTwin(file[0].row())
	kept := file[:0]
	for _, p := range file {
		switch {
		case p.Head == nil && p.Base.Name != "":
			s.base = append(s.base, p)
		case p.Base == nil && p.Head.Name != "":
			s.head = append(s.head, p)
		default:
			kept = append(kept, p)
			if ofTwins && p.Base != nil && p.Head != nil {
				s.settled = append(s.settled, p)
			}
			if s.ofBuilt {
				s.stayed = append(s.stayed, p)
			}
			s.damaged = s.damaged || p.Base == nil && p.Head.Status.IsFailure()
		}
	}
	return kept
}

// place is as much of a function's identity as one round of matching looks at.
type place struct {
	entry      string // of Triton
	file, name string
	code       string
	values     engine.Values
}

// kinOf is what all functions share that may be versions of each other.
func kinOf(row *record.Row) place {
	return place{entry: inputfile.TritonOptions(row.File), name: mangling.Bare(row.Name)}
}

// looserPlaces are tried in order.
var looserPlaces = []func(*record.Row) (file, name string){
	func(r *record.Row) (string, string) { return r.File, mangling.WithoutParameters(r.Name) },
	func(r *record.Row) (string, string) { return path.Base(r.File), r.Name },
	func(r *record.Row) (string, string) { return "", r.Name },
	func(r *record.Row) (string, string) { return "", mangling.WithoutParameters(r.Name) },
	func(r *record.Row) (string, string) { return "", mangling.Bare(r.Name) },
}

// match returns a pair for every stray, or for two that are one function, in the order of their files.
func (s *strays) match(rules Rules) (pairs []Pair, ambiguities []Ambiguity) {
	pairs = s.pairBy(func(row *record.Row) (place, bool) {
		return place{entry: inputfile.TritonEntry(row.File), name: row.Name, code: row.CodeHash, values: row.Values}, row.CodeHash != ""
	}, false)
	s.settled = append(s.settled, pairs...)
	for _, placeOf := range looserPlaces {
		pairs = append(pairs, s.pairBy(func(row *record.Row) (place, bool) {
			file, name := placeOf(row)
			return place{entry: inputfile.TritonEntry(row.File), file: file, name: name}, !isTwin(row)
		}, true)...)
	}
	ambiguities = s.markAmbiguous(rules)
	if s.ofBuilt {
		ambiguities = append(ambiguities, s.markCopies(pairs, rules)...)
	}
	pairs = slices.Concat(pairs, s.base, s.head)
	slices.SortFunc(pairs, func(a, b Pair) int { return record.CompareRows(a.row(), b.row()) })
	return pairs, ambiguities
}

// pairBy pairs the strays that share a place, and removes them. With onlyUnique, two of one run in a place leave all of it unpaired.
func (s *strays) pairBy(placeOf func(*record.Row) (place, bool), onlyUnique bool) (pairs []Pair) {
	if len(s.base) == 0 || len(s.head) == 0 {
		return nil
	}
	index := func(list []Pair) map[place][]*Pair {
		byPlace := map[place][]*Pair{}
		for i := range list {
			if at, eligible := placeOf(list[i].row()); eligible {
				byPlace[at] = append(byPlace[at], &list[i])
			}
		}
		return byPlace
	}
	inHead := index(s.head)
	for at, bases := range index(s.base) {
		heads := inHead[at]
		if onlyUnique && (len(bases) != 1 || len(heads) != 1) {
			continue
		}
		for i := range min(len(bases), len(heads)) {
			pairs = append(pairs, Pair{Base: bases[i].Base, Head: heads[i].Head, baseHash: bases[i].baseHash, headHash: heads[i].headHash})
			*bases[i], *heads[i] = Pair{}, Pair{}
		}
	}
	isTaken := func(p Pair) bool { return p == Pair{} }
	s.base, s.head = slices.DeleteFunc(s.base, isTaken), slices.DeleteFunc(s.head, isTaken)
	return pairs
}

func (s *strays) markAmbiguous(rules Rules) (list []Ambiguity) {
	if len(s.base)+len(s.settled) == 0 || len(s.head)+len(s.settled) == 0 {
		return nil
	}
	groups, settled := byKin(slices.Concat(s.base, s.head)), byKin(s.settled)
	for kin, group := range groups {
		switch others := settled[kin]; {
		case others == nil:
		// A cache that was not emptied holds a kernel from before an edit beside the one from after it.
		case group.Base == nil && slices.ContainsFunc(group.Head, isTwin):
			group.Base = others.Base
		// A twin that has become like another counts once with it.
		case group.Head == nil && slices.ContainsFunc(group.Base, isTwin):
			group.Head = others.Head
		}
	}
	maps.DeleteFunc(groups, func(_ place, group *Ambiguity) bool { return len(group.Base) == 0 || len(group.Head) == 0 })
	for _, side := range [][]Pair{s.base, s.head} {
		for i := range side {
			side[i].ambiguous = groups[kinOf(side[i].row())] != nil
		}
	}
	for _, group := range groups {
		slices.SortFunc(group.Base, record.CompareRows)
		slices.SortFunc(group.Head, record.CompareRows)
		group.Loses = group.loses(rules)
		list = append(list, *group)
	}
	slices.SortFunc(list, func(a, b Ambiguity) int { return record.CompareRows(a.Head[0], b.Head[0]) })
	return list
}

func byKin(pairs []Pair) map[place]*Ambiguity {
	groups := map[place]*Ambiguity{}
	for _, p := range pairs {
		kin := kinOf(p.row())
		group := cmp.Or(groups[kin], &Ambiguity{})
		if p.Base != nil {
			group.Base = append(group.Base, p.Base)
		}
		if p.Head != nil {
			group.Head = append(group.Head, p.Head)
		}
		groups[kin] = group
	}
	return groups
}

// loses holds the best of the head against the best of the base, the second against the second, and so on, in each metric.
func (a Ambiguity) loses(rules Rules) bool {
	fails := func(row *record.Row) bool { return row.Status.IsFailure() }
	if slices.ContainsFunc(a.Head, fails) && !slices.ContainsFunc(a.Base, fails) {
		return true
	}
	for _, m := range exactMetrics {
		base := bestFirst(a.Base, m)
		for i, head := range bestFirst(a.Head, m) {
			if len(base) > 0 && rules.judge(m, base[min(i, len(base)-1)], head) == Regression {
				return true
			}
		}
	}
	return false
}

func bestFirst(rows []*record.Row, m engine.Metric) (values []int64) {
	for _, row := range rows {
		if value, known := row.Values.Get(m); known {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b int64) int { return cmp.Compare(gain(m, 0, float64(b)), gain(m, 0, float64(a))) })
	return values
}

// addStrays counts the functions that only one run has, once all files of their target have been seen.
func (c *Comparison) addStrays(tally *TargetTally) {
	pairs, ambiguities := tally.strays.match(tally.rules)
	c.LostInDamage = c.LostInDamage || tally.strays.damaged && slices.ContainsFunc(tally.strays.base, func(p Pair) bool { return p.Base.Status == engine.OK })
	tally.strays = strays{}
	for len(pairs) > 0 {
		n := 1
		for n < len(pairs) && pairs[n].File() == pairs[0].File() {
			n++
		}
		c.addFile(tally, pairs[:n], false)
		pairs = pairs[n:]
	}
	isJudged := func(row *record.Row) bool { return !c.Options.Rules.Ignores(c.Head.Corpus, row.Key()) }
	for _, a := range ambiguities {
		if slices.ContainsFunc(a.Head, isJudged) && (a.Copy == nil || isJudged(a.Copy)) {
			c.Ambiguities = append(c.Ambiguities, a)
		}
	}
}

// LosesAmbiguously reports whether a loss lies among functions that could not be paired.
func (c *Comparison) LosesAmbiguously() bool {
	return slices.ContainsFunc(c.Ambiguities, func(a Ambiguity) bool { return a.Loses })
}

// LosesForGood is [Comparison.LosesAmbiguously] for a loss that later runs will hide just as well.
func (c *Comparison) LosesForGood() bool {
	return slices.ContainsFunc(c.Ambiguities, func(a Ambiguity) bool { return a.Loses && a.lasts() })
}

// Moves returns the functions that have another file or name in the head, as a comparison that judges edits pairs them.
func Moves(base, head []record.Row) (moved []Pair) {
	byTarget := map[string]*strays{}
	for file := range pairFiles(record.SortedRows(base), record.SortedRows(head)) {
		target := file[0].Target()
		if byTarget[target] == nil {
			byTarget[target] = &strays{}
		}
		byTarget[target].take(file)
	}
	for _, target := range slices.Sorted(maps.Keys(byTarget)) {
		pairs, _ := byTarget[target].match(Rules{})
		moved = append(moved, slices.DeleteFunc(pairs, func(p Pair) bool { return !p.Moved() })...)
	}
	return moved
}
