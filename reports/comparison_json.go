package reports

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// comparisonJSON is a whole report.
//
// `diff`, `pr`, `comment` and `nightly` print the same, and [comparing runs](comparing.md) explains the terms. A verdict can rest
// on a shift alone, with `regressions` empty, so test `verdict` or the exit status. With several corpora, counts are sums and lists are joined.
//
// CSV has a row for each changed value, regressions first, with the columns `target,file,function,metric,base,head,judgement,reason`, and
// `corpus` if there are several. A shift that counts towards the verdict has no file or function, and its values are the target's totals.
// `judgement` can also be `ignored`, `unpaired`, `ambiguous`, `broken_limit` or `violation`, whose `metric` is the rule. `reason` tells of a
// ceiling or a floor. Without a verdict, the first row is `no_verdict`, with the reason.
type comparisonJSON struct {
	Verdict     *verdict.Verdict `json:"verdict"` // `unchanged`, `improved`, `regressed` or `mixed`.
	Error       *string          `json:"error"`   // Why there is no verdict, in which case `verdict` is null.
	sidesJSON                    // null unless there is exactly one corpus
	Filters     filtersJSON      `json:"filters"`
	Compared    int              `json:"compared"` // How many functions were compared.
	Coverage    *float64         `json:"coverage"` // The fraction of the base's `ok` functions that were compared.
	MinCoverage *float64         `json:"min_coverage"`
	// The functions in each category: `compared`, `newly_failing`, `fixed`, `failing_in_both`, `skipped`, `incompatible`, `added`,
	// `removed`, `input_changed`, `no_common_metric`, `ignored` and `ambiguous`.
	Accounting   map[string]int          `json:"accounting"`
	Changed      int                     `json:"changed"`      // The compared functions whose figures differ.
	CodeChanged  *int                    `json:"code_changed"` // Those whose code hash differs.
	Warnings     []string                `json:"warnings"`
	Regressions  []change                `json:"regressions"` // New failures come first, and then the largest change.
	Improvements []change                `json:"improvements"`
	Accepted     []change                `json:"accepted"` // Accepted regressions. A shift has an empty `file` and `function`.
	Ignored      []change                `json:"ignored"`  // What would have been the regressions of ignored functions.
	Totals       []totalJSON             `json:"totals"`
	Shifts       []shiftJSON             `json:"shifts"`
	Timings      []timingJSON            `json:"timings"`
	Violations   []reportedViolationJSON `json:"violations"`  // New violations of the rules of `bench check`.
	NotChecked   []string                `json:"not_checked"` // Sentences on rules that could not be applied.
	Unpaired     []troubledJSON          `json:"unpaired"`    // Functions that fail or spill, and have no base result on their input.
	SameCode     []functionPlaceJSON     `json:"same_code"`   // Functions whose gated figures differ although their code hash does not.
	// Where `reported_occupancy` fell and `occupancy` did not, with one LLVM release on both sides.
	ReportedDrops  []change            `json:"reported_drops"`
	Vary           *record.Vary        `json:"vary"`      // What was judged, in the first corpus.
	Edited         int                 `json:"edited"`    // The compared functions that had another input.
	Moved          int                 `json:"moved"`     // Those that had another file or name.
	Ambiguous      []ambiguityJSON     `json:"ambiguous"` // Candidates that could not be paired.
	BrokenLimits   []breach            `json:"broken_limits"`
	UnprovenLimits []breach            `json:"unproven_limits"`   // Functions that are not known to keep a limit.
	Corpora        []corpusVerdictJSON `json:"corpora,omitempty"` // Each corpus by itself, if there are several.
}

type sidesJSON struct {
	Base     *runJSON      `json:"base"` // With several corpora, this, `head` and `baseline` are null outside `corpora`.
	Head     *runJSON      `json:"head"`
	Baseline *baselineJSON `json:"baseline"` // How the base was found, if `bench` chose it by the head's commit.
}

type baselineJSON struct {
	From     string `json:"from"`     // The commit at which the search started.
	Distance int    `json:"distance"` // How many commits the base is behind that.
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
	Gates   []string `json:"gates"`  // The gates that are not the default, in words.
	Ignore  []string `json:"ignore"` // The ignores, in words.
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
	Pairs   int    `json:"pairs"` // The functions that know the metric in both runs.
	Changed int    `json:"changed"`
	Base    int64  `json:"base"` // Their sum in the base.
	Head    int64  `json:"head"`
	Helped  *int   `json:"helped"` // This and the next three are null for a metric with no better direction.
	Hurt    *int   `json:"hurt"`
	Gain    *int64 `json:"gain"` // The sum of the changes of the helped functions.
	Loss    *int64 `json:"loss"`
}

type shiftJSON struct {
	Corpus string `json:"corpus,omitempty"`
	Target string `json:"target"`
	Metric string `json:"metric"`
	// If it is true, `effect`, `low` and `high` are fractions (0.02 is +2%), and otherwise differences per function.
	Relative     bool              `json:"relative"`
	Files        int               `json:"files"`
	ChangedFiles int               `json:"changed_files"`
	TooFew       bool              `json:"too_few"` // Too few files changed, so there is no interval and no p.
	Effect       float64           `json:"effect"`
	Low          *float64          `json:"low"` // With `high`, the 95% interval.
	High         *float64          `json:"high"`
	P            *float64          `json:"p"` // Corrected for multiple tests, which `raw_p` is not.
	RawP         *float64          `json:"raw_p"`
	Significant  bool              `json:"significant"`
	Judgement    verdict.Judgement `json:"judgement"` // `regression`, `improvement`, `accepted` or `neither`.
}

type timingJSON struct {
	Corpus        string            `json:"corpus,omitempty"`
	Target        string            `json:"target"`
	Metric        string            `json:"metric"`
	Files         int               `json:"files"`
	Repeats       int               `json:"repeats"`
	RepeatsNeeded int               `json:"repeats_needed"` // How many repeats it takes to reach significance.
	Interleaved   bool              `json:"interleaved"`    // The engines were timed in turns, as by `diff --repeat`.
	Base          *int64            `json:"base"`           // The median total over the files.
	Head          *int64            `json:"head"`
	Effect        *float64          `json:"effect"` // The change of that median, as a fraction.
	P             *float64          `json:"p"`      // It is null if there were too few repeats or files to test.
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
