package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/targets"
)

// Prospect says what is known of a function's room for a better schedule.
type Prospect string

const (
	Gain         Prospect = "gain"          // a better result is known
	Unsearched   Prospect = "unsearched"    // it might gain
	SearchFailed Prospect = "search_failed" // it might gain
	NoneFound    Prospect = "none_found"    // it was searched, and might still gain
	Bounded      Prospect = "bounded"       // the same, but no order alone adds a wave
	AtLimit      Prospect = "at_limit"      // it does not spill, and registers do not limit it
	NoOccupancy  Prospect = "no_occupancy"  // it has no figure to improve
	Unmeasured   Prospect = "unmeasured"
)

// prospects has each prospect in the order of the accounting, with what is said of its functions.
var prospects = []struct {
	Prospect
	words string
}{
	{Gain, "with a better result known"},
	{Unsearched, "NOT SEARCHED, which might gain"},
	{SearchFailed, "NOT SEARCHED, since the search failed"},
	{NoneFound, "searched in vain, which does not prove that there is no better schedule"},
	{Bounded, "searched in vain, where a lower bound proves that no reordering adds a wave"},
	{AtLimit, "with nothing to gain: no spills, and registers do not limit occupancy"},
	{NoOccupancy, "without an occupancy to improve, such as ordinary functions"},
	{Unmeasured, "that the run did not measure, where a file that failed counts as one"},
}

// Open reports whether a better schedule is conceivable.
func (p Prospect) Open() bool { return p != AtLimit && p != NoOccupancy && p != Unmeasured }

// Headroom is how much better the functions of a run could be.
type Headroom struct {
	Run       record.Run
	Functions []FunctionHeadroom
	Searches  []record.Run // the runs at maximum effort that it draws on
	Notes     []string
	Chosen    bool // the user named the functions, so they are listed whatever their prospects
}

// FunctionHeadroom is how much better one function could be.
type FunctionHeadroom struct {
	record.Row
	Prospect Prospect
	Searched bool // a search has tried it, even if it failed
	// SearchAgain is set if another search would say more than what is left of the newest.
	SearchAgain bool
	Limits      []targets.Limit // the registers, or the LDS at launch, that stand in the way of more waves
	// WholeWorkgroups is set if there is room for more waves, but not for another workgroup.
	WholeWorkgroups bool
	// Bound is the VGPRs that are live at once in every order, and BoundWaves the occupancy
	// that so many allow. Both are 0 if unknown.
	Bound, BoundWaves int
	BelowBound        bool    // it has, or could have, fewer VGPRs than that
	Rank              int     // its place in a list, worst first
	Failure           string  // why the search failed, or its warning
	Better            *Better // set for a Gain
	Proof             *Proof  // set once it has been written
}

// Better is a result that is better in occupancy or spills, and worse in neither.
type Better struct {
	record.Row
	Run    record.Run
	Choice engine.Choice // zero unless a search's listing is kept
	// RoundTrip is set if LLVM's default does as well on the MIR that the search started from.
	RoundTrip bool
	// RoundTripUnknown is set if it might, but the search's listing, which would tell, is not kept.
	RoundTripUnknown bool
	Searched         bool // a search found it, and not an ordinary run
	Ours             bool // the schedule is the native engine's, and not LLVM's
	// CyclePercent is the change in estimated cycles. It is nil if unknown.
	CyclePercent *int
}

// Proof is the files that reproduce a gain.
type Proof struct {
	Script  string  `json:"script"`
	MIR     *string `json:"mir"`     // It is null if the gain is another engine's.
	Verify  *string `json:"verify"`  // The command that proves the schedule, if it is ours.
	Command string  `json:"command"` // The command that gives the better figures.
}

func (b Better) origin() string {
	if b.Ours {
		return "ours"
	}
	return "llvm"
}

// roundTrip is nil if it is unknown.
func (b Better) roundTrip() *bool {
	if b.RoundTripUnknown {
		return nil
	}
	return &b.RoundTrip
}

// Source says in a few words where the result comes from.
func (b Better) Source() string {
	switch {
	case !b.Searched:
		return fmt.Sprintf("run %d: %s", b.Run.ID, b.Run.Engine.Command)
	case b.RoundTrip:
		return "LLVM, on frozen MIR"
	case b.RoundTripUnknown:
		return "a search, perhaps only frozen MIR"
	case b.Ours:
		return "ours"
	}
	return "LLVM " + strings.TrimPrefix(strings.TrimPrefix(cmp.Or(b.Choice.Setting, "itself"), "-amdgpu-"), "sched-strategy=")
}

// Change is a figure as it is, and then as it could be if that differs. It is empty if unknown.
func (f FunctionHeadroom) Change(m engine.Metric) string {
	now := formatValue(f.Values, m)
	mark := ""
	if m == engine.Occupancy && f.Values.Marked(engine.OccupancyIsCeiling) {
		mark = "≤"
	}
	if f.Better != nil {
		if then := formatValue(f.Better.Values, m); now != "" && then != "" && then != now {
			return mark + now + "→" + mark + then
		}
	}
	return mark + now
}

// LimitedBy names what limits occupancy, each with the most that allows more waves.
func (f FunctionHeadroom) LimitedBy() string {
	var words []string
	for _, l := range f.Limits {
		resource := string(l.Resource)
		if l.AtLaunch > 0 {
			resource += " at launch"
		}
		words = append(words, fmt.Sprintf("%s %d > %d", resource, l.Have, l.Need))
	}
	if f.WholeWorkgroups {
		words = append(words, "whole workgroups")
	}
	return strings.Join(words, ", ")
}

func (f FunctionHeadroom) cycleChange() string {
	if f.Better == nil || f.Better.CyclePercent == nil {
		return ""
	}
	return fmt.Sprintf("%+d%%", *f.Better.CyclePercent)
}

// Listed returns the functions to list, in the order of their ranks.
func (h Headroom) Listed() []FunctionHeadroom {
	list := slices.DeleteFunc(slices.Clone(h.Functions), func(f FunctionHeadroom) bool { return !h.Chosen && !f.Prospect.Open() })
	slices.SortStableFunc(list, func(a, b FunctionHeadroom) int { return cmp.Compare(a.Rank, b.Rank) })
	return list
}

// Count is the number of functions with a prospect.
func (h Headroom) Count(p Prospect) int {
	return h.count(func(f *FunctionHeadroom) bool { return f.Prospect == p })
}

func (h Headroom) count(is func(*FunctionHeadroom) bool) (n int) {
	for i := range h.Functions {
		if is(&h.Functions[i]) {
			n++
		}
	}
	return n
}

// Accounting has a sentence for each prospect that some function has, and for gains in any case.
func (h Headroom) Accounting() (lines []string) {
	for _, p := range prospects {
		if n := h.Count(p.Prospect); n > 0 || p.Prospect == Gain {
			if p.Prospect == AtLimit && h.Run.Depth == engine.Sched {
				p.words = "whose registers do not limit occupancy; whether llc will spill them shows only at depth full"
			}
			lines = append(lines, text.Count(n, "function")+" "+p.words+".")
		}
	}
	if n := h.count(func(f *FunctionHeadroom) bool { return f.Prospect == Gain && !f.Searched }); n > 0 {
		lines = append(lines, fmt.Sprintf("%d of the gains are known from other runs only, and a search might find more.", n))
	}
	if slices.ContainsFunc(h.Functions, func(f FunctionHeadroom) bool { return f.Prospect != SearchFailed && f.Failure != "" }) {
		lines = append(lines, "The search has warnings on some functions, and may have missed gains there; they are in the CSV's reason.")
	}
	if slices.ContainsFunc(h.Functions, func(f FunctionHeadroom) bool { return f.BelowBound }) {
		lines = append(lines, "A bound is on the code before scheduling. A function can use fewer VGPRs, where a value was rematerialized, spilled or folded away.")
	}
	for _, same := range groupBy(h.Searches, func(r record.Run) [2]string { return [2]string{r.Engine.Command, r.Engine.Version} }) {
		var ids []string
		for _, run := range same {
			ids = append(ids, fmt.Sprint("run ", run.ID))
		}
		lines = append(lines, fmt.Sprintf("Searched by %s: %s (%s).", text.List(ids, 4), same[0].Engine.Command, same[0].Engine.Version))
	}
	if slices.ContainsFunc(h.Functions, func(f FunctionHeadroom) bool { return f.Better != nil && f.Better.RoundTrip }) {
		lines = append(lines, `"LLVM, on frozen MIR" is no better scheduler's doing: the search's llc gets there by default, once the code has been written out as MIR.`)
	}
	return lines
}
