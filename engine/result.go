package engine

// Status says whether a function was measured, or why not.
type Status string

const (
	OK           Status = "ok"
	Failed       Status = "failed"
	Crashed      Status = "crashed"
	Timeout      Status = "timeout"
	Skipped      Status = "skipped"
	Incompatible Status = "incompatible" // MIR from another LLVM version
)

// Statuses lists every status, OK first.
func Statuses() []Status {
	return []Status{OK, Failed, Crashed, Timeout, Skipped, Incompatible}
}

// IsFailure reports whether the engine tried and did not succeed.
func (s Status) IsFailure() bool { return s == Failed || s.Died() }

// Died reports whether the engine crashed or timed out, which may be the machine's doing.
func (s Status) Died() bool { return s == Crashed || s == Timeout }

// Function is the result for one function. One with an empty name stands for a
// whole file that yielded no function, and is never OK.
type Function struct {
	Name     string
	Status   Status
	Reason   string // why it is not OK; or, if it is, a warning or nothing
	Values   Values
	CodeHash string // empty when unknown
}

// Result is what an engine found in one file.
type Result struct {
	Functions []Function // with distinct names, and exact metrics only
	Samples   []Values   // the noisy metrics of the whole file, once per timing
	Listings  []Listing  // of the functions that are OK, if they were asked for
	// Partial is set when a value is unknown, or a function failed, because a process or
	// its output was cut short.
	Partial bool
}

// FileResult is the result for a file that yields no function.
func FileResult(status Status, reason string) Result {
	return Result{Functions: []Function{{Status: status, Reason: reason}}}
}

// Repeatable reports whether measuring again must give the same functions.
// Timeouts, kills and crashes can depend on the machine and its load.
func (r Result) Repeatable() bool {
	for _, f := range r.Functions {
		if f.Status.Died() {
			return false
		}
	}
	return !r.Partial
}
