package web

import (
	"fmt"
	"io"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/headroom"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

type headroomPage struct {
	Headroom                        reports.Headroom
	Pager                           pager
	Here                            address
	Rows                            []reports.FunctionHeadroom
	Metrics                         []engine.Metric
	ProspectChoices, TargetChoices  []choice
	Gains, Unsearched, SearchFailed int
	NoInputs                        string // why nothing can be searched, if that is so
}

// MarshalJSON gives what bench headroom prints, for every page and prospect.
func (p headroomPage) MarshalJSON() ([]byte, error) {
	return printed(func(w io.Writer) error { return reports.WriteHeadroom(w, reports.JSON, p.Headroom) })
}

func (p headroomPage) Title() string { return "Headroom of run " + id(p.Headroom.Run.ID) }

// Tone is the class for what the better result does to a metric.
func (headroomPage) Tone(f reports.FunctionHeadroom, m engine.Metric) string {
	if f.Better == nil {
		return ""
	}
	now, known := f.Values.Get(m)
	if then, both := f.Better.Values.Get(m); known && both {
		return toneOf(m, float64(then-now))
	}
	return ""
}

func (s *server) headroom(r *request) (content, error) {
	run, err := s.runByID(r, r.raw.PathValue("run"))
	if err != nil {
		return nil, err
	}
	h, err := s.headroomOf(r, run)
	if err != nil {
		return nil, err
	}
	selected, phrase := selectedBy(r.Get("target")), r.phrase()
	h.Functions = slices.DeleteFunc(slices.Clone(h.Functions), func(f reports.FunctionHeadroom) bool {
		return !selected(f.Target) || !phrase.matches(f.File, f.Name)
	})
	var prospects []string
	counts := map[string]int{}
	for _, p := range []reports.Prospect{reports.Gain, reports.Unsearched, reports.SearchFailed, reports.NoneFound, reports.Bounded} {
		prospects, counts[string(p)] = append(prospects, string(p)), h.Count(p)
	}
	prospect := r.oneOf("prospect", prospects...)
	rows := slices.DeleteFunc(h.Listed(), func(f reports.FunctionHeadroom) bool { return string(f.Prospect) != prospect })
	p := headroomPage{
		Headroom: h, Pager: r.pager(len(rows)), Here: r.address,
		Gains: h.Count(reports.Gain), Unsearched: h.Count(reports.Unsearched), SearchFailed: h.Count(reports.SearchFailed),
		Metrics:         []engine.Metric{engine.Occupancy, engine.VGPRs, engine.VGPRSpills, engine.SGPRSpills, engine.EstCycles},
		ProspectChoices: r.counted("prospect", prospect, prospects, counts), TargetChoices: r.targetChoices(run.Targets),
	}
	p.Rows = rows[p.Pager.First()-1 : p.Pager.Last()]
	p.NoInputs, err = s.whyNoInputs(r, h)
	return p, err
}

// whyNoInputs is empty if bench headroom has something to search. An imported run does
// have inputs if it names, by their hashes, files that another run has stored.
func (s *server) whyNoInputs(r *request, h reports.Headroom) (string, error) {
	if h.Run.Engine.Built() {
		return "This run is of built code, which has no inputs to schedule again, so nothing can be searched. Measure the kernels' IR with an llc for that.", nil
	}
	var hashes []string
	for _, f := range h.Functions {
		if f.Prospect.Open() {
			hashes = append(hashes, f.InputHash)
		}
	}
	found, err := s.db.HasAnyInput(r.Context(), slices.Compact(hashes))
	switch {
	case found || err != nil:
		return "", err
	case h.Run.Imported():
		return "This run was imported, so it has no inputs, and nothing can be searched. Measure the kernels with bench run for that.", nil
	case len(hashes) > 0:
		return "The database has no inputs of this run any more, so nothing can be searched. bench run --no-cache stores them again.", nil
	}
	return "", nil
}

func (s *server) headroomOf(r *request, run record.RunSummary) (h reports.Headroom, err error) {
	rows, err := s.results(r, run)
	if err != nil {
		return h, err
	}
	runs, err := s.db.Runs(r.Context())
	if err != nil {
		return h, err
	}
	// Any run that finishes or is pruned may change what is known.
	var finished, sum int64
	for _, other := range runs {
		if other.State == record.Finished {
			finished, sum = finished+1, sum+other.ID
		}
	}
	return cached(r.Context(), s.cache, fmt.Sprint("headroom ", run.ID, run.State, len(rows), finished, sum), func() (reports.Headroom, int, error) {
		h, err := headroom.Find(r.Context(), s.db, record.RunResults{Run: run.Run, Rows: rows})
		return h, len(rows), err
	})
}
