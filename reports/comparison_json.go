package reports

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// comparisonJSON is a whole report. With several corpora, its counts are sums and its lists are joined.
type comparisonJSON struct {
	Verdict        *verdict.Verdict        `json:"verdict"`
	Error          *string                 `json:"error"`
	sidesJSON                              // null unless there is exactly one corpus
	Filters        filtersJSON             `json:"filters"`
	Compared       int                     `json:"compared"`
	Coverage       *float64                `json:"coverage"`
	MinCoverage    *float64                `json:"min_coverage"`
	Accounting     map[string]int          `json:"accounting"`
	Changed        int                     `json:"changed"`
	CodeChanged    *int                    `json:"code_changed"`
	Warnings       []string                `json:"warnings"`
	Regressions    []change                `json:"regressions"`
	Improvements   []change                `json:"improvements"`
	Accepted       []change                `json:"accepted"`
	Ignored        []change                `json:"ignored"`
	Totals         []totalJSON             `json:"totals"`
	Shifts         []shiftJSON             `json:"shifts"`
	Timings        []timingJSON            `json:"timings"`
	Violations     []reportedViolationJSON `json:"violations"`
	NotChecked     []string                `json:"not_checked"`
	Unpaired       []troubledJSON          `json:"unpaired"`
	SameCode       []functionPlaceJSON     `json:"same_code"`
	ReportedDrops  []change                `json:"reported_drops"`
	Vary           *record.Vary            `json:"vary"` // of the first corpus
	Edited         int                     `json:"edited"`
	Moved          int                     `json:"moved"`
	Ambiguous      []ambiguityJSON         `json:"ambiguous"`
	BrokenLimits   []breach                `json:"broken_limits"`
	UnprovenLimits []breach                `json:"unproven_limits"`
	Corpora        []corpusVerdictJSON     `json:"corpora,omitempty"`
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
	Corpus  string           `json:"corpus"`
	Verdict *verdict.Verdict `json:"verdict"`
	Error   *string          `json:"error"`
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
	Corpus       string            `json:"corpus,omitempty"`
	Target       string            `json:"target"`
	Metric       string            `json:"metric"`
	Relative     bool              `json:"relative"`
	Files        int               `json:"files"`
	ChangedFiles int               `json:"changed_files"`
	TooFew       bool              `json:"too_few"`
	Effect       float64           `json:"effect"`
	Low          *float64          `json:"low"`
	High         *float64          `json:"high"`
	P            *float64          `json:"p"`
	RawP         *float64          `json:"raw_p"`
	Significant  bool              `json:"significant"`
	Judgement    verdict.Judgement `json:"judgement"`
}

type timingJSON struct {
	Corpus        string            `json:"corpus,omitempty"`
	Target        string            `json:"target"`
	Metric        string            `json:"metric"`
	Files         int               `json:"files"`
	Repeats       int               `json:"repeats"`
	RepeatsNeeded int               `json:"repeats_needed"`
	Interleaved   bool              `json:"interleaved"`
	Base          *int64            `json:"base"`
	Head          *int64            `json:"head"`
	Effect        *float64          `json:"effect"`
	P             *float64          `json:"p"`
	Significant   bool              `json:"significant"`
	Judgement     verdict.Judgement `json:"judgement"`
}

func newTimingJSON(corpus string, t verdict.Timing, interleaved bool) timingJSON {
	out := timingJSON{
		Corpus: corpus, Target: t.Target, Metric: t.Metric.String(), Files: t.Pairs,
		Repeats: t.Repeats(), RepeatsNeeded: t.RepeatsNeeded, Interleaved: interleaved,
		Significant: t.Significant(), Judgement: t.Judgement,
	}
	if t.Pairs > 0 {
		out.Base, out.Head, out.Effect = &t.Base, &t.Head, &t.Effect
	}
	if t.Tested() {
		out.P = &t.P
	}
	return out
}

func newTotalJSON(corpus string, t verdict.Total) totalJSON {
	out := totalJSON{
		Corpus: corpus, Target: t.Target, Metric: t.Metric.String(),
		Pairs: t.Pairs, Changed: t.Up.Functions + t.Down.Functions, Base: t.Base, Head: t.Head,
	}
	if t.Metric.Info().Direction != engine.Neutral {
		helped, hurt := t.HelpedAndHurt()
		out.Helped, out.Hurt, out.Gain, out.Loss = &helped.Functions, &hurt.Functions, &helped.Amount, &hurt.Amount
	}
	return out
}

func newShiftJSON(corpus string, s verdict.Shift) shiftJSON {
	out := shiftJSON{
		Corpus: corpus, Target: s.Target, Metric: s.Metric.String(), Relative: s.Metric.Info().Relative,
		Files: s.Files, ChangedFiles: s.ChangedFiles, TooFew: !s.Tested(),
		Effect: s.Effect, Significant: s.Significant(), Judgement: s.Judgement,
	}
	if s.Tested() {
		out.Low, out.High, out.P, out.RawP = &s.Low, &s.High, &s.P, &s.RawP
	}
	return out
}
