package series

import (
	"crypto/sha256"
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// RegressionState says what became of a regression.
type RegressionState string

const (
	RegressionOpen         RegressionState = "open"
	RegressionAccepted     RegressionState = "accepted"
	RegressionClosed       RegressionState = "closed"  // the value recovered
	RegressionRemoved      RegressionState = "removed" // the function left the corpus
	RegressionInputChanged RegressionState = "input_changed"
)

// RegressionStates lists every state.
func RegressionStates() []RegressionState {
	return []RegressionState{RegressionOpen, RegressionAccepted, RegressionClosed, RegressionRemoved, RegressionInputChanged}
}

// Regression is one loss in a line, from the run that brought it to the present.
type Regression struct {
	Target         string
	File, Function string // empty for a corpus-wide shift
	Metric         string // a metric's name, or StatusMetric
	State          RegressionState

	Base, Opened *record.Run // the last run without the loss, and the first with it
	Ended        *record.Run // nil while it is open or accepted

	// Before, After and Present are the values in Base, in Opened, and in the latest run
	// that had one, up to Ended. For a shift they are effects since Base; for a failure, 0.
	Before, After, Present float64
	// These say which of them are only a ceiling or a floor.
	BeforeBound, AfterBound, PresentBound record.Bound

	// Failure and Reason say how the function fails: in Opened for a new failure,
	// and otherwise at present, if it does.
	Failure engine.Status
	Reason  string

	Acceptance *verdict.Acceptance // that covered it when it opened; nil if none did
}

// IsShift reports whether it is about a whole corpus.
func (r Regression) IsShift() bool { return r.File == "" }

// Key names the function.
func (r Regression) Key() record.FunctionKey {
	return record.FunctionKey{Target: r.Target, File: r.File, Name: r.Function}
}

// ID names a regression for as long as the run that opened it is kept.
func (r Regression) ID() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q", r.Opened.ID, r.Target, r.File, r.Function, r.Metric))
	return fmt.Sprintf("%x", digest[:6])
}

// RegressionList is some of the regressions of one line.
type RegressionList struct {
	Line        record.Line
	Latest      record.RunSummary // the line's last run, which may be of a revision that does not build
	Regressions []Regression
	Counts      map[RegressionState]int // of all that were selected, on any page
	Stale       bool                    // the line has runs or acceptances that are not reflected here
	Doubts      []Doubt
	// Folded has the runs, by id, for whose many new failures only one is among the regressions.
	Folded map[int64]MassFailure
}

// MassFailure is the new failures of one run.
type MassFailure struct {
	Total, Open int
	Example     int // the track whose failure is listed for all
}

// Rows counts the regressions that are listed, on any page.
func (l RegressionList) Rows() int {
	rows := l.Total()
	for _, failure := range l.Folded {
		rows -= failure.Total - 1
	}
	return rows
}

// Doubt is a run that could hide a regression, and that no later run has made up for.
type Doubt struct {
	record.Run
	// MissingCorpus is set if the run itself is sound, but its command ended before it got to this corpus.
	MissingCorpus string
}

// Total counts all that were selected, on any page.
func (l RegressionList) Total() (total int) {
	for _, n := range l.Counts {
		total += n
	}
	return total
}

// Outcome passes only if nothing is open, and the present state of the line is known.
func (l RegressionList) Outcome() verdict.Outcome {
	switch {
	case l.Stale:
		return verdict.CannotTell // what was open may have been accepted since
	case l.Counts[RegressionOpen] > 0:
		return verdict.Fail
	case l.Latest.State == record.Finished && len(l.Doubts) == 0:
		return verdict.Pass
	}
	return verdict.CannotTell
}
