package nightly

import (
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
)

// loss is one regression that no earlier night had.
type loss struct {
	Corpus   string  `json:"corpus"`
	Target   string  `json:"target"`
	File     *string `json:"file"` // null, like Function, for a corpus-wide shift
	Function *string `json:"function"`
	Metric   string  `json:"metric"`
	// Base and Head are null for a failure. For a shift they are 0 and its effect.
	Base    *float64 `json:"base"`
	Head    *float64 `json:"head"`
	Against string   `json:"against"` // "night", "release", or "limit", for which Base is the limit
}

type lossKey struct{ corpus, target, file, function, metric string }

// losses lists each regression once, however many comparisons show it.
type losses struct {
	list []loss
	seen map[lossKey]bool
}

func (l *losses) add(k lossKey, base, head float64, against string) {
	if l.seen[k] {
		return
	}
	l.seen[k] = true
	item := loss{Corpus: k.corpus, Target: k.target, Metric: k.metric, Against: against}
	if k.file != "" {
		item.File, item.Function = &k.file, &k.function
	}
	if k.metric != verdict.StatusMetric {
		item.Base, item.Head = &base, &head
	}
	l.list = append(l.list, item)
}

// addOutstanding takes regressions in the form in which they would be accepted.
func (l *losses) addOutstanding(corpus string, regressions []verdict.Acceptance, against string) {
	for _, a := range regressions {
		if k := keyOf(corpus, a); a.IsShift() {
			l.add(k, 0, a.Effect, against)
		} else {
			l.add(k, float64(a.Base), float64(a.Head), against)
		}
	}
}

func keyOf(corpus string, a verdict.Acceptance) lossKey {
	return lossKey{corpus, a.Target, a.File, a.Function, a.Metric}
}

func keyOfRegression(corpus string, r series.Regression) lossKey {
	return lossKey{corpus, r.Target, r.File, r.Function, r.Metric}
}
