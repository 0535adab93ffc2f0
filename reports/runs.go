package reports

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
)

// WriteRuns lists runs in the order given.
func WriteRuns(w io.Writer, f Format, runs []record.RunSummary) error {
	switch f {
	case JSON:
		return writeRunsJSON(w, runs)
	case CSV:
		return writeRunsCSV(w, runs)
	}
	p := newPage(f)
	if len(runs) == 0 {
		p.line("No runs yet. Make one with bench run, bench import or bench demo.")
		return p.writeTo(w)
	}
	var t table
	t.columns = append(numberColumns("id"), textColumns("name", "started (UTC)", "state", "corpus", "engine", "depth", "targets", "series", "revision", "pr")...)
	t.columns = append(t.columns, numberColumns("ok", "failed", "skipped")...)
	for _, r := range runs {
		t.add(fmt.Sprint(r.ID), text.Path(r.Name, 30), formatTime(r.Started, "2006-01-02 15:04"), runStateLabel(r.Run),
			text.Path(r.Corpus, 30), text.Path(cmp.Or(r.Engine.Command, "imported"), 40), string(r.Depth),
			text.List(r.Targets, 4), text.Path(r.Series, 30), runRevisionLabel(r.Run), emptyIfZero(r.PR),
			strconv.Itoa(r.OK), strconv.Itoa(r.Failures), strconv.Itoa(r.Skipped))
	}
	t.dropEmptyColumns()
	p.table(t)
	return p.writeTo(w)
}

func runStateLabel(r record.Run) string {
	if r.Unbuilt {
		return "does not build"
	}
	return string(r.State)
}

func runRevisionLabel(r record.Run) string {
	const shortHash = 12
	label := text.Clip(r.Revision, shortHash+1)
	if commit := r.Source.Commit; commit != "" && (r.Revision == "" || r.Revision == commit) {
		label = commit[:min(shortHash, len(commit))]
	}
	if r.Source.Dirty {
		label += " (dirty)"
	}
	return label
}

func emptyIfZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// describeRun says in a line what was measured, and with what.
func describeRun(r record.Run) string {
	source := "imported"
	if r.Engine.Command != "" {
		source = r.Engine.Command
	}
	if r.Engine.Version != "" {
		source += " (" + r.Engine.Version + ")"
	}
	parts := []string{r.Label(), source}
	if r.Revision != "" {
		parts = append(parts, "revision "+r.Revision)
	}
	if r.Corpus != "" {
		parts = append(parts, "corpus "+r.Corpus)
	}
	parts = append(parts, "depth "+string(r.Depth))
	if r.Retarget {
		parts = append(parts, "retargeted")
	}
	if len(r.Include) > 0 {
		parts = append(parts, "only files "+strings.Join(r.Include, " "))
	}
	return strings.Join(parts, ", ")
}

func formatTime(t time.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(layout)
}

// runJSON is a run, wherever one is printed.
//
// `bench runs` prints a list of these, each with the row counts `ok`, `failed` (with crashes and timeouts) and `skipped` (with incompatible files).
// Times are RFC 3339 in UTC. CSV lacks `vary` and `run_lines`, and separates the items of a list by spaces.
type runJSON struct {
	ID   int64   `json:"id"`
	Name *string `json:"name"`
	// `running` while its process lives; `finished` once every file has rows for every target; `interrupted` if it was cancelled or
	// died; or `failed` after an error.
	State       record.RunState `json:"state"`
	Error       *string         `json:"error"`
	Started     *string         `json:"started"`
	Corpus      *string         `json:"corpus"`
	Engine      *string         `json:"engine"` // The engine's command.
	Version     *string         `json:"version"`
	Fingerprint *string         `json:"fingerprint"`
	Depth       engine.Depth    `json:"depth"`
	Targets     []string        `json:"targets"`
	Include     []string        `json:"include"`
	Retarget    bool            `json:"retarget"`
	Series      *string         `json:"series"`
	Revision    *string         `json:"revision"`
	PR          *int            `json:"pr"`
	Date        *string         `json:"date"`   // Its place in the series.
	Commit      *string         `json:"commit"` // Where the engine was built from, if its repository is known.
	Parents     []string        `json:"parents"`
	Subject     *string         `json:"subject"`
	CommitCount *int            `json:"commit_count"` // The commit and its ancestors; unknown in a shallow clone.
	Dirty       *bool           `json:"dirty"`        // Tracked files differed from the commit.
	MergeBase   *string         `json:"merge_base"`
	Unbuilt     bool            `json:"unbuilt"` // It failed because its revision does not build.
	Vary        *record.Vary    `json:"vary"`    // The `--vary` that it was made with.
	RunLines    bool            `json:"run_lines"`
}

func newRunJSON(r record.Run) runJSON {
	var dirty *bool // unknown without a repository
	if r.Source.Commit != "" {
		dirty = &r.Source.Dirty
	}
	return runJSON{
		ID: r.ID, Name: nullIfZero(r.Name), State: r.State, Error: nullIfZero(r.Error),
		Started: nullIfZero(formatTime(r.Started, time.RFC3339)), Corpus: nullIfZero(r.Corpus),
		Engine: nullIfZero(r.Engine.Command), Version: nullIfZero(r.Engine.Version), Fingerprint: nullIfZero(r.Engine.Fingerprint),
		Depth: r.Depth, Targets: orEmpty(r.Targets), Include: orEmpty(r.Include), Retarget: r.Retarget,
		Series: nullIfZero(r.Series), Revision: nullIfZero(r.Revision), PR: nullIfZero(r.PR),
		Date: nullIfZero(formatTime(r.Date, time.RFC3339)), Unbuilt: r.Unbuilt, Vary: nullIfZero(r.Vary), RunLines: r.RunLines,
		Commit: nullIfZero(r.Source.Commit), Parents: orEmpty(r.Source.Parents), Subject: nullIfZero(r.Source.Subject),
		CommitCount: nullIfZero(r.Source.Count), Dirty: dirty, MergeBase: nullIfZero(r.Source.MergeBase),
	}
}

func writeRunsJSON(w io.Writer, runs []record.RunSummary) error {
	type summaryJSON struct {
		runJSON
		OK      int `json:"ok"`
		Failed  int `json:"failed"`
		Skipped int `json:"skipped"`
	}
	list := make([]summaryJSON, len(runs))
	for i, r := range runs {
		list[i] = summaryJSON{newRunJSON(r.Run), r.OK, r.Failures, r.Skipped}
	}
	return writeJSON(w, list)
}

func writeRunsCSV(w io.Writer, runs []record.RunSummary) error {
	t := table{columns: textColumns(
		"id", "name", "state", "error", "started", "corpus", "engine", "version", "fingerprint", "depth",
		"targets", "include", "retarget", "series", "revision", "pr", "date", "ok", "failed", "skipped",
		"commit", "parents", "subject", "commit_count", "dirty", "merge_base", "unbuilt",
	)}
	for _, r := range runs {
		dirty := ""
		if r.Source.Commit != "" {
			dirty = strconv.FormatBool(r.Source.Dirty)
		}
		t.add(
			fmt.Sprint(r.ID), r.Name, string(r.State), r.Error, formatTime(r.Started, time.RFC3339), r.Corpus,
			r.Engine.Command, r.Engine.Version, r.Engine.Fingerprint, string(r.Depth),
			strings.Join(r.Targets, " "), strings.Join(r.Include, " "), strconv.FormatBool(r.Retarget),
			r.Series, r.Revision, emptyIfZero(r.PR), formatTime(r.Date, time.RFC3339),
			strconv.Itoa(r.OK), strconv.Itoa(r.Failures), strconv.Itoa(r.Skipped),
			r.Source.Commit, strings.Join(r.Source.Parents, " "), r.Source.Subject, emptyIfZero(r.Source.Count), dirty,
			r.Source.MergeBase, strconv.FormatBool(r.Unbuilt),
		)
	}
	return t.writeCSV(w)
}
