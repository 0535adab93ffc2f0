package reports

import (
	"io"
	"slices"

	"github.com/occubench/occubench/engine"
)

type comparisonJSON struct {
	Verdict      *verdict       `json:"verdict"`
	Error        *string        `json:"error"`
	Base         runJSON        `json:"base"`
	Head         runJSON        `json:"head"`
	Filters      filtersJSON    `json:"filters"`
	Compared     int            `json:"compared"`
	Coverage     *float64       `json:"coverage"`
	MinCoverage  float64        `json:"min_coverage"`
	Accounting   map[string]int `json:"accounting"`
	Changed      int            `json:"changed"`
	CodeChanged  *int           `json:"code_changed"`
	Warnings     []string       `json:"warnings"`
	Regressions  []change       `json:"regressions"`
	Improvements []change       `json:"improvements"`
	Totals       []totalJSON    `json:"totals"`
	Shifts       []shiftJSON    `json:"shifts"`
}

type filtersJSON struct {
	Targets []string `json:"targets"`
	Include []string `json:"include"`
}

type totalJSON struct {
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

func (c *Comparison) writeJSON(w io.Writer) error {
	out := comparisonJSON{
		Verdict:      nullIfZero(c.verdict()),
		Base:         newRunJSON(c.base),
		Head:         newRunJSON(c.head),
		Filters:      filtersJSON{orEmpty(c.options.Targets), orEmpty(c.options.Include)},
		Compared:     c.functions[compared],
		MinCoverage:  c.options.MinCoverage,
		Accounting:   map[string]int{},
		Changed:      len(c.changed),
		Warnings:     orEmpty(c.warnings()),
		Regressions:  orEmpty(slices.Collect(c.changes(regression))),
		Improvements: orEmpty(slices.Collect(c.changes(improvement))),
		Totals:       []totalJSON{},
		Shifts:       []shiftJSON{},
	}
	if err := c.Err(); err != nil {
		out.Error = new(err.Error())
	}
	if c.baseTotal() > 0 {
		out.Coverage = new(c.coverage())
	}
	if c.codeCompared > 0 {
		out.CodeChanged = &c.codeChanged
	}
	for category, n := range c.functions {
		out.Accounting[categoryNames[category]] = n
	}
	for _, tally := range c.targets {
		for _, t := range tally.totals {
			if t.pairs > 0 {
				out.Totals = append(out.Totals, newTotalJSON(t))
			}
		}
	}
	for _, s := range c.shifts {
		out.Shifts = append(out.Shifts, newShiftJSON(s))
	}
	return writeJSON(w, out)
}

func newTotalJSON(t total) totalJSON {
	out := totalJSON{
		Target: t.target, Metric: t.metric.String(),
		Pairs: t.pairs, Changed: t.up.functions + t.down.functions, Base: t.base, Head: t.head,
	}
	if t.metric.Info().Direction != engine.Neutral {
		helped, hurt := t.helpedAndHurt()
		out.Helped, out.Hurt, out.Gain, out.Loss = &helped.functions, &hurt.functions, &helped.amount, &hurt.amount
	}
	return out
}

func newShiftJSON(s shift) shiftJSON {
	out := shiftJSON{
		Target: s.target, Metric: s.metric.String(), Relative: s.metric.Info().Relative,
		Files: s.files, ChangedFiles: s.changedFiles, TooFew: !s.tested(),
		Effect: s.effect, Significant: s.significant(), Judgement: s.judge(),
	}
	if s.tested() {
		out.Low, out.High, out.P, out.RawP = &s.low, &s.high, &s.p, &s.rawP
	}
	return out
}
