package web

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/reports"
)

type functionHistory struct {
	lineName
	Stale       bool           `json:"stale"`
	Steps       []functionStep `json:"steps"` // newest first
	Earlier     int            `json:"earlier_steps"`
	Trends      []trend        `json:"trends"`
	Regressions regressionList `json:"regressions"`

	Metrics []engine.Metric `json:"-"` // that are known at some step

	past history.FunctionHistory
}

// keyIn names the function as a run has it.
func (h functionHistory) keyIn(run record.Run) record.FunctionKey {
	position := slices.IndexFunc(h.past.Runs, func(r record.Run) bool { return r.ID == run.ID })
	if position < 0 {
		return h.past.Track.Key()
	}
	return h.past.Track.KeyAt(position)
}

// stepToExplain returns the runs of the worst open regression, or else those of the last change.
func (h functionHistory) stepToExplain() (base, head record.Run, found bool) {
	if worst := h.past.WorstOpen; worst != nil && worst.Base.State != "" && worst.Opened.State != "" {
		return *worst.Base, *worst.Opened, true
	}
	for _, step := range h.Steps {
		if step.base != nil {
			return *step.base, *step.Run, true
		}
	}
	return base, head, false
}

// lastBefore returns the last run that measured the function before a change, or nil if there is none.
func (h functionHistory) lastBefore(t *series.Transition) *record.Run {
	if t.Previous.Status == "" {
		return nil
	}
	then := h.past.Track.KeyAt(t.Previous.Position)
	for position := t.Position - 1; position >= t.Previous.Position; position-- {
		if run := &h.past.Runs[position]; run.Measures(then.Target, then.File) {
			return run
		}
	}
	return nil
}

// changesAFigure reports whether a function has another value than its last known one on the same input.
func changesAFigure(t *series.Transition) bool {
	return slices.ContainsFunc(engine.ExactMetrics(), func(m engine.Metric) bool {
		before, knownBefore := t.Earlier.Get(m)
		after, known := t.Values.Get(m)
		return knownBefore && known && before != after
	})
}

// functionStep is a run in which a function appeared or changed.
type functionStep struct {
	RunID    int64             `json:"run"`
	BaseID   *int64            `json:"base_run"`
	Status   engine.Status     `json:"status"`
	Reason   *string           `json:"reason"`
	NewInput bool              `json:"new_input"`
	Edited   bool              `json:"edited"` // the input changed, and the function is judged across that
	Figures  map[string]*int64 `json:"values"`

	Run            *record.Run `json:"-"`
	Link           string      `json:"-"` // to its explanation
	base           *record.Run
	values, before engine.Values
}

// Cell shows one of the step's figures.
func (s functionStep) Cell(m engine.Metric) movement {
	cell := movement{Value: reports.Figure(s.values, m), Tone: "muted"}
	after, known := s.values.Get(m)
	before, knownBefore := s.before.Get(m)
	switch {
	case !known || !knownBefore:
		cell.Tone = ""
	case before != after:
		cell.Value, cell.Tone = reports.Figure(s.before, m)+"→"+cell.Value, toneOf(m, float64(after-before))
	}
	return cell
}

// Charted is occupancy, the VGPRs that mostly decide it, and whatever else moved.
func (h functionHistory) Charted() []trend {
	return slices.DeleteFunc(slices.Clone(h.Trends), func(t trend) bool {
		always := t.Metric == engine.Occupancy || t.Metric == engine.VGPRs
		return !t.HasValues() || t.Metric == engine.ReportedOccupancy || !always && len(t.Changes) == 0
	})
}

func (s *server) readHistory(r *request, p *functionPage, line record.Line) error {
	last, choices := r.window()
	f, err := history.Function(r.Context(), s.db, line, p.Target, p.File, p.Name, last)
	if err != nil {
		return err
	}
	h := &functionHistory{lineName: lineName(line), Stale: f.Stale, past: f}
	p.Target = f.Track.Target
	stepAt := r.and("target", p.Target, "diff", "").between
	for _, t := range f.Trends {
		h.Trends = append(h.Trends, newTrend(t, stepAt))
	}
	lastGood := map[int]*record.Run{} // by version of the input
	var previousVersion int
	for _, t := range f.Track.Transitions() {
		step := functionStep{
			Run: &f.Runs[t.Position], RunID: f.Runs[t.Position].ID, Status: t.Status, NewInput: t.NewInput, Edited: t.Edited,
			Figures: map[string]*int64{}, values: t.Values, before: t.Earlier,
		}
		if t.Reason != "" {
			step.Reason = new(t.Reason)
		}
		for _, m := range engine.ExactMetrics() {
			step.Figures[m.String()] = nil
			if value, known := t.Values.Get(m); known {
				step.Figures[m.String()] = &value
			}
		}
		base := h.lastBefore(t)
		if t.Previous.Status == engine.OK {
			lastGood[previousVersion] = base
		}
		previousVersion = t.Version
		// A function that failed, was absent or had another input is held against its last good night.
		if good := lastGood[t.Version]; good != nil && changesAFigure(t) {
			base = good
		}
		// A pruned run has no state.
		if base != nil && step.Run.State != "" {
			step.base, step.BaseID, step.Link = base, &base.ID, stepAt(base.ID, step.RunID).String()
		}
		h.Steps = append(h.Steps, step)
	}
	slices.Reverse(h.Steps)
	if last > 0 && len(h.Steps) > last {
		h.Steps, h.Earlier = h.Steps[:last], len(h.Steps)-last
	}
	for _, m := range engine.ExactMetrics() {
		if slices.ContainsFunc(h.Steps, func(step functionStep) bool { return step.Figures[m.String()] != nil }) {
			h.Metrics = append(h.Metrics, m)
		}
	}
	h.Regressions.RegressionList = series.RegressionList{Line: line, Regressions: f.Regressions, Stale: f.Stale, Counts: map[series.RegressionState]int{}}
	for _, regression := range f.Regressions {
		h.Regressions.Counts[regression.State]++
	}
	p.History, p.WindowChoices = h, choices
	return nil
}
