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

func (t *total) count(p pair) {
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
	totals   []total  // one for each exact metric
	files    [][]pair // the compared functions of each distinct input
	byHash   map[string]int
	sameWork []string // the files whose timings can be compared
}

func newTargetTally(target string) *targetTally {
	t := &targetTally{target: target, byHash: map[string]int{}}
	for _, m := range exactMetrics {
		t.totals = append(t.totals, total{target: target, metric: m})
	}
	return t
}

// addCompared takes the compared functions of one file.
func (t *targetTally) addCompared(file []pair) {
	for _, p := range file {
		for i := range t.totals {
			t.totals[i].count(p)
		}
	}
	// Copies of one input are one piece of evidence.
	if hash := file[0].baseHash; hash != "" && hash == file[0].headHash {
		if i, seen := t.byHash[hash]; seen {
			t.files[i] = append(t.files[i], file...)
			return
		}
		t.byHash[hash] = len(t.files)
	}
	t.files = append(t.files, file)
}

func (t *targetTally) knowsEverywhere(m engine.Metric) bool {
	return t.totals[slices.Index(exactMetrics, m)].pairs == t.functions[compared]
}
