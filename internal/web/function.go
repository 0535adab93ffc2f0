package web

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io"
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

	Here          address  `json:"-"`
	WindowChoices []choice `json:"-"`
	Underived     bool     `json:"-"`
}

func (p functionPage) Title() string {
	return cmp.Or(reports.ShortenFunction(p.Name, 60), p.File) + " · " + p.Target
}

// function shows a function's history in a line, and explains one step: from base to head, or
// else the last. Without a line it takes that of the two runs, which need not have one.
func (s *server) function(r *request) (content, error) {
	p := functionPage{Target: r.Get("target"), File: r.Get("file"), Name: r.Get("name"), Here: r.address}
	line, chosen := r.line(), r.Get("base") != "" || r.Get("head") != ""
	if p.Target == "" || p.File == "" || !chosen && line.Series == "" {
		return nil, invalid("A function needs a target, a file and a name, and either a series or a base and a head. Search finds it by name.")
	}
	var base, head record.Run
	var err error
	if chosen {
		if base, head, err = s.comparablePair(r, r.Get("base"), r.Get("head")); err != nil {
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
	if !chosen {
		i := slices.IndexFunc(p.History.Steps, func(step functionStep) bool { return step.Link != "" })
		if i < 0 {
			return p, nil
		}
		base, head = *p.History.Steps[i].base, *p.History.Steps[i].Run
	}
	p.Explanation, err = s.explain(r, p, base, head)
	return p, err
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
