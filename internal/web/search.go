package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

const mostFoundRuns = 10

type searchPage struct {
	Query     string          `json:"query"`
	Runs      runList         `json:"runs"`
	MoreRuns  bool            `json:"more_runs"`
	Pager     pager           `json:"paging"`
	Functions []foundFunction `json:"functions"`
	Stale     bool            `json:"stale"` // some series' newest functions may be missing
}

func (p searchPage) Title() string { return strings.TrimSpace("Search " + p.Query) }

// AllRuns is the URL of all runs that match.
func (p searchPage) AllRuns() address { return at("/runs", "q", p.Query) }

// foundFunction is a function in a line, or else in a run that is in no series.
type foundFunction struct {
	File    string    `json:"file"`
	Name    string    `json:"function"`
	Targets []string  `json:"targets"`
	Line    *lineName `json:"series"`
	Run     *int64    `json:"run"`

	text string // as from searchText
}

// At is the function's page for one target. Without one, it is that of the target with the worst open regression.
func (f foundFunction) At(target string) address {
	if f.Line == nil {
		return runAddress(*f.Run).and("target", target, "q", f.File+":"+f.Name)
	}
	return functionAddress(target, f.File, f.Name).in(f.Line.Line())
}

// index lists functions once for all of their targets.
type index struct {
	functions []foundFunction
	places    map[[2]string]int
}

func (x *index) add(like foundFunction, target, file, name string) {
	if x.places == nil {
		x.places = map[[2]string]int{}
	}
	i, seen := x.places[[2]string{file, name}]
	if !seen {
		like.File, like.Name, like.text = file, name, searchText(file, name)
		i, x.functions = len(x.functions), append(x.functions, like)
		x.places[[2]string{file, name}] = i
	}
	x.functions[i].Targets = append(x.functions[i].Targets, target)
}

func (x *index) sorted(err error) ([]foundFunction, int, error) {
	slices.SortStableFunc(x.functions, func(a, b foundFunction) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name)) })
	return x.functions, len(x.functions), err
}

// indexes has one for each line, with every function that it ever had, and one for the newest runs of each
// corpus outside any series. They are searched here, since the database cannot demangle.
func (s *server) indexes(r *request) (all [][]foundFunction, stale bool, err error) {
	ctx := r.Context()
	summaries, err := s.summaries(r, record.Line{})
	if err != nil {
		return nil, false, err
	}
	for _, summary := range summaries {
		key := fmt.Sprintf("names %q %d %d", summary.Line, summary.Runs, summary.Latest.ID)
		functions, err := cached(ctx, s.cache, key, func() ([]foundFunction, int, error) {
			x, like := index{}, foundFunction{Line: new(lineName(summary.Line))}
			return x.sorted(s.db.ReadHistory(ctx, summary.Line, func(h *store.History) error {
				for _, target := range summary.Targets {
					tracks, err := h.Tracks(ctx, target)
					if err != nil {
						return err
					}
					for _, t := range tracks {
						x.add(like, target, t.File, t.Name)
					}
				}
				return nil
			}))
		})
		if err != nil {
			return nil, false, err
		}
		all, stale = append(all, functions), stale || summary.Stale
	}
	runs, err := s.db.ListRuns(ctx, store.RunQuery{Latest: true})
	if err != nil {
		return nil, false, err
	}
	byCorpus := map[string][]record.Run{}
	for _, run := range runs {
		byCorpus[run.Corpus] = append(byCorpus[run.Corpus], run.Run)
	}
	for _, corpus := range slices.Sorted(maps.Keys(byCorpus)) {
		functions, err := s.indexRuns(ctx, byCorpus[corpus])
		if err != nil {
			return nil, false, err
		}
		all = append(all, functions)
	}
	return all, stale, nil
}

// indexRuns takes the runs of one corpus, newest first. It lists a function under the first that has it on a target.
func (s *server) indexRuns(ctx context.Context, runs []record.Run) ([]foundFunction, error) {
	key := "names"
	for _, run := range runs {
		key += " " + id(run.ID)
	}
	return cached(ctx, s.cache, key, func() (functions []foundFunction, rows int, err error) {
		seen := map[record.FunctionKey]bool{}
		for _, run := range runs {
			results, err := s.db.Results(ctx, run)
			if err != nil {
				return nil, 0, err
			}
			x, like := index{}, foundFunction{Run: new(run.ID)}
			for _, row := range results.Rows {
				if !seen[row.Key()] {
					seen[row.Key()] = true
					x.add(like, row.Target, row.File, row.Name)
				}
			}
			functions = append(functions, x.functions...)
		}
		return (&index{functions: functions}).sorted(nil)
	})
}

func (s *server) search(r *request) (content, error) {
	phrase := r.phrase()
	p := searchPage{Query: phrase.typed, Pager: r.pager(0), Functions: []foundFunction{}}
	if len(phrase.words) == 0 {
		return p, nil
	}
	runs, err := s.db.ListRuns(r.Context(), store.RunQuery{Words: phrase.words, Limit: mostFoundRuns + 1})
	if err != nil {
		return nil, err
	}
	p.Runs, p.MoreRuns = runs[:min(len(runs), mostFoundRuns)], len(runs) > mostFoundRuns
	indexes, stale, err := s.indexes(r)
	var exact, others []*foundFunction
	for _, functions := range indexes {
		for i := range functions {
			if f := &functions[i]; f.Name == phrase.typed || phrase.isShortFor(f.Name) {
				exact = append(exact, f)
			} else if phrase.in(f.text) {
				others = append(others, f)
			}
		}
	}
	p.Stale = stale
	p.Functions, _, p.Pager = arrange(r, append(exact, others...), nil)
	return p, err
}
