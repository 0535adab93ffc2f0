// Package exchange reads what comes to bench from other programs, and writes runs for them:
// CSV in and out, the JSON of bench check in, and LNT's and shader-db's formats out. It serves
// bench alone.
package exchange

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

var importLimits = limits{bytes: 512 << 20, lines: 2_000_000}

// ReadFile is [ReadCSV] for a path, or for stdin if the path is "-".
func ReadFile(path string, stdin io.Reader) (run record.RunResults, warnings []string, err error) {
	if path == "-" {
		return ReadCSV(stdin, "standard input")
	}
	file, err := os.Open(path)
	if err != nil {
		return record.RunResults{}, nil, fmt.Errorf("cannot read %q: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	return ReadCSV(file, path)
}

// ReadCSV reads results in the form that [reports.WriteResults] prints, as a finished run. Only
// target, file, function and one metric are required. The warnings say what was ignored or may
// be cut short. They and the error start with name.
func ReadCSV(r io.Reader, name string) (run record.RunResults, warnings []string, err error) {
	name = reports.Printable(name)
	run, warnings, err = readRun(r)
	if err != nil {
		return record.RunResults{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	for i, warning := range warnings {
		warnings[i] = name + ": " + warning
	}
	return run, warnings, nil
}

// Labelled gives imported rows the name and the place in history that a file does not hold.
func Labelled(imported record.RunResults, labels record.Run) record.RunResults {
	labels.Depth, labels.Targets, labels.State = imported.Depth, imported.Targets, imported.State
	labels.LastRow, labels.Unended = imported.LastRow, imported.Unended
	labels.Corpus = cmp.Or(labels.Corpus, "imported")
	return record.RunResults{Run: labels, Rows: imported.Rows}
}

func readRun(r io.Reader) (record.RunResults, []string, error) {
	s, err := openSheet(r, importLimits, requiredColumns)
	if err != nil {
		return record.RunResults{}, nil, err
	}
	im := importer{functionLines: map[functionKey]int{}, hashes: map[fileKey]sighting{}, samples: map[sampleKey]sighting{}}
	lines := bytes.Count(s.window.content, []byte("\n"))
	if err := checkRoom(lines, len(s.window.content)); err != nil {
		return record.RunResults{}, nil, err
	}
	im.rows = make([]record.Row, 0, lines+1)
	columns, ignored, err := locateColumns(s)
	if err != nil {
		return record.RunResults{}, nil, err
	}
	if len(ignored) > 0 {
		im.warnings = append(im.warnings, describeIgnored(ignored))
	}
	if err := checkPreamble(s, columns); err != nil {
		return record.RunResults{}, nil, err
	}
	for {
		row, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return record.RunResults{}, nil, err
		}
		if row.unended {
			err = im.checkUnended(csvRow{row, columns}, s.header[len(s.header)-1])
		}
		if err == nil {
			err = im.add(csvRow{row, columns})
		}
		if err != nil {
			return record.RunResults{}, nil, err
		}
	}
	if len(im.rows) == 0 {
		return record.RunResults{}, nil, errors.New("there are no rows below the header")
	}
	return im.results(), im.warnings, nil
}

// importer gathers rows, and checks that they agree with each other.
type importer struct {
	rows          []record.Row
	warnings      []string
	unended       bool // as in a run
	depth         sighting
	functionLines map[functionKey]int
	hashes        map[fileKey]sighting
	samples       map[sampleKey]sighting
}

// fileKey has a target, since built code and RUN lines give one file other content for each.
type fileKey struct{ target, file string }

type functionKey struct{ target, file, name string }

type sampleKey struct {
	target, file string
	metric       engine.Metric
}

// sighting is a value and the first line that had it.
type sighting struct {
	value string
	line  int
}

// checkUnended looks at the cell in which a file stops without a line end. Editors and some
// spreadsheets save whole files so, and a 12 that was cut from 128 looks like any other. So
// it is an error only where the cell shows the cut, and otherwise a warning.
func (im *importer) checkUnended(r csvRow, column string) error {
	if _, isRead := r.columns[column]; !isRead {
		return nil
	}
	cell := r.cell(column)
	last, _ := utf8.DecodeLastRuneInString(cell)
	switch {
	case cell != "" && last == utf8.RuneError:
		return r.errorf(column, "the file ends inside a character; it is cut short, or is not UTF-8 text")
	case cell == "" && column == reports.RunStateColumn:
		return r.errorf(column, "the file ends before the state of the run; it is cut short")
	}
	_, im.unended = engine.MetricNamed(column)
	im.warnings = append(im.warnings, fmt.Sprintf(
		"line %d has no line end; if the file was cut short, rows are missing and its %s, %.40q, may be wrong", r.line, column, cell))
	return nil
}

func (im *importer) add(r csvRow) error {
	row, err := r.parse()
	if err != nil {
		return err
	}
	if err := r.checkFinished(); err != nil {
		return err
	}
	if err := im.checkDepth(r); err != nil {
		return err
	}
	if err := im.checkUnique(r, row); err != nil {
		return err
	}
	if err := im.checkHash(r, row); err != nil {
		return err
	}
	if err := im.checkSamples(r, row); err != nil {
		return err
	}
	im.rows = append(im.rows, row)
	return nil
}

func (im *importer) checkDepth(r csvRow) error {
	depth := cmp.Or(strings.ToLower(r.cell("depth")), string(engine.Full))
	if depth != string(engine.Full) && depth != string(engine.Sched) {
		return r.errorf("depth", "unknown depth %.40q; use full or sched", depth)
	}
	im.depth = cmp.Or(im.depth, sighting{depth, r.line})
	if depth != im.depth.value {
		return r.errorf("depth", "the depth is %s here but %s on line %d; a run has one depth", depth, im.depth.value, im.depth.line)
	}
	return nil
}

func (im *importer) checkUnique(r csvRow, row record.Row) error {
	key := functionKey{row.Target, row.File, row.Name}
	if first, seen := im.functionLines[key]; seen {
		return r.errorf("function", "duplicate of line %d: %.80q in %.80q on %s", first, row.Name, row.File, row.Target)
	}
	im.functionLines[key] = r.line
	return nil
}

func (im *importer) checkHash(r csvRow, row record.Row) error {
	if row.InputHash == "" {
		return nil
	}
	first := cmp.Or(im.hashes[fileKey{row.Target, row.File}], sighting{row.InputHash, r.line})
	if first.value != row.InputHash {
		return r.errorf("input_hash", "%.80q has another hash on line %d; a file has one content for each target", row.File, first.line)
	}
	im.hashes[fileKey{row.Target, row.File}] = first
	return nil
}

// checkSamples requires a file's rows to agree on what is measured for the whole file.
func (im *importer) checkSamples(r csvRow, row record.Row) error {
	for _, m := range fileMetrics {
		number, known := row.Values.Get(m)
		if !known {
			continue
		}
		key, value := sampleKey{row.Target, row.File, m}, fmt.Sprint(number)
		first := cmp.Or(im.samples[key], sighting{value, r.line})
		if first.value != value {
			return r.errorf(m.String(), "it is %s here but %s on line %d; this metric is of the whole file", value, first.value, first.line)
		}
		im.samples[key] = first
	}
	return nil
}

// results sorts the rows, and gives a file's hash to those of its rows that left it out.
func (im *importer) results() record.RunResults {
	run := record.RunResults{Run: record.Run{Depth: engine.Depth(im.depth.value), State: record.Finished}, Rows: im.rows}
	run.LastRow, run.Unended = im.rows[len(im.rows)-1].Key(), im.unended
	slices.SortFunc(run.Rows, func(a, b record.Row) int { return record.CompareRows(&a, &b) })
	for i := range run.Rows {
		row := &run.Rows[i]
		row.InputHash = im.hashes[fileKey{row.Target, row.File}].value
		if !slices.Contains(run.Targets, row.Target) {
			run.Targets = append(run.Targets, row.Target)
		}
	}
	return run
}
