package reports

import (
	"slices"

	"github.com/occubench/occubench/engine"
)

// accounting says what became of every function.
type accounting struct {
	functions [categoryCount]int
	baseOK    [categoryCount]int // those of them that the base measured, unless they are ignored
}

func (a *accounting) count(p pair, c category) {
	a.functions[c]++
	if p.base != nil && p.base.Status == engine.OK && c != ignoredByRule {
		a.baseOK[c]++
	}
}

func (a *accounting) add(other accounting) {
	for c := range categoryCount {
		a.functions[c] += other.functions[c]
		a.baseOK[c] += other.baseOK[c]
	}
}

func (a *accounting) baseTotal() int {
	total := 0
	for _, n := range a.baseOK {
		total += n
	}
	return total
}

// coverage is the share of the base's good functions that were compared.
func (a *accounting) coverage() float64 {
	return float64(a.functions[compared]) / float64(max(a.baseTotal(), 1))
}

// noticedShare also counts new failures, which are not compared but do not go unnoticed either.
func (a *accounting) noticedShare() float64 {
	return float64(a.functions[compared]+a.functions[newlyFailing]) / float64(max(a.baseTotal(), 1))
}

// total sums one metric over the compared functions of one target.
type total struct {
	target     string
	metric     engine.Metric
	pairs      int
	base, head int64
	up, down   movement
	// onlyBase and onlyHead count the functions for which one run lacks the metric.
	onlyBase, onlyHead int
}

// movement is how many functions went one way, and by how much in all.
type movement struct {
	functions int
	amount    int64
}

func (t *total) count(p pair) (paired, moved bool) {
	base, inBase := p.base.Values.Get(t.metric)
	head, inHead := p.head.Values.Get(t.metric)
	switch {
	case inBase && inHead:
		t.pairs++
		t.base += base
		t.head += head
		if head > base {
			t.up = movement{t.up.functions + 1, t.up.amount + head - base}
		} else if head < base {
			t.down = movement{t.down.functions + 1, t.down.amount + base - head}
		}
	case inBase:
		t.onlyBase++
	case inHead:
		t.onlyHead++
	}
	return inBase && inHead, inBase && inHead && base != head
}

func (t total) changed() bool { return t.up.functions+t.down.functions > 0 }

// helpedAndHurt returns up and down for a metric with no direction.
func (t total) helpedAndHurt() (helped, hurt movement) {
	if t.metric.Info().Direction == engine.LowerIsBetter {
		return t.down, t.up
	}
	return t.up, t.down
}

// targetTally gathers all that is kept apart by target.
type targetTally struct {
	target string
	accounting
	totals   []total    // one for each exact metric
	files    []evidence // one for each distinct input
	byHash   map[string]int32
	sameWork int         // the files whose timings can be compared
	timed    []timingSum // one for each noisy metric
}

// newTargetTally makes room for so many files.
func newTargetTally(target string, files int) *targetTally {
	t := &targetTally{target: target, files: make([]evidence, 0, files), byHash: make(map[string]int32, files)}
	for _, m := range exactMetrics {
		t.totals = append(t.totals, total{target: target, metric: m})
	}
	for range noisyMetrics {
		t.timed = append(t.timed, timingSum{})
	}
	return t
}

// addCompared takes the compared functions of one file, and appends those that changed.
func (t *targetTally) addCompared(file, changed []pair) []pair {
	at := int32(len(t.files))
	// Copies of one input are one piece of evidence.
	if hash := file[0].baseHash; hash != "" && hash == file[0].headHash {
		if first, seen := t.byHash[hash]; seen {
			at = first
		} else {
			t.byHash[hash] = at
		}
	}
	if int(at) == len(t.files) {
		t.files = append(t.files, evidence{})
	}
	for _, p := range file {
		var known uint32
		differs := false
		for i := range t.totals {
			paired, moved := t.totals[i].count(p)
			if paired {
				known |= 1 << i
			}
			differs = differs || moved
		}
		if t.files[at].add(p, known, differs); differs {
			changed = append(changed, p)
		}
	}
	return changed
}

// evidence sums up the compared functions of one input. In nearly all of a large corpus they
// are unchanged and know the same metrics, and then it takes no more than a count and a mask.
type evidence struct {
	functions int32
	known     uint32      // a bit for each of exactMetrics
	sums      []changeSum // otherwise one for each of them
}

type changeSum struct {
	functions int32
	sum       float64
}

func (e *evidence) add(p pair, known uint32, differs bool) {
	if e.sums == nil {
		if !differs && (e.functions == 0 || known == e.known) {
			e.functions, e.known = e.functions+1, known
			return
		}
		sums := make([]changeSum, len(exactMetrics))
		for i := range sums {
			sums[i] = e.of(i)
		}
		e.sums = sums
	}
	for i, m := range exactMetrics {
		if base, head, known := p.values(m); known {
			e.sums[i] = changeSum{e.sums[i].functions + 1, e.sums[i].sum + difference(m, base, head)}
		}
	}
}

// of returns the sum for the metric with this index in exactMetrics.
func (e *evidence) of(metric int) changeSum {
	if e.sums != nil {
		return e.sums[metric]
	}
	return changeSum{functions: e.functions * int32(e.known>>metric&1)}
}

func (t *targetTally) knowsEverywhere(m engine.Metric) bool {
	return t.totals[slices.Index(exactMetrics, m)].pairs == t.functions[compared]
}
