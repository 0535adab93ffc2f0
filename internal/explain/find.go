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
	"github.com/occubench/occubench/reports"
)

// Pair is a function's rows in two runs, as [Function] takes them.
type Pair struct{ Base, Head record.Row }

// Target, File and Name are those of whichever side has them.
func (p Pair) Target() string { return cmp.Or(p.Head.Target, p.Base.Target) }
func (p Pair) File() string   { return cmp.Or(p.Head.File, p.Base.File) }
func (p Pair) Name() string   { return cmp.Or(p.Head.Name, p.Base.Name) }

func (p Pair) regressed() bool {
	if p.Base.Status != engine.OK || p.Head.Status != engine.OK {
		return p.Base.Status == engine.OK && p.Head.Status.IsFailure()
	}
	return p.anyMetric(func(m engine.MetricInfo, difference int64) bool {
		return m.Gate == engine.FunctionGate && difference*int64(m.Direction) < 0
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
	for at := 1; len(all) == 0 && at < len(q.Function); at++ {
		if before, after := q.Function[:at], q.Function[at+1:]; q.Function[at] == ':' && !strings.HasSuffix(before, ":") && !strings.HasPrefix(after, ":") {
			all = Query{strings.TrimSpace(after), before}.matches(base, head)
			all = slices.DeleteFunc(all, func(p Pair) bool { return q.File != "" && !reports.FitsFile(q.File, p.File()) })
		}
	}
	if len(all) == 0 {
		return nil, "", q.notFound(base, head)
	}
	if both := keep(all, func(p Pair) bool { return p.Base.Status != "" && p.Head.Status != "" }); len(both) > 0 {
		all = both
	}
	pairs = all
	for _, kind := range []struct {
		verb string
		is   func(Pair) bool
	}{{"regressed", Pair.regressed}, {"improved", Pair.gateMoved}, {"changed", Pair.changed}} {
		if some := keep(all, kind.is); len(some) > 0 {
			if pairs = some; len(some) < len(all) {
				choice = fmt.Sprintf("%d of the %d matches %s; --target and --file choose another", len(some), len(all), kind.verb)
			}
			break
		}
	}
	if slices.ContainsFunc(pairs, func(p Pair) bool { return p.File() != pairs[0].File() || p.Name() != pairs[0].Name() }) {
		return nil, "", &Ambiguous{q.Function, candidates(pairs)}
	}
	return pairs, choice, nil
}

func keep(pairs []Pair, is func(Pair) bool) []Pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return !is(p) })
}

// matches pairs the rows whose names fit best.
func (q Query) matches(base, head []record.Row) (pairs []Pair) {
	type place struct{ target, file, name string }
	rows, fits := [2]map[place]*record.Row{{}, {}}, map[string]reports.NameFit{}
	best, exactFile := reports.BareName, false
	for side, list := range [][]record.Row{base, head} {
		for i := range list {
			row := &list[i]
			fit, seen := fits[row.Name]
			if !seen {
				fit = reports.FitFunction(q.Function, row.Name)
				fits[row.Name] = fit
			}
			if row.Name == "" {
				rows[side][place{row.Target, row.File, ""}] = row
			} else if fit > reports.NoFit && (q.File == "" || reports.FitsFile(q.File, row.File)) {
				rows[side][place{row.Target, row.File, row.Name}], best, exactFile = row, max(best, fit), exactFile || row.File == q.File
			}
		}
	}
	places := maps.Clone(rows[0])
	maps.Copy(places, rows[1])
	for at := range places {
		if at.name != "" && fits[at.name] == best && (!exactFile || at.file == q.File) {
			row := func(side int) record.Row {
				return *cmp.Or(rows[side][at], rows[side][place{at.target, at.file, ""}], &record.Row{})
			}
			pairs = append(pairs, Pair{row(0), row(1)})
		}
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
