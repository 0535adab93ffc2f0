package explain

// A function's register counts are the highest of its own and its callees', and its scratch is its
// own plus the most of any callee. So the stored figures can show that a change is a callee's: if
// the better side's caller, given only the worse side's callee, would be worse too.
//
// A callee that is reached through a pointer is not found, since the code does not name it.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// symbolUse matches a symbol whose address the code takes, as it does for a call.
var symbolUse = regexp.MustCompile(`("[^"\n]+"|[\w.$]+)@(?:rel|gotpcrel|abs)\d*`)

var (
	call = regexp.MustCompile(`s_swap_?pc_[bi]64`)
	// jump is a return if it goes by s[30:31]. By other registers it is a tail call, or a long branch, which names no symbol.
	jump = regexp.MustCompile(`s_set_?pc_[bi]64 (\S+)`)
)

func makesCalls(code string) bool {
	isNoReturn := func(match []string) bool { return match[1] != "s[30:31]" }
	return call.MatchString(code) || slices.ContainsFunc(jump.FindAllStringSubmatch(code, -1), isNoReturn) && symbolUse.MatchString(code)
}

// addCallee explains the callee that the function's main change comes from, if there is one.
// kept holds the base's listing and the head's.
func addCallee(ctx context.Context, db *store.Store, e *reports.Explanation, c experiment.Case, kept [2]*store.KeptListing, callers []string) error {
	change, changed := experiment.MainChange(e.Target, e.Base.Result.Values, e.Head.Result.Values)
	if !changed || !e.Base.Calls || !e.Head.Calls {
		return nil
	}
	baseCallees, err := calleesOf(ctx, db, c.BaseRun, c.Base, kept[0])
	if err != nil {
		return err
	}
	headCallees, err := calleesOf(ctx, db, c.HeadRun, c.Head, kept[1])
	if err != nil {
		return err
	}
	callers = append(callers, e.Function)
	var found experiment.Case
	var largest experiment.Change
	for _, head := range headCallees {
		at := slices.IndexFunc(baseCallees, func(base record.Row) bool { return base.Name == head.Name })
		if at < 0 || slices.Contains(callers, head.Name) {
			continue
		}
		callee := experiment.Case{BaseRun: c.BaseRun, HeadRun: c.HeadRun, Base: baseCallees[at], Head: head}
		own, inherited := inheritance(e, change, callee)
		if inherited && max(own.Base, own.Head) > max(largest.Base, largest.Head) {
			found, largest = callee, own
		}
	}
	if found.Head.Name == "" {
		return nil
	}
	callee, err := calledFrom(ctx, db, found, callers)
	e.Callee = &callee
	e.Inherited = fmt.Sprintf("That comes from its callee %s, whose %s %s, and count as the caller's.",
		reports.ShortenFunction(found.Head.Name, reports.RoomyName), inheritedWords[largest.Metric],
		describeChange(int(largest.Base), int(largest.Head)))
	return err
}

var inheritedWords = map[engine.Metric]string{engine.VGPRs: "VGPRs", engine.AGPRs: "AGPRs", engine.SGPRs: "SGPRs", engine.ScratchBytes: "scratch bytes"}

// calleesOf returns the measured functions of the same file that a function's code names.
func calleesOf(ctx context.Context, db *store.Store, run record.Run, caller record.Row, kept *store.KeptListing) ([]record.Row, error) {
	named := map[string]bool{}
	for _, use := range symbolUse.FindAllStringSubmatch(kept.Code, -1) {
		named[strings.TrimPrefix(strings.Trim(use[1], `"`), ".L")] = true // a private function's label has that prefix
	}
	file, err := db.FileResults(ctx, run, caller.Target, caller.File)
	return slices.DeleteFunc(file.Rows, func(row record.Row) bool { return row.Status != engine.OK || !named[row.Name] }), err
}

// inheritance returns the change of a callee that by itself makes at least half of its caller's, if it has one.
func inheritance(e *reports.Explanation, change experiment.Change, callee experiment.Case) (experiment.Change, bool) {
	better, worse := e.Base.Result.Values, e.Head.Result.Values
	if !change.IsLoss() {
		better, worse = worse, better
	}
	for _, m := range []engine.Metric{engine.VGPRs, engine.AGPRs, engine.SGPRs, engine.ScratchBytes} {
		own, changed := experiment.ChangeOf(m, callee.Base.Values, callee.Head.Values)
		if !changed || own.IsLoss() != change.IsLoss() {
			continue
		}
		low, high := min(own.Base, own.Head), max(own.Base, own.Head)
		count, _ := better.Get(m)
		ceiling, _ := worse.Get(m)
		if m == engine.ScratchBytes {
			count += high - low
		}
		mixed := better
		mixed.Set(m, min(max(count, high), ceiling))
		if waves, known := mixed.OccupancyUnder(e.Target, better); known {
			mixed.Set(engine.Occupancy, waves)
		}
		part, moved := experiment.ChangeOf(change.Metric, better, mixed)
		if moved && 2*distance(part) >= distance(change) {
			return own, true
		}
	}
	return experiment.Change{}, false
}

func distance(c experiment.Change) int64 { return max(c.Head-c.Base, c.Base-c.Head) }
