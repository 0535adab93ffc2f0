package series

import (
	"iter"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// Track is one function's past in a line.
type Track struct {
	ID                 int // within the line
	Target, File, Name string
	Observations       []Observation // each differs from the one before
}

// Observation is what a function was like from one run on.
type Observation struct {
	Position int
	Status   engine.Status // may also be FileAbsent or FunctionAbsent
	Reason   string        // of a failure
	Input    int64         // a hash of the input's hash; 0 when unknown
	Values   engine.Values // exact ones, if the status is OK
}

// These statuses occur only in an [Observation].
const (
	FileAbsent     engine.Status = "file_absent"
	FunctionAbsent engine.Status = "function_absent" // from a file that is there
)

// Present reports whether the run had the function, measured or not.
func (o Observation) Present() bool {
	return o.Status != "" && o.Status != FileAbsent && o.Status != FunctionAbsent
}

// Transition is an observation with what was known before it.
type Transition struct {
	Observation
	Previous Observation // zero for the first
	NewInput bool        // nothing from before it can be compared with what follows
	// Before and After hold the last known value of each metric, which outlasts
	// a failure or an absence, but not the input.
	Before, After engine.Values
}

// Transitions yields the observations in order. What it yields is valid until the next.
func (t *Track) Transitions() iter.Seq[*Transition] {
	return func(yield func(*Transition) bool) {
		var step Transition
		var input int64
		for _, o := range t.Observations {
			step.Previous, step.Observation, step.Before = step.Observation, o, step.After
			step.NewInput = input != 0 && o.Input != 0 && input != o.Input
			if o.Input != 0 {
				input = o.Input
			}
			if step.NewInput {
				step.After = engine.Values{}
			}
			for _, m := range engine.ExactMetrics() {
				if value, known := o.Values.Get(m); known {
					step.After.Set(m, value)
				}
			}
			if !yield(&step) {
				return
			}
		}
	}
}

// Point sums up one metric of one target, in one run of a line.
type Point struct {
	Target   string
	Metric   engine.Metric
	Position int

	// Functions have a last known value, and Total is the sum of those. Measured had it in
	// the last run that covered them. A noisy metric counts files, and sums logarithms.
	Functions, Measured int
	Total               float64
	// Level is the first known mean, moved by the paired differences since; NaN until there is one.
	Level float64

	Up, Down   int   // functions that changed in this run
	Rise, Fall int64 // and by how much, in all

	Files     int     // that count towards shifts
	Drift     float64 // the sum of each one's mean change in this run; of log ratios, if the metric is relative
	Shift     float64 // the effect of a shift that is a regression; otherwise 0
	ShiftBase int     // the position that the shift was measured from

	Repeats []float64 // of a noisy metric: the level in each of several timings
}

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

	// Failure and Reason say how the function fails: in Opened for a new failure,
	// and otherwise at present, if it does.
	Failure engine.Status
	Reason  string

	Acceptance *verdict.Acceptance // that covered it when it opened; nil if none did
}

// IsShift reports whether it is about a whole corpus.
func (r Regression) IsShift() bool { return r.File == "" }

// Baseline is the run that another is judged against, and how it was found.
type Baseline struct {
	record.Run
	// From is the commit at which the search started: the merge base, or else the head's
	// first parent. It is empty if the baseline was not found through git.
	From string
	// Distance is how many commits in From's history, itself included, are newer than the baseline's.
	Distance int
}
