package verdict

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
)

// addFile counts each function of one file, and puts it on the lists that it belongs on.
// The pairs are not whole if others of the file are counted at another time.
func (c *Comparison) addFile(tally *TargetTally, file []Pair, whole bool) {
	ignores := c.ignoresOf(tally.Target, file[0].File())
	compared := file[:0]
	// A file's time means little if one engine compiled a function that the other did not.
	sameWork := whole
	sameCode := whole
	for _, p := range file {
		p = c.withInputs(p)
		category := c.categoryOf(p)
		if category == Compared && mayDifferInModel(p) {
			p = c.underOneModel(p, WithModel(&c.Base, p.Base.Values))
		}
		if category == Compared {
			p = alikeInVGPRs(p)
		}
		sameWork = sameWork && !p.Edited && (category == Compared || category == FailingInBoth)
		sameCode = sameCode && category == Compared && p.hasSameCode()
		if countIgnored(ignores, p) {
			tally.Functions[IgnoredByRule]++
			c.addIgnored(p, category)
			continue
		}
		tally.count(p, category, tally.gated)
		switch category {
		case Compared:
			c.addCompared(tally, p)
			compared = append(compared, p)
		case NewlyFailing:
			c.addNewFailure(tally, p)
		case Fixed:
			c.Fixes = append(c.Fixes, p)
			c.addUnpaired(tally, p)
		case FailingInBoth, Removed, Ambiguous:
		default:
			c.addUnpaired(tally, p)
		}
	}
	if len(compared) == 0 {
		return
	}
	firstChanged := len(c.Changed)
	c.Changed = tally.addTotals(compared, c.Changed)
	c.findMismeasured(c.Changed[firstChanged:], sameCode)
	if sameWork {
		c.addTimings(tally, compared[0])
	}
	c.ComparedIR = c.ComparedIR || inputfile.Format(compared[0].File()) != engine.MIR
}

func (c *Comparison) categoryOf(p Pair) Category {
	category := p.Category()
	switch {
	case category == Incompatible && NewlyFails(c.Base, c.Head, p.Base.Status, p.Head.Status):
		return NewlyFailing
	case category == InputChanged && p.Base.Status == engine.OK && IsUnreadable(c.Head, p.Head):
		return NewlyFailing
	}
	return category
}

func (c *Comparison) addCompared(tally *TargetTally, p Pair) {
	if p.Edited {
		c.Edited++
		if dynamic, _ := p.Head.Values.Get(engine.DynamicLDSBytes); dynamic > 0 && !p.Differs(engine.DynamicLDSBytes) && p.Differs(engine.LDSBytes) {
			c.Relaunched++
		}
	}
	if p.Moved() {
		c.Moved++
	}
	if p.Base.CodeHash != "" && p.Head.CodeHash != "" {
		c.CodeCompared++
		if p.Base.CodeHash != p.Head.CodeHash {
			c.CodeChanged++
		}
	}
	if base, head, known := p.Values(engine.ReportedOccupancy); known && head < base {
		c.addReportedDrop(tally, p)
	}
	if p.Head.Values.Marked(engine.OccupancyIsCeiling) {
		c.Ceilings++
	}
	if p.Head.Values.Marked(engine.DynamicStack) {
		c.Floors++
	}
	headLacks, baseLacks := tally.gated.unknownIn(p)
	if c.Base.Engine.Built() && c.Head.Engine.Built() {
		inHead, inBase := tally.rules.loopsUnknownIn(p)
		headLacks, baseLacks = headLacks || inHead, baseLacks || inBase
		if inHead {
			c.UnreadInHead++
		} else if inBase {
			c.UnreadInBase++
		}
	}
	hidesVGPRs := tally.rules.mayHideVGPRs(p)
	if hidesVGPRs {
		c.HiddenVGPRs++
	}
	hidesLoopSpills := tally.rules.mayHideLoopSpills(p)
	if hidesLoopSpills {
		c.HiddenLoopSpills++
	}
	if headLacks || baseLacks || hidesVGPRs || hidesLoopSpills {
		tally.Unproven++
	}
	if headLacks {
		tally.unmeasured++
	}
	if baseLacks {
		c.Unpaired = append(c.Unpaired, p)
		c.recall(tally, p)
	}
}

// mayHideLoopSpills reports whether a function's code has changed, and both runs found accesses in its loops that may be spills.
func (r Rules) mayHideLoopSpills(p Pair) bool {
	inDoubt := func(v *engine.Values) bool { return v.Knows(engine.LoopCopies) && !v.Knows(engine.LoopSpills) }
	codeChanged := p.Base.CodeHash != "" && p.Head.CodeHash != "" && !p.hasSameCode()
	return codeChanged && inDoubt(&p.Base.Values) && inDoubt(&p.Head.Values) && r.Gates(engine.LoopSpills)
}

// loopsUnknownIn reports which side of a built kernel was not disassembled, if the other was and a loss in its loops may hide there.
func (r Rules) loopsUnknownIn(p Pair) (head, base bool) {
	isGated := r.Gates(engine.LoopSpills) || r.Gates(engine.LoopCopies) || r.Gates(engine.LoopCycles)
	if !isGated || p.hasSameCode() {
		return false, false
	}
	readBase, readHead := p.Base.Values.Knows(engine.LoopCopies), p.Head.Values.Knows(engine.LoopCopies)
	headHasLoop := p.Head.Values.Knows(engine.LoopCycles)
	return readBase && !readHead, !readBase && headHasLoop
}

// addReportedDrop takes a function whose occupancy fell by the engine's own count.
func (c *Comparison) addReportedDrop(tally *TargetTally, p Pair) {
	base, head, known := p.Values(engine.Occupancy)
	switch {
	case tally.rules.byReported:
	case !known && !tally.rules.FunctionGate(engine.Occupancy).Off:
		c.UnjudgedDrops++
	case known && head >= base && c.sameRelease:
		c.ReportedDrops = append(c.ReportedDrops, p)
	}
}

func (c *Comparison) addNewFailure(tally *TargetTally, p Pair) {
	if c.excuseOfFailure(p) == nil {
		c.NewFailures = append(c.NewFailures, p)
		return
	}
	c.Accepted.Failures = append(c.Accepted.Failures, p)
	tally.acceptedFailures++
}

// addUnpaired takes a function that the head has, and that the base has no figures for.
func (c *Comparison) addUnpaired(tally *TargetTally, p Pair) {
	if p.Head.Status != engine.OK && !p.Head.Status.IsFailure() {
		return
	}
	c.Unpaired = append(c.Unpaired, p)
	if c.recall(tally, p) {
		return
	}
	failedBefore := p.Base != nil && p.Base.Status.IsFailure()
	if !failedBefore && (p.Head.Status.IsFailure() || p.spillsMore()) {
		c.Troubled = append(c.Troubled, p)
	}
}

// recall holds an unpaired function against its earlier result, and reports whether it has one.
func (c *Comparison) recall(tally *TargetTally, p Pair) bool {
	earlier := c.Options.Earlier[p.Key()]
	if earlier == nil {
		return false
	}
	p.Base, p.baseHash, p.Edited = &earlier.Row, p.headHash, earlier.Edited
	switch {
	case p.Head.Status == engine.OK:
		tally.recalled++
		p = c.underOneModel(p, earlier.Values)
		c.Recalled = append(c.Recalled, p)
	case !earlier.FailedSince:
		c.Recalled = append(c.Recalled, p)
		c.addNewFailure(tally, p)
	}
	return true
}

// findMismeasured looks among the changed functions of a file for gated figures that their code cannot explain.
func (c *Comparison) findMismeasured(changed []Pair, fileHasSameCode bool) {
	for _, p := range changed {
		unexplained := func(m engine.Metric) bool {
			switch {
			case m.Info().Gate == engine.NoGate || !p.Differs(m):
				return false
			case m == engine.VGPRSpills || m == engine.SGPRSpills || m == engine.CodeBytes || m == engine.LoopSpills || m.Info().Gate == engine.LoopGate:
				return true
			case m == engine.Occupancy && (p.Differs(engine.LDSBytes) || p.Differs(engine.Conditions) || p.Differs(engine.ReportedOccupancy)):
				return false // LDS, the mode and the attributes are no part of the code, and limit the waves
			}
			// Registers, scratch and so waves include those of callees, whose code may have changed.
			return fileHasSameCode
		}
		// An edit can change what the code does not show, such as the attributes that reserve registers.
		if p.hasSameCode() && !p.Edited && !c.built && slices.ContainsFunc(exactMetrics, unexplained) {
			c.SameCode = append(c.SameCode, p)
		}
	}
}

// spillsMore reports whether the head has more spills than the base is known to have.
func (p Pair) spillsMore() bool {
	for _, m := range []engine.Metric{engine.VGPRSpills, engine.SGPRSpills} {
		var before int64
		if p.Base != nil {
			before, _ = p.Base.Values.Get(m)
		}
		if after, known := p.Head.Values.Get(m); known && after > before {
			return true
		}
	}
	return false
}
