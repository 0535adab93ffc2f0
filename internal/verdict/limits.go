package verdict

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/targets"
)

// A limit is absolute: it holds one run's figures against a number, so it needs no base and takes in
// new functions. Like any pass, it is kept only on evidence. A function that it selects and that
// failed, or whose figure is unknown or only a bound on the wrong side, leaves it unproven.

// Limit bounds one metric of some functions. An empty field selects all.
type Limit struct {
	Corpus   string
	Target   string // a glob of processors, or of targets with their features
	File     string // a glob, as for [inputfile.Match]
	Function string // a glob, as for [MatchFunction]
	Metric   engine.Metric
	Min, Max *int64
	Reason   string
}

func (l *Limit) selects(row *record.Row) bool {
	return matchTarget(l.Target, row.Target) && (l.File == "" || inputfile.Match(l.File, row.File) || row.MayBeFolder() && l.mayBeBelow(row.File)) &&
		// A file that failed as a whole may hold any function.
		(l.Function == "" || row.Name == "" || MatchFunction(l.Function, row.File, row.Name))
}

func (l *Limit) mayBeBelow(folder string) bool {
	return strings.HasPrefix(l.File, folder+"/") || strings.HasPrefix(l.File, "**")
}

func matchTarget(glob, target string) bool {
	processor, _, _ := strings.Cut(target, ":")
	matchesWhole, _ := path.Match(glob, target)
	matchesProcessor, _ := path.Match(glob, processor)
	return glob == "" || matchesWhole || matchesProcessor || targets.Selects(glob, target)
}

// Breach is a function that is past a limit, or not known to keep it.
type Breach struct {
	*Limit
	Row *record.Row
}

// Figures returns the value of a function that is past its limit, and the bound that it is past.
func (b Breach) Figures() (value, bound int64) {
	value, _ = b.Row.Values.Get(b.Metric)
	if b.Min != nil && value < *b.Min {
		return value, *b.Min
	}
	return value, *b.Max
}

func (b Breach) excess() int64 {
	value, bound := b.Figures()
	return max(value-bound, bound-value)
}

// LimitCheck is one run held against the limits of its corpus.
type LimitCheck struct {
	Corpus string
	Limits []LimitUse
	// Broken is ordered by limit, and then by how far past it. Unproven may or may not keep theirs.
	Broken, Unproven []Breach
}

// LimitUse says how many functions a limit was applied to.
type LimitUse struct {
	*Limit
	Functions int
	// Vanished is set if it selects a function of the base, and none of the head. It would pass for ever after.
	Vanished bool
}

// Outcome passes if every function that a limit selects is known to keep it.
func (c *LimitCheck) Outcome() Outcome {
	switch {
	case len(c.Broken) > 0:
		return Fail
	case len(c.Unproven) > 0 || slices.ContainsFunc(c.Limits, func(u LimitUse) bool { return u.Vanished }):
		return CannotTell
	}
	return Pass
}

// CheckLimits holds a run to [Options.Limits], within the targets and files of the options. It is nil if none is for its corpus.
func CheckLimits(run record.RunResults, opts Options) *LimitCheck {
	selection, err := record.NewSelection(opts.Targets, opts.Include)
	if err != nil || len(opts.Limits) == 0 {
		return nil
	}
	return checkLimits(run.Corpus, nil, selectRows(selection, run), opts)
}

func checkLimits(corpus string, baseRows, rows []*record.Row, opts Options) *LimitCheck {
	c := &LimitCheck{Corpus: corpus}
	for i := range opts.Limits {
		l := &opts.Limits[i]
		if l.Corpus != "" && l.Corpus != corpus {
			continue
		}
		use := LimitUse{Limit: l, Functions: c.apply(l, rows, opts.Rules)}
		if use.Functions == 0 {
			use.Vanished = new(LimitCheck{Corpus: corpus}).apply(l, baseRows, opts.Rules) > 0
		}
		c.Limits = append(c.Limits, use)
	}
	if len(c.Limits) == 0 {
		return nil
	}
	return c
}

// apply returns how many functions the limit bears on.
func (c *LimitCheck) apply(l *Limit, rows []*record.Row, rules Rules) (functions int) {
	first := len(c.Broken)
	for _, row := range rows {
		if !hasFigure(row, l.Metric) || !l.selects(row) || rules.Ignores(c.Corpus, row.Key()) {
			continue
		}
		functions++
		switch l.judge(row) {
		case Fail:
			c.Broken = append(c.Broken, Breach{l, row})
		case CannotTell:
			c.Unproven = append(c.Unproven, Breach{l, row})
		}
	}
	slices.SortStableFunc(c.Broken[first:], func(a, b Breach) int { return cmp.Compare(b.excess(), a.excess()) })
	return functions
}

func (l *Limit) judge(row *record.Row) Outcome {
	value, known := row.Values.Get(l.Metric)
	if row.Status != engine.OK || !known {
		return CannotTell
	}
	if l.Metric == engine.VGPRs {
		return l.judgeVGPRs(row.Values)
	}
	mayBeLess, mayBeMore := record.BoundOf(row.Values, l.Metric) == record.Ceiling, record.BoundOf(row.Values, l.Metric) == record.Floor
	tooLow, tooHigh := l.Min != nil && value < *l.Min, l.Max != nil && value > *l.Max
	switch {
	case tooLow && !mayBeMore, tooHigh && !mayBeLess:
		return Fail
	case tooLow, tooHigh, mayBeLess && l.Min != nil, mayBeMore && l.Max != nil:
		return CannotTell
	}
	return Pass
}

// hasFigure is false where a metric does not exist for a function, as against not being known.
func hasFigure(row *record.Row, m engine.Metric) bool {
	v := row.Values
	switch {
	case row.Status != engine.OK:
		return row.Status != engine.Skipped
	case v.Knows(m):
		return true
	case m == engine.LoopCycles:
		return !v.Knows(engine.LoopCopies) // its code was read, and has no loop
	case m == engine.AGPRs:
		target, err := targets.Lookup(row.Target)
		return err != nil || target.AGPRs() != targets.NoAGPRs
	}
	// A function that is called, and not launched, has no waves or LDS, and its caller answers for the rest.
	isCallee := row.CodeHash != "" && !v.Knows(engine.Occupancy) && !v.Knows(engine.ReportedOccupancy) && !v.Knows(engine.OccupancyIsCeiling)
	return !isCallee
}
