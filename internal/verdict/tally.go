package verdict

import (
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
)

// Total sums one metric over the compared functions of one target.
type Total struct {
	Target     string
	Metric     engine.Metric
	Pairs      int
	Base, Head int64
	Up, Down   Movement
	// OnlyBase and OnlyHead count the functions for which one run lacks the metric.
	OnlyBase, OnlyHead int
}

// Movement is how many functions went one way, and by how much in all.
type Movement struct {
	Functions int
	Amount    int64
}

func (m *Movement) add(amount int64) {
	m.Functions++
	m.Amount += amount
}

func (t *Total) count(p *Pair) (paired, moved bool) {
	base, inBase := p.Base.Values.Get(t.Metric)
	head, inHead := p.Head.Values.Get(t.Metric)
	switch {
	case inBase && inHead:
		t.Pairs++
		t.Base += base
		t.Head += head
		if head > base {
			t.Up.add(head - base)
		} else if head < base {
			t.Down.add(base - head)
		}
		return true, base != head
	case inBase:
		t.OnlyBase++
	case inHead:
		t.OnlyHead++
	}
	return false, false
}

// Changed reports whether any function moved, even if the sum did not.
func (t Total) Changed() bool { return t.Up.Functions+t.Down.Functions > 0 }

// HelpedAndHurt returns Up and Down for a metric with no direction.
func (t Total) HelpedAndHurt() (helped, hurt Movement) {
	if t.Metric.Info().Direction == engine.LowerIsBetter {
		return t.Down, t.Up
	}
	return t.Up, t.Down
}

// TargetTally gathers all that is kept apart by target.
type TargetTally struct {
	Target string
	Accounting
	Totals []Total // one for each exact metric

	rules    Rules // as they are for this target
	gated    metricSet
	strays   strays
	files    []fileChange // one for each distinct input
	inputs   inputIndex   // of files
	sameWork int          // the files whose timings can be compared
	timed    []timingSum  // one for each noisy metric
}

// newTargetTally makes room for so many files.
func newTargetTally(target string, files int, rules Rules) *TargetTally {
	t := &TargetTally{Target: target, rules: rules, gated: rules.gatedMetrics(), files: make([]fileChange, 0, files), inputs: newInputIndex(files)}
	for _, m := range exactMetrics {
		t.Totals = append(t.Totals, Total{Target: target, Metric: m})
	}
	for range noisyMetrics {
		t.timed = append(t.timed, timingSum{})
	}
	return t
}

// Total returns that of an exact metric.
func (t *TargetTally) Total(m engine.Metric) Total { return t.Totals[slices.Index(exactMetrics, m)] }

// addTotals takes the compared functions of one file, and appends those that changed.
func (t *TargetTally) addTotals(file, changed []Pair) []Pair {
	change := t.changeOf(&file[0])
	for i := range file {
		p := &file[i]
		var known uint32
		differs := false
		for metric := range t.Totals {
			paired, moved := t.Totals[metric].count(p)
			if paired {
				known |= 1 << metric
			}
			differs = differs || moved
		}
		change.add(p, known, differs)
		if differs {
			changed = append(changed, *p)
		}
	}
	return changed
}

// changeOf returns the entry for a function's file. Copies of one input share theirs, since
// they are one piece of evidence. So do the configurations of one Triton kernel.
func (t *TargetTally) changeOf(p *Pair) *fileChange {
	hash := p.baseHash
	if inputfile.TritonEntry(p.File()) != "" {
		hash = p.Name()
	} else if hash != p.headHash {
		hash = ""
	}
	if hash != "" && t.inputs.hasRoomFor(len(t.files)) {
		if first, seen := t.inputs.add(hash, len(t.files)); seen {
			return &t.files[first]
		}
	}
	t.files = append(t.files, fileChange{})
	return &t.files[len(t.files)-1]
}

// fileChange sums up the compared functions of one input. In nearly all of a large corpus they
// are unchanged and know the same metrics, and then it takes no more than a count and a mask.
type fileChange struct {
	functions int32
	known     uint32      // a bit for each of exactMetrics
	sums      []changeSum // otherwise one for each of them
}

type changeSum struct {
	functions int32
	sum       float64
}

func (f *fileChange) add(p *Pair, known uint32, differs bool) {
	if f.sums == nil {
		if !differs && (f.functions == 0 || known == f.known) {
			f.functions++
			f.known = known
			return
		}
		sums := make([]changeSum, len(exactMetrics))
		for i := range sums {
			sums[i] = f.of(i)
		}
		f.sums = sums
	}
	for i, m := range exactMetrics {
		if base, head, known := p.Values(m); known {
			f.sums[i].functions++
			f.sums[i].sum += Difference(m, base, head)
		}
	}
}

// of returns the sum for the metric with this index in exactMetrics.
func (f *fileChange) of(metric int) changeSum {
	if f.sums != nil {
		return f.sums[metric]
	}
	if f.known&(1<<metric) == 0 {
		return changeSum{}
	}
	return changeSum{functions: f.functions}
}
