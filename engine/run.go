package engine

import "time"

// RunState says how far a run has come.
type RunState string

const (
	Running     RunState = "running"
	Finished    RunState = "finished"
	Interrupted RunState = "interrupted"
	Aborted     RunState = "failed" // it met an error
)

// Run is one engine over one corpus, for some targets.
type Run struct {
	ID      int64
	Name    string // optional, and not unique
	Corpus  string
	Engine  Identity // zero for imported results
	Depth   Depth
	Targets []string

	Include  []string // the globs that chose the files; none for all of them
	Retarget bool

	Series   string
	Revision string
	PR       int       // 0 unless the run is for a pull request
	Date     time.Time // its place in the series; by default when it started

	State   RunState
	Error   string // why it is Aborted
	Started time.Time
}

// RunSummary is a run with the number of its rows.
type RunSummary struct {
	Run
	OK       int
	Failures int // failed, crashed or timed out
	Skipped  int // skipped or incompatible
}

// Row is one function's result in a run. Its noisy metrics are the medians of
// its file's samples.
type Row struct {
	Target    string
	File      string // the path inside the corpus, with slashes
	InputHash string // empty when unknown
	Function
}

// RunResults is a run with its rows, ordered bytewise by target, file and name.
type RunResults struct {
	Run
	Rows []Row
}

// Summary counts the run's rows.
func (r RunResults) Summary() RunSummary {
	summary := RunSummary{Run: r.Run}
	for i := range r.Rows {
		switch status := r.Rows[i].Status; {
		case status == OK:
			summary.OK++
		case status.IsFailure():
			summary.Failures++
		default:
			summary.Skipped++
		}
	}
	return summary
}
