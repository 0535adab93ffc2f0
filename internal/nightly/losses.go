package nightly

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// loss is one regression that no earlier night had.
type loss struct {
	Corpus    string       `json:"corpus"`
	Target    string       `json:"target"`
	File      *string      `json:"file"` // It is null for a shift.
	Function  *string      `json:"function"`
	Metric    string       `json:"metric"`
	Base      *float64     `json:"base"` // It is null for a failure. For a shift it is 0, and `head` is the effect.
	Head      *float64     `json:"head"`
	Against   string       `json:"against"`              // `night`, `release`, or `limit`, for which `base` is the limit.
	Bound     record.Bound `json:"bound,omitempty"`      // `ceiling` or `floor` if `head` is only that.
	BaseBound record.Bound `json:"base_bound,omitempty"` // The same for `base`.
}

// figure is a value, and whether it is exact.
type figure struct {
	value float64
	bound record.Bound
}

// change is a regression that a comparison found, and that nobody has accepted.
type change struct {
	key        lossKey
	base, head figure
	isShift    bool
}

func changeOf(corpus string, c verdict.Change) change {
	found := change{key: lossKey{corpus, c.Target, c.File, c.Name, c.Metric}, isShift: c.Shift != nil}
	m, isMeasured := engine.MetricNamed(c.Metric)
	switch {
	case found.isShift:
		found.head.value = c.Shift.Effect
	case isMeasured:
		found.base = figure{float64(c.Base), record.BoundOf(c.Pair.Base.Values, m)}
		found.head = figure{float64(c.Head), record.BoundOf(c.Pair.Head.Values, m)}
	}
	return found
}

type lossKey struct{ corpus, target, file, function, metric string }

// losses lists each regression once, however many comparisons show it.
type losses struct {
	list []loss
	seen map[lossKey]bool
}

func (l *losses) add(k lossKey, base, head figure, against string) {
	if l.seen[k] {
		return
	}
	l.seen[k] = true
	item := loss{Corpus: k.corpus, Target: k.target, Metric: k.metric, Against: against}
	if k.file != "" {
		item.File, item.Function = &k.file, &k.function
	}
	if k.metric != verdict.StatusMetric {
		item.Base, item.Head = &base.value, &head.value
		item.BaseBound, item.Bound = base.bound, head.bound
	}
	l.list = append(l.list, item)
}

func (l *losses) addChanges(changes []change, against string) {
	for _, c := range changes {
		l.add(c.key, c.base, c.head, against)
	}
}

func keyOfRegression(corpus string, r series.Regression) lossKey {
	return lossKey{corpus, r.Target, r.File, r.Function, r.Metric}
}
