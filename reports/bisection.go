package reports

import (
	"cmp"
	"io"
	"strconv"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
)

// Bisection says which commits changed one figure of one function.
type Bisection struct {
	Target, File, Function string
	Metric                 string // a metric's name, or verdict.StatusMetric
	Base, Head             string // a number or a status
	Commits, Builds        int    // in the range, and built to search it
	Changes                []BisectedChange
}

// BisectedChange is one step of the figure.
type BisectedChange struct {
	Before, After       string
	BeforeRun, AfterRun int64
	// Suspects ends with the first commit that shows the change. Any before it could not be read.
	Suspects []Suspect
}

// Suspect is a commit that may have made a change.
type Suspect struct {
	record.Source
	Date     time.Time
	Obstacle string // why the figure could not be read there
}

type bisectionJSON struct {
	Target   string         `json:"target"`
	File     string         `json:"file"`
	Function string         `json:"function"`
	Metric   string         `json:"metric"`
	Base     value          `json:"base"`
	Head     value          `json:"head"`
	Commits  int            `json:"commits"` // How many lie in the range.
	Builds   int            `json:"builds"`  // How many had to be built.
	Changes  []bisectedJSON `json:"changes"`
}

type bisectedJSON struct {
	Commit    *string       `json:"commit"` // It is null if there are several suspects.
	Before    value         `json:"before"`
	After     value         `json:"after"`
	BeforeRun int64         `json:"before_run"`
	AfterRun  int64         `json:"after_run"`
	Suspects  []suspectJSON `json:"suspects"`
}

type suspectJSON struct {
	Commit   string  `json:"commit"`
	Date     string  `json:"date"`
	Subject  string  `json:"subject"`
	Obstacle *string `json:"obstacle"` // Why it gave no figure.
}

// WriteBisection prints the commits that a bisection found.
func WriteBisection(w io.Writer, f Format, b Bisection) error {
	switch f {
	case JSON:
		return writeJSON(w, b.asJSON())
	case CSV:
		t := table{columns: textColumns("target", "file", "function", "metric", "before", "after", "commit", "subject", "suspects", "obstacle")}
		for _, c := range b.Changes {
			for _, s := range c.Suspects {
				t.add(b.Target, b.File, b.Function, b.Metric, c.Before, c.After, s.Commit, s.Subject, strconv.Itoa(len(c.Suspects)), s.Obstacle)
			}
		}
		return t.writeCSV(w)
	}
	p := newPage(f)
	p.heading("%s in %s on %s: %s %s→%s over %s (%s)", text.Function(b.Function, nameWidth), b.File, b.Target,
		b.Metric, b.Base, b.Head, text.Count(b.Commits, "commit"), text.Count(b.Builds, "build"))
	for _, c := range b.Changes {
		if len(c.Suspects) == 1 {
			p.heading("%s %s→%s by", b.Metric, c.Before, c.After)
		} else {
			p.heading("%s %s→%s by one of %d commits, which cannot be told apart", b.Metric, c.Before, c.After, len(c.Suspects))
		}
		t := table{columns: textColumns("commit", "date", "subject", "note")}
		for _, s := range c.Suspects {
			merge := ""
			if len(s.Parents) > 1 {
				merge = "a merge; its branch was not searched"
			}
			t.add(s.Commit, formatTime(s.Date, time.DateOnly), text.Clip(s.Subject, 72), cmp.Or(s.Obstacle, merge))
		}
		t.dropEmptyColumns()
		p.table(t)
	}
	return p.writeTo(w)
}

func (b Bisection) asJSON() bisectionJSON {
	typed := func(reading string) value {
		if number, err := strconv.ParseInt(reading, 10, 64); err == nil {
			return value{number: number}
		}
		return value{status: engine.Status(reading)}
	}
	out := bisectionJSON{b.Target, b.File, b.Function, b.Metric, typed(b.Base), typed(b.Head), b.Commits, b.Builds, []bisectedJSON{}}
	for _, c := range b.Changes {
		change := bisectedJSON{Before: typed(c.Before), After: typed(c.After), BeforeRun: c.BeforeRun, AfterRun: c.AfterRun}
		if len(c.Suspects) == 1 {
			change.Commit = &c.Suspects[0].Commit
		}
		for _, s := range c.Suspects {
			change.Suspects = append(change.Suspects, suspectJSON{s.Commit, formatTime(s.Date, time.RFC3339), s.Subject, nullIfZero(s.Obstacle)})
		}
		out.Changes = append(out.Changes, change)
	}
	return out
}
