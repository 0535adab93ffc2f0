package reports

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/targets"
)

// explanationJSON is the explanation of one function on one target.
//
// The output is `{"explanations": [...]}`, and is never clipped. CSV has a row for each figure, limit and peak, and for the pass and the callee.
type explanationJSON struct {
	Target     string                  `json:"target"`
	File       string                  `json:"file"`
	Function   string                  `json:"function"`
	Cause      string                  `json:"cause"` // What changed, as a sentence.
	Base       explainedSideJSON       `json:"base"`
	Head       explainedSideJSON       `json:"head"`
	Pressure   []explainedPressureJSON `json:"pressure"`
	Remats     *explainedRematsJSON    `json:"remats"`
	Spills     []SpillCode             `json:"spills"`
	Diff       []string                `json:"diff"`
	Notes      []string                `json:"notes"`
	Reproducer *Reproducer             `json:"reproducer"`
	// The command-line name of the pass that made the difference, if an experiment shows one.
	Pass       *string          `json:"pass"`
	Experiment *experimentJSON  `json:"experiment"`
	Callee     *explanationJSON `json:"callee"` // A callee that makes at least half of the change.
	Reduce     *string          `json:"reduce"` // The command that reduces the loss.
}

type explainedSideJSON struct {
	Run           runJSON                  `json:"run"`
	Status        *engine.Status           `json:"status"`
	Reason        *string                  `json:"reason"`
	Metrics       map[string]*int          `json:"metrics"`
	Wave          *int                     `json:"wave"`
	LimitedBy     []targets.Resource       `json:"limited_by"`
	NextWave      []limitJSON              `json:"next_wave"`
	LostBy        []limitJSON              `json:"lost_by"` // What keeps it from the other side's waves.
	Budget        map[targets.Resource]int `json:"budget"`  // The most registers of each kind that it may use.
	NextOccupancy *int                     `json:"next_occupancy"`
	Unrounded     *int                     `json:"unrounded_occupancy"`
	Ceiling       bool                     `json:"occupancy_is_ceiling"`
	DynamicStack  bool                     `json:"dynamic_stack"`
}

type explainedPressureJSON struct {
	Resource targets.Resource    `json:"resource"`
	Base     *explainedCurveJSON `json:"base"`
	Head     *explainedCurveJSON `json:"head"`
}

type explainedCurveJSON struct {
	Peak      int         `json:"peak"`
	At        Instruction `json:"at"`
	Live      []PeakValue `json:"live"`
	Registers []int       `json:"registers"` // The pressure at each instruction.
}

type explainedRematsJSON struct {
	Came []engine.Remat `json:"came"` // Those that only the head has.
	Went []engine.Remat `json:"went"` // Those that only the base has.
}

type experimentJSON struct {
	Metric   *string  `json:"metric"`   // The metric that was followed.
	Obstacle *string  `json:"obstacle"` // Why no pass is named.
	Seen     []string `json:"seen"`     // The evidence, as sentences.
}

func writeExplanationsJSON(w io.Writer, list []Explanation) error {
	all := []explanationJSON{}
	for _, e := range list {
		all = append(all, e.json())
	}
	return writeJSON(w, struct {
		Explanations []explanationJSON `json:"explanations"`
	}{all})
}

func (e *Explanation) json() explanationJSON {
	j := explanationJSON{
		Target: e.Target, File: e.File, Function: e.Function, Cause: e.Cause, Base: e.Base.json(), Head: e.Head.json(),
		Pressure: []explainedPressureJSON{}, Notes: orEmpty(e.Notes), Reproducer: e.Reproducer, Reduce: nullIfZero(e.Reduce),
	}
	if f := e.Finding; f != nil {
		j.Pass, j.Experiment = nullIfZero(f.Pass), &experimentJSON{nullIfZero(f.Metric), nullIfZero(f.Obstacle), orEmpty(f.Seen)}
	}
	if e.Callee != nil {
		j.Callee = new(e.Callee.json())
	}
	for _, p := range e.Pressures {
		j.Pressure = append(j.Pressure, explainedPressureJSON{p.Resource, p.Base.json(), p.Head.json()})
	}
	if e.RematsCompared {
		j.Remats = &explainedRematsJSON{orEmpty(e.RematsCame), orEmpty(e.RematsWent)}
	}
	if e.Diff != nil {
		j.Diff, j.Spills = diffTexts(e.Diff.Lines), orEmpty(e.Spills)
	}
	return j
}

// explainedMetrics adds to the figures the split of the instructions by kind.
var explainedMetrics = slices.DeleteFunc(engine.FunctionMetrics(), func(m engine.Metric) bool {
	return m.Info().Role != engine.Figure && m.Info().Role != engine.Part
})

func (s *ExplainedSide) json() explainedSideJSON {
	j := explainedSideJSON{Run: newRunJSON(s.Run), Status: nullIfZero(s.Result.Status), Reason: nullIfZero(s.Result.Reason), Metrics: map[string]*int{}}
	for _, m := range explainedMetrics {
		j.Metrics[m.String()] = nil
		if value, known := s.Figure(m); known {
			j.Metrics[m.String()] = &value
		}
	}
	j.Ceiling = s.Result.Values.Marked(engine.OccupancyIsCeiling)
	j.DynamicStack = s.Result.Values.Marked(engine.DynamicStack)
	if l := s.Limits; l != nil {
		j.Wave, j.NextOccupancy, j.Unrounded = &l.Wave, nullIfZero(l.NextWaves), nullIfZero(l.Unrounded)
		waves, _ := s.Figure(engine.Occupancy)
		limitsKnown := len(l.Next) > 0 || waves >= l.MaxWaves // or else they are null
		if limitsKnown {
			j.LimitedBy, j.NextWave, j.LostBy = []targets.Resource{}, []limitJSON{}, []limitJSON{}
		}
		for _, limit := range l.Next {
			j.LimitedBy = append(j.LimitedBy, limit.Resource)
			j.NextWave = append(j.NextWave, limitJSON(limit))
		}
		for _, limit := range l.Lost {
			j.LostBy = append(j.LostBy, limitJSON(limit))
		}
	}
	if b := s.Budget; b != nil {
		j.Budget = map[targets.Resource]int{targets.VGPRs: b.VGPRs, targets.SGPRs: b.SGPRs}
	}
	return j
}

func (c *PressureCurve) json() *explainedCurveJSON {
	if c == nil {
		return nil
	}
	return &explainedCurveJSON{c.Peak, c.At, orEmpty(c.Live), c.Registers}
}

// explanationsTable has a row for each fact that has a value on a side.
func explanationsTable(list []Explanation) table {
	t := table{columns: textColumns("target", "file", "function", "metric", "base", "head", "cause")}
	for _, e := range list {
		add := func(metric, base, head string) { t.add(e.Target, e.File, e.Function, metric, base, head, e.Cause) }
		add("status", string(e.Base.Result.Status), string(e.Head.Result.Status))
		for _, m := range explainedMetrics {
			base, head, _ := e.figureCells(m)
			add(m.String(), base, head)
		}
		add("limited_by", e.Base.limitedBy(), e.Head.limitedBy())
		add("unrounded_occupancy", e.Base.unroundedCell(), e.Head.unroundedCell())
		add("dynamic_stack", formatValue(e.Base.Result.Values, engine.DynamicStack), formatValue(e.Head.Result.Values, engine.DynamicStack))
		add("occupancy_is_ceiling", e.Base.ceilingCell(), e.Head.ceilingCell())
		for _, p := range e.Pressures {
			add("peak_"+string(p.Resource), p.Base.peakCell(), p.Head.peakCell())
		}
		if e.Finding != nil && e.Finding.Pass != "" {
			add("pass", "", e.Finding.Pass)
		}
		if e.Callee != nil {
			add("callee", "", e.Callee.Function)
		}
	}
	return t
}

func (s *ExplainedSide) limitedBy() string {
	var names []string
	for _, resource := range s.json().LimitedBy {
		names = append(names, string(resource))
	}
	return strings.Join(names, " ")
}

func (s *ExplainedSide) unroundedCell() string {
	if s.Limits == nil {
		return ""
	}
	return emptyIfZero(s.Limits.Unrounded)
}

func (s *ExplainedSide) ceilingCell() string {
	if mark, known := s.Figure(engine.OccupancyIsCeiling); known {
		return strconv.FormatBool(mark != 0)
	}
	return ""
}

func (c *PressureCurve) peakCell() string {
	if c == nil {
		return ""
	}
	return strconv.Itoa(c.Peak)
}
