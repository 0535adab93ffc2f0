package reports

import (
	"github.com/occubench/occubench/engine"
)

// comparisonJSON is a whole report. With several corpora, its counts are sums and its lists are joined.
type comparisonJSON struct {
	Verdict      *verdictWord            `json:"verdict"`
	Error        *string                 `json:"error"`
	sidesJSON                            // null unless there is exactly one corpus
	Filters      filtersJSON             `json:"filters"`
	Compared     int                     `json:"compared"`
	Coverage     *float64                `json:"coverage"`
	MinCoverage  *float64                `json:"min_coverage"`
	Accounting   map[string]int          `json:"accounting"`
	Changed      int                     `json:"changed"`
	CodeChanged  *int                    `json:"code_changed"`
	Warnings     []string                `json:"warnings"`
	Regressions  []change                `json:"regressions"`
	Improvements []change                `json:"improvements"`
	Accepted     []change                `json:"accepted"`
	Ignored      []change                `json:"ignored"`
	Totals       []totalJSON             `json:"totals"`
	Shifts       []shiftJSON             `json:"shifts"`
	Timings      []timingJSON            `json:"timings"`
	Violations   []reportedViolationJSON `json:"violations"`
	NotChecked   []string                `json:"not_checked"`
	Corpora      []corpusVerdictJSON     `json:"corpora,omitempty"`
}

type sidesJSON struct {
	Base     *runJSON      `json:"base"`
	Head     *runJSON      `json:"head"`
	Baseline *baselineJSON `json:"baseline"`
}

type baselineJSON struct {
	From     string `json:"from"`
	Distance int    `json:"distance"`
}

type corpusVerdictJSON struct {
	Corpus  string       `json:"corpus"`
	Verdict *verdictWord `json:"verdict"`
	Error   *string      `json:"error"`
	sidesJSON
	Compared int      `json:"compared"`
	Coverage *float64 `json:"coverage"`
}

type filtersJSON struct {
	Targets []string `json:"targets"`
	Include []string `json:"include"`
	Gates   []string `json:"gates"`
	Ignore  []string `json:"ignore"`
}

type reportedViolationJSON struct {
	Rule       string  `json:"rule"`
	Target     string  `json:"target"`
	File       string  `json:"file"`
	Function   string  `json:"function"`
	Detail     string  `json:"detail"`
	Reproducer *string `json:"reproducer"`
}

type totalJSON struct {
	Corpus  string `json:"corpus,omitempty"`
	Target  string `json:"target"`
	Metric  string `json:"metric"`
	Pairs   int    `json:"pairs"`
	Changed int    `json:"changed"`
	Base    int64  `json:"base"`
	Head    int64  `json:"head"`
	Helped  *int   `json:"helped"`
	Hurt    *int   `json:"hurt"`
	Gain    *int64 `json:"gain"`
	Loss    *int64 `json:"loss"`
}

type shiftJSON struct {
	Corpus       string    `json:"corpus,omitempty"`
	Target       string    `json:"target"`
	Metric       string    `json:"metric"`
	Relative     bool      `json:"relative"`
	Files        int       `json:"files"`
	ChangedFiles int       `json:"changed_files"`
	TooFew       bool      `json:"too_few"`
	Effect       float64   `json:"effect"`
	Low          *float64  `json:"low"`
	High         *float64  `json:"high"`
	P            *float64  `json:"p"`
	RawP         *float64  `json:"raw_p"`
	Significant  bool      `json:"significant"`
	Judgement    judgement `json:"judgement"`
}

type timingJSON struct {
	Corpus        string    `json:"corpus,omitempty"`
	Target        string    `json:"target"`
	Metric        string    `json:"metric"`
	Files         int       `json:"files"`
	Repeats       int       `json:"repeats"`
	RepeatsNeeded int       `json:"repeats_needed"`
	Interleaved   bool      `json:"interleaved"`
	Base          *int64    `json:"base"`
	Head          *int64    `json:"head"`
	Effect        *float64  `json:"effect"`
	P             *float64  `json:"p"`
	Significant   bool      `json:"significant"`
	Judgement     judgement `json:"judgement"`
}

func newTimingJSON(corpus string, t timing, interleaved bool) timingJSON {
	out := timingJSON{
		Corpus: corpus, Target: t.target, Metric: t.metric.String(), Files: t.pairs,
		Repeats: t.repeats(), RepeatsNeeded: t.repeatsNeeded, Interleaved: interleaved,
		Significant: t.significant(), Judgement: t.judgement,
	}
	if t.pairs > 0 {
		out.Base, out.Head, out.Effect = &t.base, &t.head, &t.effect
	}
	if t.tested() {
		out.P = &t.p
	}
	return out
}

func newTotalJSON(corpus string, t total) totalJSON {
	out := totalJSON{
		Corpus: corpus, Target: t.target, Metric: t.metric.String(),
		Pairs: t.pairs, Changed: t.up.functions + t.down.functions, Base: t.base, Head: t.head,
	}
	if t.metric.Info().Direction != engine.Neutral {
		helped, hurt := t.helpedAndHurt()
		out.Helped, out.Hurt, out.Gain, out.Loss = &helped.functions, &hurt.functions, &helped.amount, &hurt.amount
	}
	return out
}

func newShiftJSON(corpus string, s shift) shiftJSON {
	out := shiftJSON{
		Corpus: corpus, Target: s.target, Metric: s.metric.String(), Relative: s.metric.Info().Relative,
		Files: s.files, ChangedFiles: s.changedFiles, TooFew: !s.tested(),
		Effect: s.effect, Significant: s.significant(), Judgement: s.judgement,
	}
	if s.tested() {
		out.Low, out.High, out.P, out.RawP = &s.low, &s.high, &s.p, &s.rawP
	}
	return out
}
