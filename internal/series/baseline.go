package series

import (
	"cmp"
	"maps"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// Baseline returns the run that head is judged against: the nearest whole one before it. That is in the
// line's order for a run of the main branch or without a commit, and otherwise along its ancestry.
// One that has all of head's targets is preferred to a nearer one, and then one that prefer, if given, likes.
// Without a baseline, the result still says which runs were passed over.
func (t *Timeline) Baseline(head record.Run, ancestry record.Ancestry, prefer func(record.Run) bool) (base record.Baseline, found bool) {
	distances := indexCommits(t.Runs).among(ancestry)
	_, inLine := t.positions[head.ID]
	var candidates []int
	if head.Source.Commit != "" && (!inLine || head.Source.Branched()) {
		candidates = slices.SortedFunc(maps.Keys(distances), func(a, b int) int { return cmp.Or(distances[a]-distances[b], b-a) })
	} else {
		candidates = slices.DeleteFunc(countDown(t.runsBefore(head)), func(position int) bool {
			run := t.Runs[position]
			_, isAncestor := distances[position]
			onSideBranch := head.Source.Commit != "" && run.Source.Branched() && !isAncestor
			// A revision that is measured again must not be judged against itself.
			return onSideBranch || head.PR == 0 && SameRevision(run, head)
		})
	}

	position, found := t.nearest(candidates, head, prefer)
	for _, candidate := range candidates {
		if found && candidate == position {
			break
		}
		if t.measuresAsMuch(candidate, head) && !t.Standings[candidate].Has(Whole) && !t.isSideTrip(candidate) {
			base.PassedOver = append(base.PassedOver, t.Runs[candidate].ID)
		}
	}
	if !found {
		return base, false
	}
	base.Run = t.Runs[position]
	if distance, isAncestor := distances[position]; isAncestor {
		base.From, base.Distance = ancestry.Start, distance
	}
	return base, true
}

// Previous returns the whole run that history holds the run at a position against, for some of its targets.
// Unlike the baseline it may be of the same revision, or a loss would open once for each time that it is measured.
func (t *Timeline) Previous(position int, targets []string, prefer func(record.Run) bool) (record.Run, bool) {
	run := t.Runs[position]
	run.Targets = targets
	if previous, found := t.nearest(countDown(position), run, prefer); found {
		return t.Runs[previous], true
	}
	return record.Run{}, false
}

// nearest picks among positions, which are listed nearest first.
func (t *Timeline) nearest(candidates []int, head record.Run, prefer func(record.Run) bool) (position int, found bool) {
	best := 0
	for _, candidate := range candidates {
		if !t.Standings[candidate].Has(Whole) || !t.measuresAsMuch(candidate, head) {
			continue
		}
		const eligible, preferred, allTargets = 1, 2, 4
		rank := eligible
		if prefer == nil || prefer(t.Runs[candidate]) {
			rank += preferred
		}
		if t.Runs[candidate].HasTargetsOf(head) {
			rank += allTargets
		}
		if rank > best {
			position, best = candidate, rank
		}
		if best == eligible+preferred+allTargets {
			break
		}
	}
	return position, best > 0
}

// measuresAsMuch is false for a run of fewer files than the head, which would hide the others.
func (t *Timeline) measuresAsMuch(position int, head record.Run) bool {
	run := &t.Runs[position]
	return run.ID != head.ID && run.State == record.Finished && sharesTarget(*run, head) && run.IncludesFilesOf(head)
}

func sharesTarget(a, b record.Run) bool {
	return slices.ContainsFunc(a.Targets, func(target string) bool { return slices.Contains(b.Targets, target) })
}

// countDown lists the positions before one, nearest first.
func countDown(position int) []int {
	list := make([]int, position)
	for i := range list {
		list[i] = position - 1 - i
	}
	return list
}

// EarlierResult returns what a track knew up to the base of a comparison, on the input that its head has.
// It is nil if the function was never measured on that input.
func (t *Timeline) EarlierResult(track *Track, base record.Run, input verdict.Input, vary record.Vary) *verdict.EarlierResult {
	end, inLine := t.positions[base.ID]
	if !inLine {
		return nil
	}
	// The head is put after the base, to see which version of the file it continues.
	upToHead := Track{Observations: slices.DeleteFunc(slices.Clone(track.Observations), func(o Observation) bool { return o.Position > end })}
	edited := vary.JudgesEdits() && upToHead.isEditedTo(input)
	upToHead.Observations = append(upToHead.Observations, Observation{Position: end + 1, Input: input, Edited: edited})
	results := map[int]*verdict.EarlierResult{}
	var version int
	for i, step := range upToHead.Transitions() {
		version = step.Version
		if step.Edited && results[version] != nil {
			results[version].Edited = true
		}
		switch {
		case step.Status == engine.OK:
			position := t.lastMeasuring(track, upToHead.Observations[i+1].Position)
			function := engine.Function{Name: track.Name, Status: engine.OK, Values: step.After}
			row := record.Row{Target: track.Target, File: track.File, Function: function}
			result := &verdict.EarlierResult{Row: row, Run: t.Runs[position].ID, Place: placeAt(position)}
			// A figure that this run lacks is what the result is wanted for, so it goes by the run that had it.
			lacks := func(m engine.Metric) bool {
				return m.Info().Gate == engine.FunctionGate && step.After.Knows(m) && !step.Values.Knows(m)
			}
			if earlier := results[version]; earlier != nil && slices.ContainsFunc(exactMetrics, lacks) {
				result.Run, result.Place = earlier.Run, earlier.Place
			}
			results[version] = result
		case step.Status.IsFailure() && results[version] != nil:
			results[version].FailedSince = true
		}
	}
	return results[version]
}

// lastMeasuring returns the last position before end at which a run set out to measure a function.
func (t *Timeline) lastMeasuring(track *Track, end int) int {
	position := end - 1
	for position > 0 && !t.Runs[position].Measures(track.Target, track.File) {
		position--
	}
	return position
}
