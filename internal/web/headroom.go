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
	target, phrase := r.Get("target"), r.phrase()
	h.Functions = slices.DeleteFunc(slices.Clone(h.Functions), func(f reports.FunctionHeadroom) bool {
		return target != "" && f.Target != target || !phrase.matches(f.File, f.Name)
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
	return p, nil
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
