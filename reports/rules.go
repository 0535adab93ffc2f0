package reports

import (
	"math"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
)

// Rules says what counts as a regression. The zero Rules are the defaults.
type Rules struct {
	// FunctionGates and ShiftGates replace the defaults of the metrics that they name.
	FunctionGates map[engine.Metric]Threshold // the worsening that one function is allowed
	ShiftGates    map[engine.Metric]Threshold // the smallest significant shift that counts
	Ignore        []Ignore
}

// Threshold is a size of change.
type Threshold struct {
	Off      bool // no change is large enough
	Amount   float64
	Relative bool // Amount is a fraction of the base's value
}

// Ignore keeps functions out of the verdict. An empty field matches all.
type Ignore struct {
	Corpus, Target string
	File           string // a glob, as for [Filter]
	Function       string // a glob, as for [MatchFunction]
	Reason         string
}

func (r Rules) functionGate(m engine.Metric) Threshold {
	if t, ok := r.FunctionGates[m]; ok {
		return t
	}
	return Threshold{Off: m.Info().Gate != engine.FunctionGate}
}

// judge says what one function's change of a metric means.
func (r Rules) judge(m engine.Metric, base, head int64) judgement {
	gate, gain := r.functionGate(m), float64((head-base)*int64(m.Info().Direction))
	allowed := gate.Amount
	if gate.Relative {
		allowed *= float64(base)
	}
	switch {
	case gate.Off || math.Abs(gain) <= allowed+roundingError:
		return neither
	case gain < 0:
		return regression
	}
	return improvement
}

func (r Rules) ignores(corpus, target, file, function string) bool {
	for _, i := range r.Ignore {
		if i.matches(corpus, target, file, function) {
			return true
		}
	}
	return false
}

func (i Ignore) matches(corpus, target, file, function string) bool {
	return (i.Corpus == "" || i.Corpus == corpus) && (i.Target == "" || i.Target == target) &&
		(i.File == "" || inputfile.Match(i.File, file)) && (i.Function == "" || MatchFunction(i.Function, file, function))
}

// MatchFunction reports whether a pattern selects a function. The pattern is a name or a
// glob of names, optionally after a glob of files and a colon: "blur*", "hashcat/**:m0*".
func MatchFunction(pattern, file, function string) bool {
	if matchName(pattern, function) {
		return true
	}
	if name, ok := strings.CutPrefix(pattern, file+":"); ok && matchName(name, function) {
		return true
	}
	files, name, qualified := strings.Cut(pattern, ":")
	return qualified && inputfile.Match(files, file) && matchName(name, function)
}

// matchName lets a star pass a slash, which separates nothing in a name.
func matchName(glob, name string) bool {
	return glob == name || doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}
