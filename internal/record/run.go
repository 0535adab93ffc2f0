// Package record holds what bench keeps and passes between its parts: runs and their rows, the
// findings of a check, and the state of a database. It serves bench alone, and is no promise to other programs.
package record

import (
	"fmt"
	"time"

	"github.com/occubench/occubench/engine"
)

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
	Engine  engine.Identity // zero for imported results
	Depth   engine.Depth
	Targets []string

	CorpusPath string   // as the user gave it, for commands that reproduce the run
	Include    []string // the globs that chose the files; none for all of them
	Retarget   bool

	Series   string
	Revision string
	PR       int       // 0 unless the run is for a pull request
	Date     time.Time // its place in the series; by default when it started

	Source Source // zero unless the engine's repository is known

	// Corpora names every corpus that the same command measured, if there were several.
	// A verdict on one of them alone would say too little.
	Corpora []string

	State   RunState
	Error   string // why it is Aborted
	Unbuilt bool   // it is Aborted because its revision does not build
	Started time.Time
}

// InSeries reports whether the run is a point in its series' history.
func (r Run) InSeries() bool { return r.Series != "" && r.PR == 0 && !r.Source.Dirty }

// Line is the part of a series within which runs are compared. Its runs have an order,
// and a position is an index into that order.
type Line struct {
	Series, Corpus string
	Depth          engine.Depth
}

// Line returns the line that the run is in if [Run.InSeries], or else would be judged against.
func (r Run) Line() Line { return Line{r.Series, r.Corpus, r.Depth} }

func (l Line) String() string {
	return fmt.Sprintf("series %s, corpus %s, depth %s", l.Series, l.Corpus, l.Depth)
}

// Source is the place in a git repository that an engine was built from.
type Source struct {
	Commit    string
	Parents   []string
	Subject   string // the first line of the commit's message
	Count     int    // of the commit and its ancestors; 0 in a shallow clone
	Dirty     bool   // tracked files differed from the commit
	MergeBase string // with the main branch; empty if there is none
	// Ancestry lists the commits at which to seek a baseline, newest first. It is stored
	// with a run for that purpose, and not read back.
	Ancestry []string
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
	engine.Function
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
		case status == engine.OK:
			summary.OK++
		case status.IsFailure():
			summary.Failures++
		default:
			summary.Skipped++
		}
	}
	return summary
}

// FileSamples is the noisy metrics of one file in a run, once per timing.
type FileSamples struct {
	Target, File string
	Samples      []engine.Values
}
