package reports

import (
	"io"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
)

// WriteHeadroom prints the gains, and accounts for every other function.
func WriteHeadroom(w io.Writer, f Format, h Headroom) error {
	switch f {
	case JSON:
		return writeJSON(w, newHeadroomJSON(h))
	case CSV:
		return headroomCSV(h).writeCSV(w)
	}
	p := newPage(f)
	p.heading("Headroom of %s", describeRun(h.Run))
	for group := range runsOf(h.Listed(), func(f FunctionHeadroom) Prospect { return f.Prospect }) {
		prospect := group[0].Prospect
		switch {
		case prospect == Gain:
			p.heading("Better results are known, worst first")
		case prospect == Bounded:
			p.heading("No reordering adds a wave: every order has at least the bound's VGPRs live at once")
		case prospect == SearchFailed:
			p.heading("The search failed")
			for _, same := range groupBy(group, func(f FunctionHeadroom) [3]string { return [3]string{f.Target, f.File, f.Failure} }) {
				p.line("%s on %s, %s: %s", same[0].File, same[0].Target, text.Count(len(same), "function"), text.Clip(same[0].Failure, longestReason))
			}
			continue
		case h.Chosen:
			p.heading("No better result is known")
		default:
			continue
		}
		p.table(headroomTable(group, len(h.Run.Targets) > 1, p.markdown))
	}
	p.heading("In all")
	for _, line := range append(h.Accounting(), h.Notes...) {
		p.line("%s", line)
	}
	for _, f := range h.Functions {
		if f.Proof != nil {
			p.heading("To reproduce it on %s, run %s, or:", f.Target, f.Proof.Script)
			if f.Proof.Verify != nil {
				p.command(*f.Proof.Verify)
			}
			p.command(f.Proof.Command)
		}
	}
	return p.writeTo(w)
}

// command adds a line that is not wrapped, so that it can be pasted.
func (p *page) command(line string) { p.content.WriteString("    " + text.Printable(line) + "\n") }

func headroomTable(list []FunctionHeadroom, withTarget, wide bool) table {
	t := table{columns: slices.Concat(
		textColumns("target", "file", "function"), numberColumns("waves", "vspill", "sspill", "cycles"),
		textColumns("limited by"), numberColumns("bound"), textColumns("from"),
	)}
	for _, f := range list {
		var target, source string
		if withTarget {
			target = f.Target
		}
		if f.Better != nil {
			source = text.Clip(f.Better.Source(), nameWidth)
		}
		spills := func(m engine.Metric) string {
			if change := f.Change(m); change != "0" {
				return change
			}
			return ""
		}
		t.add(target, f.File, f.Name, f.Change(engine.Occupancy), spills(engine.VGPRSpills), spills(engine.SGPRSpills),
			f.cycleChange(), f.LimitedBy(), emptyIfZero(f.Bound), source)
	}
	fileWidth, functionWidth := 30, 30
	if wide {
		fileWidth, functionWidth = roomyWidth, roomyWidth
	}
	t.shorten(1, fileWidth, text.Path)
	t.shorten(2, functionWidth, text.Function)
	t.dropEmptyColumns()
	return t
}

var headroomMetrics = []engine.Metric{engine.Occupancy, engine.VGPRs, engine.VGPRSpills, engine.SGPRSpills, engine.ScratchBytes, engine.EstCycles}

func headroomCSV(h Headroom) table {
	t := table{columns: textColumns("target", "file", "function", "prospect")}
	for _, m := range headroomMetrics {
		t.columns = append(t.columns, textColumns(m.String(), "attainable_"+m.String())...)
	}
	t.columns = append(t.columns, textColumns("limited_by", "vgpr_bound", "bound_occupancy", "origin", "setting", "round_trip", "run", "reason", "occupancy_is_ceiling")...)
	for _, f := range h.Listed() {
		better, origin, roundTrip := Better{}, "", ""
		if f.Better != nil {
			better = *f.Better
			origin = better.origin()
			if !better.RoundTripUnknown {
				roundTrip = strconv.FormatBool(better.RoundTrip)
			}
		}
		cells := []string{f.Target, f.File, f.Name, string(f.Prospect)}
		for _, m := range headroomMetrics {
			cells = append(cells, formatValue(f.Values, m), formatValue(better.Values, m))
		}
		t.add(append(cells, f.LimitedBy(), emptyIfZero(f.Bound), emptyIfZero(f.BoundWaves), origin, better.Choice.Setting, roundTrip, emptyIfZero(int(better.Run.ID)), f.Failure,
			strconv.FormatBool(f.Values.Marked(engine.OccupancyIsCeiling)))...)
	}
	return t
}

// headroomJSON is the headroom of one run.
//
// CSV has a row for each function, with columns such as `vgprs` and `attainable_vgprs`, and without `engine` and `proof`.
// Its `limited_by` is text such as `vgprs 46 > 40`, which also tells of whole workgroups.
type headroomJSON struct {
	Run        runJSON                `json:"run"`
	Accounting map[Prospect]int       `json:"accounting"` // The functions of each prospect, as `bench headroom --help` lists them.
	Searches   []runJSON              `json:"searches"`   // The runs that searched.
	Notes      []string               `json:"notes"`
	Functions  []functionHeadroomJSON `json:"functions"`
}

type functionHeadroomJSON struct {
	Target   string   `json:"target"`
	File     string   `json:"file"`
	Function string   `json:"function"`
	Prospect Prospect `json:"prospect"`
	// It has `occupancy`, `vgprs`, `vgpr_spills`, `sgpr_spills`, `scratch_bytes` and `est_cycles`, as has `attainable`.
	Now             map[string]*int64 `json:"now"`
	Attainable      map[string]*int64 `json:"attainable"`
	LimitedBy       []limitJSON       `json:"limited_by"`
	Bound           *int              `json:"vgpr_bound"`      // The [lower bound](headroom.md#the-lower-bound).
	BoundWaves      *int              `json:"bound_occupancy"` // The most waves that the bound leaves possible.
	Source          *sourceJSON       `json:"source"`
	Reason          *string           `json:"reason"` // Why the search failed, or its warning.
	Proof           *Proof            `json:"proof"`  // The files of `-o`.
	Ceiling         bool              `json:"occupancy_is_ceiling"`
	WholeWorkgroups bool              `json:"whole_workgroups"` // There is room for a wave, but not for a workgroup.
}

type sourceJSON struct {
	Origin  string  `json:"origin"`  // `ours` or `llvm`.
	Setting *string `json:"setting"` // The setting of LLVM's that gave it.
	// The trip through MIR gave the gain, and no scheduler did. It is null if the listing that tells was pruned.
	RoundTrip *bool  `json:"round_trip"`
	Run       int64  `json:"run"`
	Engine    string `json:"engine"`
}

func newHeadroomJSON(h Headroom) headroomJSON {
	j := headroomJSON{Run: newRunJSON(h.Run), Accounting: map[Prospect]int{}, Searches: []runJSON{}, Notes: orEmpty(h.Notes), Functions: []functionHeadroomJSON{}}
	for _, p := range prospects {
		j.Accounting[p.Prospect] = h.Count(p.Prospect)
	}
	for _, run := range h.Searches {
		j.Searches = append(j.Searches, newRunJSON(run))
	}
	for _, f := range h.Listed() {
		item := functionHeadroomJSON{
			Target: f.Target, File: f.File, Function: f.Name, Prospect: f.Prospect, Now: headroomFigures(f.Values), LimitedBy: []limitJSON{},
			Bound: nullIfZero(f.Bound), BoundWaves: nullIfZero(f.BoundWaves), Reason: nullIfZero(f.Failure), Proof: f.Proof,
			Ceiling: f.Values.Marked(engine.OccupancyIsCeiling), WholeWorkgroups: f.WholeWorkgroups,
		}
		for _, limit := range f.Limits {
			item.LimitedBy = append(item.LimitedBy, limitJSON(limit))
		}
		if b := f.Better; b != nil {
			item.Attainable = headroomFigures(b.Values)
			item.Source = &sourceJSON{b.origin(), nullIfZero(b.Choice.Setting), b.roundTrip(), b.Run.ID, b.Run.Engine.Command}
		}
		j.Functions = append(j.Functions, item)
	}
	return j
}

func headroomFigures(values engine.Values) map[string]*int64 {
	figures := map[string]*int64{}
	for _, m := range headroomMetrics {
		figures[m.String()] = nil
		if value, known := values.Get(m); known {
			figures[m.String()] = &value
		}
	}
	return figures
}
