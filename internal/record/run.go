// Package record holds what bench keeps and passes between its parts: runs and their rows, the
// findings of a check, and the state of a database. It serves bench alone, and is no promise to other programs.
package record

import (
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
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
	RunLines   bool // each file's targets and flags came from its RUN lines

	Series   string
	Revision string
	PR       int       // 0 unless the run is for a pull request
	Date     time.Time // its place in the series; by default when it started
	Vary     Vary      // what is to be judged against the runs before it, if the user said

	Source Source // zero unless the engine's repository is known
	Setup  Setup  // zero unless a nightly made the run

	// Corpora names every corpus that the same command measured, if there were several.
	// A verdict on one of them alone would say too little.
	Corpora []string
	Batch   string // shared by the runs that one command made of its Corpora

	// LastRow is the function that an imported file ended with. A later file that lacks it may be cut short.
	LastRow FunctionKey
	Unended bool // that row stopped right after a figure, without a line end

	State      RunState
	Error      string // why it is Aborted
	Stranded   bool   // its commit was not on the branch at the last nightly
	ReplacedBy string // the branch's commit when that was first found, if it is known
	Unbuilt    bool   // it is Aborted because its revision does not build
	Started    time.Time
}

// Setup holds digests of what a run was made with, beside its commit.
type Setup struct {
	Build  string // how the engine was built and called
	Inputs string // the corpus, its launches, and the options that can change a result
}

// InSeries reports whether the run is a point in its series' history.
func (r Run) InSeries() bool { return r.Series != "" && r.PR == 0 && !r.Source.Dirty }

// NewBatch returns a value for [Run.Batch] that no other command has.
func NewBatch() string { return rand.Text() }

// Label names the run in a message.
func (r Run) Label() string {
	if r.Name == "" {
		return fmt.Sprintf("run %d", r.ID)
	}
	return fmt.Sprintf("run %d %q", r.ID, r.Name)
}

// Unfinished is the error for a run that should have finished.
func (r Run) Unfinished() error {
	if r.Error != "" {
		return fmt.Errorf("%s has not finished (its state is %s): %s", r.Label(), r.State, r.Error)
	}
	return fmt.Errorf("%s has not finished (its state is %s)", r.Label(), r.State)
}

// Imported reports whether the results were read from a file, so that bench never saw the corpus.
func (r Run) Imported() bool { return r.Engine.Command == "" }

// Measures reports whether the run set out to measure a file on a target.
func (r Run) Measures(target, file string) bool {
	return r.State == Finished && slices.Contains(r.Targets, target) && inputfile.Included(r.Include, file)
}

// IncludesFilesOf reports whether the run's globs leave out no file that another run's select.
func (r Run) IncludesFilesOf(other Run) bool {
	return len(r.Include) == 0 || slices.Equal(r.Include, other.Include)
}

// HasTargetsOf reports whether the run has every target of another.
func (r Run) HasTargetsOf(other Run) bool {
	return !slices.ContainsFunc(other.Targets, func(target string) bool { return !slices.Contains(r.Targets, target) })
}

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
	Commit string
	Tree   string // the hash of its files
	// Change is a digest of the author, author date and subject, which a rebase keeps.
	// For a merge it is that of the commit which was merged.
	Change    int32
	Parents   []string
	Subject   string // the first line of the commit's message
	Count     int    // of the commit and its ancestors; 0 in a shallow clone
	Dirty     bool   // tracked files differed from the commit
	MergeBase string // with the main branch; empty if there is none
	// Ancestry lists the commits at which to seek a baseline, newest first. It is stored
	// with a run for that purpose, and not read back.
	Ancestry []string
	// MergedPRs lists the pull requests that the subjects of recent commits name as merged.
	// Like Ancestry it is stored, and not read back with the run.
	MergedPRs []int
	Changes   []int32 // as Change, of the same commits; likewise stored
}

// Branched reports whether the commit was on a side branch when it was measured.
func (s Source) Branched() bool { return s.MergeBase != "" && s.MergeBase != s.Commit }

// Ancestry is what is stored of the commits before a [Source].
type Ancestry struct {
	Start     string   // the first commit's hash
	Commits   []uint64 // the first eight bytes of each hash
	Changes   []int32
	MergedPRs []int
}

// Baseline is the run that another is judged against, and how it was found.
type Baseline struct {
	Run
	// From is the commit at which the search started: the merge base, or else the head's
	// first parent. It is empty if the baseline was not found through git.
	From string
	// Distance is how many commits in From's history, itself included, are newer than the baseline's.
	Distance int
	// PassedOver holds the ids of nearer runs that would have served, if they were whole.
	PassedOver []int64
}

// RunSummary is a run with the number of its rows.
type RunSummary struct {
	Run
	OK       int
	Failures int // failed, crashed or timed out
	Skipped  int // skipped or incompatible
}
