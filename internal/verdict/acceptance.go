package verdict

import "time"

// StatusMetric stands in for a metric's name where a function fails or is fixed.
const StatusMetric = "status"

// Acceptance records one regression as intended.
type Acceptance struct {
	ID int64

	Target   string
	File     string // empty, like Function, for a corpus-wide shift
	Function string
	Metric   string // a metric's name, or StatusMetric

	// Base and Head are the function's values, or the corpus's totals for a shift.
	// Both are 0 for a failure.
	Base, Head int64
	Effect     float64 // of a shift
	Pairs      int     // the functions in a shift's totals

	Reason, Author   string
	BaseRun, HeadRun int64
	BaseFingerprint  string    // of the base run's engine; empty if unknown
	PR               int       // of the head run; 0 for none
	HeadDate         time.Time // the head run's place in its series
	Created          time.Time
}

// IsShift reports whether it is about a whole corpus.
func (a Acceptance) IsShift() bool { return a.File == "" }
