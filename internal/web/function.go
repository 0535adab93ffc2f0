package web

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"

	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

type functionPage struct {
	Target      string           `json:"target"`
	File        string           `json:"file"`
	Name        string           `json:"function"`
	History     *functionHistory `json:"history"`     // nil outside a series
	Explanation *explanation     `json:"explanation"` // nil if no step is chosen and there is none

	Here                         address  `json:"-"`
	WindowChoices, TargetChoices []choice `json:"-"`
	Underived                    bool     `json:"-"`
}

func (p functionPage) Title() string {
	return cmp.Or(reports.ShortenFunction(p.Name, 60), p.File) + " · " + p.Target
}

// function shows a function's history in a line, and explains one step: from base to head, or else the worst
// that is still open, or else the last. Without a line it takes that of the two runs, which need not have one.
func (s *server) function(r *request) (content, error) {
	p := functionPage{Target: r.Get("target"), File: r.Get("file"), Name: r.Get("name")}
	line, chosen := r.line(), r.Get("base") != "" || r.Get("head") != ""
	if p.File == "" || chosen && p.Target == "" || !chosen && line.Series == "" {
		return nil, invalid("A function needs a file and a name, and either a series or a target, a base and a head. Search finds it by name.")
	}
	var base, head record.Run
	var err error
	if chosen {
		base, head, err = s.comparablePair(r, r.Get("base"), r.Get("head"))
		if err != nil {
			return nil, err
		}
	}
	if line.Series == "" {
		line = record.Line{Series: cmp.Or(head.Series, base.Series), Corpus: head.Corpus, Depth: head.Depth}
	} else if line.Corpus == "" || line.Depth == "" {
		found, err := s.summaries(r, line)
		if err != nil {
			return nil, err
		} else if len(found) > 1 {
			return nil, invalid("The series has more than one corpus or depth; give both.")
		}
		line = found[0].Line
	}
	if line.Series != "" {
		err = s.readHistory(r, &p, line)
		p.Underived = errors.Is(err, store.ErrHistoryReadOnly)
		if err != nil && !(chosen && (p.Underived || errors.Is(err, history.ErrNotFound))) {
			return nil, err
		}
	}
	p.Here = r.and("target", p.Target)
	p.TargetChoices, err = s.targetsOf(r, p, head)
	if err != nil {
		return nil, err
	}
	if !chosen {
		var found bool
		base, head, found = p.History.stepToExplain()
		if !found {
			return p, nil
		}
	}
	p.Explanation, err = s.explain(r, p, base, head)
	return p, err
}

// targetsOf offers each target that has the function. If the reader chose a step, whose
// head is given, it stays chosen on the targets for which that run has the function.
func (s *server) targetsOf(r *request, p functionPage, head record.Run) (choices []choice, err error) {
	links := map[string]string{}
	then := record.FunctionKey{File: p.File, Name: p.Name}
	if p.History != nil {
		then = p.History.keyIn(head)
		for _, target := range p.History.past.Targets {
			links[target] = p.Here.in(p.History.Line()).With("target", target, "base", "", "head", "")
		}
	}
	for _, target := range head.Targets {
		file, err := s.db.FileResults(r.Context(), head, target, then.File)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(file.Rows, func(row record.Row) bool { return row.Name == then.Name }) {
			links[target] = p.Here.With("target", target)
		}
	}
	links[p.Target] = p.Here.String()
	for _, target := range slices.Sorted(maps.Keys(links)) {
		choices = append(choices, choice{Label: target, Link: links[target], Chosen: target == p.Target})
	}
	return choices, nil
}

// explanation is encoded as by bench explain.
type explanation struct {
	reports.Explanation
	all bool
}

// Markup is escaped by its maker.
func (e explanation) Markup() template.HTML { return template.HTML(e.HTML(e.all)) }

func (e explanation) MarshalJSON() ([]byte, error) {
	return printed(func(w io.Writer) error {
		return reports.WriteExplanations(w, reports.JSON, []reports.Explanation{e.Explanation}, e.all)
	})
}

func (s *server) explain(r *request, p functionPage, base, head record.Run) (*explanation, error) {
	if p.History != nil {
		// The function may have moved since the step.
		then := p.History.keyIn(head)
		p.File, p.Name = then.File, then.Name
	}
	key := fmt.Sprintf("explanation %d %d %q %q %q", base.ID, head.ID, p.Target, p.File, p.Name)
	e, err := cached(r.Context(), s.cache, key, func() (e reports.Explanation, lines int, err error) {
		var rows [2]record.Row
		for i, run := range []record.Run{base, head} {
			file, err := s.db.FileResults(r.Context(), run, p.Target, p.File)
			if err != nil {
				return e, 0, err
			}
			for _, row := range file.Rows {
				if row.Name == p.Name || row.Name == "" {
					rows[i] = row
				}
			}
		}
		if pair := (explain.Pair{Base: rows[0], Head: rows[1]}); pair.LacksASide() {
			before, after, err := s.db.Differences(r.Context(), base, head)
			if err != nil {
				return e, 0, err
			}
			pair = explain.FollowMoves(before.Rows, after.Rows, []explain.Pair{pair})[0]
			rows = [2]record.Row{pair.Base, pair.Head}
		}
		if !slices.ContainsFunc(rows[:], func(row record.Row) bool { return row.Status != "" && (row.Name == p.Name || p.History != nil) }) {
			return e, 0, missing("Neither run %d nor run %d has this function.", base.ID, head.ID)
		}
		e, err = explain.Function(r.Context(), s.db, base, head, rows[0], rows[1])
		if e.Diff != nil {
			lines = len(e.Diff.Lines)
		}
		return e, lines, err
	})
	return &explanation{e, r.oneOf("diff", "", "all") == "all"}, err
}
