// Package explain works out what changed in one function between two runs, from what the
// database holds. Only [FindPasses] runs the engines; all else needs neither them nor the corpus.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// side is all that is known of the function in one run.
type side struct {
	*reports.ExplainedSide
	name     string
	target   targets.Target
	known    bool               // target is a processor that we know
	modelled bool               // its attributes are known
	kept     *store.KeptListing // nil if there is none
	profile  engine.Profile     // without steps if the schedule is not known
}

// Function explains a function, given its rows in two runs. Where its whole file failed, the
// row is that of the file, which has no name; where a run lacks it, the zero row. What
// was not kept is left out and noted, and is no error.
func Function(ctx context.Context, db *store.Store, baseRun, headRun record.Run, baseRow, headRow record.Row) (reports.Explanation, error) {
	return calledFrom(ctx, db, experiment.Case{BaseRun: baseRun, HeadRun: headRun, Base: baseRow, Head: headRow}, nil)
}

// calledFrom is [Function] for one that is explained on behalf of its callers, whose names it takes.
func calledFrom(ctx context.Context, db *store.Store, c experiment.Case, callers []string) (reports.Explanation, error) {
	baseRun, headRun, baseRow, headRow := c.BaseRun, c.HeadRun, c.Base, c.Head
	if baseRun.Depth != headRun.Depth {
		return reports.Explanation{}, fmt.Errorf("run %d has the depth %s and run %d %s, so their figures mean different things",
			baseRun.ID, baseRun.Depth, headRun.ID, headRun.Depth)
	}
	baseKept, err := keptListing(ctx, db, baseRun, baseRow)
	if err != nil {
		return reports.Explanation{}, err
	}
	headKept, err := keptListing(ctx, db, headRun, headRow)
	if err != nil {
		return reports.Explanation{}, err
	}
	e := fromListings(baseRun, headRun, Pair{baseRow, headRow}, baseKept, headKept)
	if len(callers) == 0 {
		e.FindPass, e.Reduce = findPassCommand(c), ReduceCommand(c)
	}
	err = addCallee(ctx, db, &e, c, [2]*store.KeptListing{baseKept, headKept}, callers)
	return e, err
}

// Functions explains each pair of a match. Unless dir is empty it writes their reproducers there,
// in a folder for each target if there are several. The explanations are worth printing even
// if a reproducer cannot be written, so that failure is returned apart.
func Functions(ctx context.Context, db *store.Store, m Match, dir string) (list []reports.Explanation, unwritten, err error) {
	for _, pair := range m.Pairs {
		e, err := Function(ctx, db, m.Base, m.Head, pair.Base, pair.Head)
		if err != nil {
			return nil, nil, err
		}
		if dir != "" && unwritten == nil {
			unwritten = WriteReproducer(ctx, db, &e, pair, TargetFolder(dir, pair.Target(), len(m.Pairs)))
		}
		list = append(list, e)
	}
	return list, unwritten, nil
}

// keptListing is nil if the row has no code, or its code was not kept.
func keptListing(ctx context.Context, db *store.Store, run record.Run, row record.Row) (*store.KeptListing, error) {
	if row.Status != engine.OK {
		return nil, nil
	}
	listing, err := db.Listing(ctx, run, row)
	if errors.Is(err, store.ErrNotKept) {
		return nil, nil
	}
	return &listing, err
}

func fromListings(baseRun, headRun record.Run, rows Pair, baseKept, headKept *store.KeptListing) reports.Explanation {
	e := reports.Explanation{
		Target: rows.Target(), File: rows.File(), Function: rows.Name(),
		Base: reports.ExplainedSide{Run: baseRun, Result: rows.Base.Function},
		Head: reports.ExplainedSide{Run: headRun, Result: rows.Head.Function},
	}
	note := func(format string, args ...any) { e.Notes = append(e.Notes, fmt.Sprintf(format, args...)) }
	noteInputs(baseRun, headRun, rows, note)
	base, head := &side{ExplainedSide: &e.Base, name: "base", kept: baseKept}, &side{ExplainedSide: &e.Head, name: "head", kept: headKept}
	for _, s := range []*side{base, head} {
		s.read(e.Target, note)
	}
	base.restate(e.Target, rows.Head.Values, note)
	head.restate(e.Target, rows.Base.Values, note)
	if !verdict.OneEngine(baseRun, headRun) {
		noteLaunches(rows, note)
	}
	base.setLimits(head)
	head.setLimits(base)
	e.Pressures = pressures(base, head)
	e.Cause = cause(&e)
	if baseKept == nil || headKept == nil {
		return e
	}
	if _, _, known := e.Figures(engine.Remats); known {
		e.RematsCompared = true
		e.RematsCame, e.RematsWent = onlyIn(headKept.Remats, baseKept.Remats), onlyIn(baseKept.Remats, headKept.Remats)
	}
	if headRun.Engine.Built() && (baseKept.Code == "" || headKept.Code == "") {
		return e
	}
	baseCode, headCode := base.code(), head.code()
	e.Spills = spillCode(baseCode, headCode, headRun.Depth)
	telling := markTelling(&e, baseCode, headCode)
	e.Diff = diff(baseCode, headCode)
	e.Diff.Telling = telling
	return e
}

// noteInputs says how the function's place and input differ between the runs.
func noteInputs(baseRun, headRun record.Run, rows Pair, note func(string, ...any)) {
	if (verdict.Pair{Base: &rows.Base, Head: &rows.Head}).Moved() {
		note("In the base it is %s in %s.", reports.ShortenFunction(rows.Base.Name, reports.RoomyName), rows.Base.File)
	}
	from, _, _ := strings.Cut(rows.Base.InputHash, "-") // what follows is of the launch file
	to, _, _ := strings.Cut(rows.Head.InputHash, "-")
	switch {
	case from == "" || to == "" || from == to || headRun.Engine.Built():
	case verdict.OneEngine(baseRun, headRun):
		note("The file was edited, and the engine is the same in both runs.")
	default:
		note("The file itself differs between the runs, so the change may not be the engine's.")
	}
}

// read takes in the listing, and notes what it lacks.
func (s *side) read(targetName string, note func(string, ...any)) {
	var err error
	s.target, err = targets.Lookup(targetName)
	s.known = err == nil
	if s.Result.Status != engine.OK {
		return
	}
	if s.Result.Reason != "" {
		note("The %s warns: %s.", s.name, s.Result.Reason)
	}
	if s.kept == nil {
		why := "it ran with --no-listings, or its listings have been pruned (--no-cache measures again)"
		if s.Run.Engine.Command == "" {
			why = "it was imported"
		}
		if m, known := s.Result.Values.ModelUnder(targetName, s.Result.Values); known {
			s.target, s.Attributes, s.modelled = m.Target, m.Attributes, true
			note("The %s has only its figures: %s.", s.name, why)
			return
		}
		note("The %s has only its figures, and the default wave size is assumed: %s.", s.name, why)
		return
	}
	if s.known {
		if target, err := s.target.WithFeatures(s.kept.Features); err == nil {
			s.target = target
		}
		s.target, s.modelled = s.target.WithHSA(s.kept.Attributes.HSA), true
		s.Attributes, s.Budget = s.kept.Attributes, new(s.target.Budget(s.kept.Attributes))
	}
	s.Calls = makesCalls(s.kept.Code)

	if s.Run.Engine.Built() {
		if s.kept.Code == "" {
			note("The %s has figures and no code: it was read from a code object, without llvm-objdump.", s.name)
		}
		return
	}

	_, counted := s.Figure(engine.Remats)
	_, classed := s.Figure(engine.VGPRs)
	switch {
	case !classed:
		note("The %s has registers of no class, so its pressure is not known.", s.name)
	case s.kept.Scheduled != "":
		s.profile, err = native.Profile(s.kept.Listing)
		if err != nil {
			note("The %s's schedule cannot be read, so its pressure is not known (%v).", s.name, err)
		}
	case counted:
		note("The %s's pressure is not known: its scheduler changed nothing in this function, so llc did not show it; --depth sched does.", s.name)
	default:
		note("The %s's pressure and remats are not known: they come from the scheduler's dumps, which --no-remats turns off.", s.name)
	}
	if !counted && s.kept.Scheduled != "" {
		note("The %s's remats are not known: --no-remats turns counting them off.", s.name)
	}
	// Runs from before conditions were stored did not keep a schedule of their own for a known result.
	mayBeAnothers := !s.Result.Values.Knows(engine.Conditions) && s.kept.Engine.Fingerprint != s.Run.Engine.Fingerprint
	if s.Run.Depth == engine.Full && s.kept.Scheduled != "" && mayBeAnothers {
		note("The %s's schedule is that of run %d (%s), which gave the same final code and figures; its own may have differed.",
			s.name, s.kept.Run, cmp.Or(s.kept.Engine.Command, "since deleted"))
	}
}

func differ(base, head *side, m engine.Metric) bool {
	from, baseKnown := base.Figure(m)
	to, headKnown := head.Figure(m)
	return baseKnown && headKnown && from != to
}

// onlyIn lists the remats of one side that the other has no like of.
func onlyIn(remats, others []engine.Remat) (only []engine.Remat) {
	shapes := map[string]int{}
	for _, r := range others {
		shapes[machineShape(tidy(r.Instruction))]++
	}
	for _, r := range remats {
		r.Instruction = tidy(r.Instruction)
		shape := machineShape(r.Instruction)
		shapes[shape]--
		if shapes[shape] < 0 {
			only = append(only, r)
		}
	}
	return only
}
