package record

import (
	"path"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
)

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

// FunctionKey names a function on one target.
type FunctionKey struct{ Target, File, Name string }

// Key names the row's function.
func (r *Row) Key() FunctionKey { return FunctionKey{r.Target, r.File, r.Name} }

// CompareFiles orders rows bytewise by target and file.
func CompareFiles(a, b *Row) int {
	if a.Target != b.Target {
		return strings.Compare(a.Target, b.Target)
	}
	return strings.Compare(a.File, b.File)
}

// CompareRows orders rows bytewise by target, file and name.
func CompareRows(a, b *Row) int {
	if order := CompareFiles(a, b); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}

// SortedRows puts rows in the order of [CompareRows], without moving or copying them.
func SortedRows(rows []Row) []*Row {
	sorted := make([]*Row, len(rows))
	for i := range rows {
		sorted[i] = &rows[i]
	}
	slices.SortFunc(sorted, CompareRows)
	return sorted
}

// MayBeFolder reports whether the row says that a path could not be read at all, so that it
// may be a folder with inputs in it.
func (r *Row) MayBeFolder() bool { return r.Name == "" && r.InputHash == "" && r.Status.IsFailure() }

// UnreadFolders holds the rows of one run that may be folders. Each stands for the files below it:
// they have failed, and have not left the corpus.
type UnreadFolders map[FunctionKey]*Row

// Add keeps the row if it may be a folder.
func (u UnreadFolders) Add(row *Row) {
	if row.MayBeFolder() {
		u[row.Key()] = row
	}
}

// RowFor returns a row for a whole file that lies below an unread folder, or nil.
func (u UnreadFolders) RowFor(target, file string) *Row {
	if len(u) == 0 {
		return nil
	}
	for folder := path.Dir(file); folder != path.Dir(folder); folder = path.Dir(folder) {
		if row := u[FunctionKey{Target: target, File: folder}]; row != nil {
			return &Row{Target: target, File: file, Function: row.Function}
		}
	}
	return nil
}
