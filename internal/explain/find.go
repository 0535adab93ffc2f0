package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// Pair is a function's rows in two runs, as [Function] takes them.
type Pair struct{ Base, Head record.Row }

// Target, File and Name are those of whichever side has them.
func (p Pair) Target() string { return cmp.Or(p.Head.Target, p.Base.Target) }
func (p Pair) File() string   { return cmp.Or(p.Head.File, p.Base.File) }
func (p Pair) Name() string   { return cmp.Or(p.Head.Name, p.Base.Name) }

// regressed asks the judge, under the default gates.
func (p Pair) regressed() bool {
	if category := verdict.OfStatuses(p.Base.Status, p.Head.Status); category != verdict.Compared {
		return category == verdict.NewlyFailing && p.Head.Status != ""
	}
	return slices.ContainsFunc(engine.ExactMetrics(), func(m engine.Metric) bool {
		return verdict.Rules{}.For(p.Head.Target).JudgeFunction(m, &p.Base.Values, &p.Head.Values) == verdict.Regression
	})
}

func (p Pair) gateMoved() bool { return p.regressed() || Pair{p.Head, p.Base}.regressed() }

func (p Pair) changed() bool {
	return p.Base.Status != p.Head.Status || p.Base.CodeHash != p.Head.CodeHash ||
		p.anyMetric(func(m engine.MetricInfo, difference int64) bool {
			return difference != 0 && m.Direction != engine.Neutral
		})
}

func (p Pair) anyMetric(is func(m engine.MetricInfo, difference int64) bool) bool {
	return slices.ContainsFunc(engine.ExactMetrics(), func(m engine.Metric) bool {
		base, baseKnown := p.Base.Values.Get(m)
		head, headKnown := p.Head.Values.Get(m)
		return baseKnown && headKnown && is(m.Info(), head-base)
	})
}

// Query is a function as a user names it.
type Query struct {
	Function string // its symbol, a name that reports show, or either after "FILE:"
	File     string // optional
}

// Find returns the function that is meant, once for each target worth explaining. Of several
// it takes those that regressed, or else changed, and says so in choice.
func Find(base, head []record.Row, q Query) (pairs []Pair, choice string, err error) {
	all := q.matches(base, head)
	if len(all) == 0 {
		all = q.matchesAfterFile(base, head)
	}
	if len(all) == 0 {
		return nil, "", q.notFound(base, head)
	}
	all = FollowMoves(base, head, all)
	inBoth := keep(all, func(p Pair) bool { return !p.LacksASide() })
	if len(inBoth) > 0 {
		all = inBoth
	}
	pairs, verb := mostChanged(all)
	if len(pairs) < len(all) {
		choice = fmt.Sprintf("%d of the %d matches %s; --target and --file choose another", len(pairs), len(all), verb)
	}
	isAnother := func(p Pair) bool { return p.File() != pairs[0].File() || p.Name() != pairs[0].Name() }
	if slices.ContainsFunc(pairs, isAnother) {
		return nil, "", &Ambiguous{q.Function, candidates(pairs)}
	}
	return pairs, choice, nil
}

// FollowMoves completes each pair that lacks a side, if the judge finds its function under another file or signature.
func FollowMoves(base, head []record.Row, pairs []Pair) (completed []Pair) {
	if !slices.ContainsFunc(pairs, Pair.LacksASide) {
		return pairs
	}
	moved := map[record.FunctionKey]Pair{}
	for _, p := range verdict.Moves(base, head) {
		moved[p.Base.Key()], moved[p.Head.Key()] = Pair{*p.Base, *p.Head}, Pair{*p.Base, *p.Head}
	}
	for _, p := range pairs {
		whole, found := moved[record.FunctionKey{Target: p.Target(), File: p.File(), Name: p.Name()}]
		if !found {
			completed = append(completed, p)
		} else if !slices.Contains(completed, whole) {
			completed = append(completed, whole)
		}
	}
	return completed
}

// LacksASide reports whether one of the runs has no row for it.
func (p Pair) LacksASide() bool { return p.Base.Status == "" || p.Head.Status == "" }

// mostChanged returns the pairs with the gravest kind of change that any has, and its verb.
func mostChanged(all []Pair) (pairs []Pair, verb string) {
	for _, kind := range []struct {
		verb string
		is   func(Pair) bool
	}{{"regressed", Pair.regressed}, {"improved", Pair.gateMoved}, {"changed", Pair.changed}} {
		if some := keep(all, kind.is); len(some) > 0 {
			return some, kind.verb
		}
	}
	return all, ""
}

func keep(pairs []Pair, is func(Pair) bool) []Pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return !is(p) })
}

// matchesAfterFile reads the name as FILE:FUNCTION. Either part may hold colons, so it tries
// each one that is not part of a C++ "::".
func (q Query) matchesAfterFile(base, head []record.Row) []Pair {
	for at := 1; at < len(q.Function); at++ {
		file, function := q.Function[:at], q.Function[at+1:]
		loneColon := q.Function[at] == ':' && !strings.HasSuffix(file, ":") && !strings.HasPrefix(function, ":")
		if !loneColon {
			continue
		}
		pairs := Query{strings.TrimSpace(function), file}.matches(base, head)
		pairs = keep(pairs, func(p Pair) bool { return q.allowsFile(p.File()) })
		if len(pairs) > 0 {
			return pairs
		}
	}
	return nil
}

func (q Query) allowsFile(file string) bool { return q.File == "" || fitsFile(q.File, file) }

// matches pairs the rows whose names fit best. A file that is named exactly wins over those
// that only fit. Where a side lacks the function, its file's own row stands in, if it has one.
func (q Query) matches(base, head []record.Row) (pairs []Pair) {
	type place struct{ target, file, name string }
	rows := [2]map[place]*record.Row{{}, {}}
	fits := map[string]nameFit{} // demangling is slow, and names repeat for each target
	best, exactFile := bareName, false
	for side, list := range [][]record.Row{base, head} {
		for i := range list {
			row := &list[i]
			fit, seen := fits[row.Name]
			if !seen {
				fit = fitFunction(q.Function, row.Name)
				fits[row.Name] = fit
			}
			at := place{row.Target, row.File, row.Name}
			switch {
			case row.Name == "":
				rows[side][at] = row
			case fit > noFit && q.allowsFile(row.File):
				rows[side][at] = row
				best = max(best, fit)
				exactFile = exactFile || row.File == q.File
			}
		}
	}
	places := maps.Clone(rows[0])
	maps.Copy(places, rows[1])
	for at := range places {
		bestFile := !exactFile || at.file == q.File
		if at.name == "" || fits[at.name] != best || !bestFile {
			continue
		}
		row := func(side int) record.Row {
			return *cmp.Or(rows[side][at], rows[side][place{at.target, at.file, ""}], &record.Row{})
		}
		pairs = append(pairs, Pair{row(0), row(1)})
	}
	slices.SortFunc(pairs, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(a.File(), b.File()), cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Target(), b.Target()))
	})
	return pairs
}

// Ambiguous is the error for a name that fits several functions.
type Ambiguous struct {
	Typed      string
	Candidates []string // as FILE:FUNCTION
}

func (a *Ambiguous) Error() string {
	return fmt.Sprintf("%.100q fits %d functions; give one of them as FILE:FUNCTION", a.Typed, len(a.Candidates))
}

// Shown is as many candidates as are worth printing.
func (a *Ambiguous) Shown() []string { return a.Candidates[:min(30, len(a.Candidates))] }

func candidates(pairs []Pair) (list []string) {
	for _, p := range pairs {
		list = append(list, p.File()+":"+reports.ShortenFunction(p.Name(), reports.RoomyName))
	}
	return slices.Compact(list)
}

func (q Query) notFound(base, head []record.Row) error {
	const longest = 100 // longer names are pasted, not mistyped
	nearest, distance := "", len(q.Function)/3+1
	for _, row := range slices.Concat(head, base) {
		if row.Name != "" && max(len(row.Name), len(q.Function)) <= longest {
			if d := levenshtein.ComputeDistance(q.Function, row.Name); d < distance {
				nearest, distance = row.File+":"+row.Name, d
			}
		}
	}
	where, hint := "", "bench show lists a run's functions"
	if q.File != "" {
		where = fmt.Sprintf(" in %q", q.File)
	}
	if nearest != "" {
		hint = "the nearest is " + nearest
	}
	if base == nil {
		return fmt.Errorf("the run has no function %.100q%s; %s", q.Function, where, hint)
	}
	return fmt.Errorf("neither run has a function %.100q%s; %s", q.Function, where, hint)
}
