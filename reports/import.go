package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports/internal/sheet"
)

var importLimits = sheet.Limits{Bytes: 512 << 20, Lines: 2_000_000}

var (
	fileMetrics = engine.NoisyMetrics()
	allMetrics  = slices.Concat(engine.ExactMetrics(), fileMetrics)
)

// ReadCSV reads results in the form that [WriteResults] prints, as a finished
// run. Only target, file, function and one metric are required. Errors start
// with name, and give the line and column.
func ReadCSV(r io.Reader, name string) (record.RunResults, error) {
	run, err := readRun(r)
	if err != nil {
		return record.RunResults{}, fmt.Errorf("%s: %w", Printable(name), err)
	}
	return run, nil
}

func readRun(r io.Reader) (record.RunResults, error) {
	reader, err := sheet.NewReader(r, importLimits, []string{"target", "file", "function"})
	if err != nil {
		return record.RunResults{}, err
	}
	columns, err := locateColumns(reader.Header)
	if err != nil {
		return record.RunResults{}, fmt.Errorf("line %d: %w", reader.HeaderLine, err)
	}
	im := importer{functionLines: map[functionKey]int{}, hashes: map[string]sighting{}, samples: map[sampleKey]sighting{}}
	for {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return im.finish()
		}
		if err != nil {
			return record.RunResults{}, err
		}
		if err := im.add(csvRecord{row, columns}); err != nil {
			return record.RunResults{}, err
		}
	}
}

// locateColumns finds the position of each known column.
func locateColumns(header []string) (map[string]int, error) {
	columns := map[string]int{}
	hasMetric := false
	for _, f := range append(resultFields(record.Run{}), runStateField("")) {
		i := slices.Index(header, f.name)
		if i < 0 {
			continue
		}
		if slices.Contains(header[i+1:], f.name) {
			return nil, fmt.Errorf("the header has the column %q twice", f.name)
		}
		columns[f.name] = i
		hasMetric = hasMetric || f.numeric
	}
	if !hasMetric {
		return nil, fmt.Errorf("the header has no metric; give at least one of %v", allMetrics)
	}
	return columns, nil
}

// importer gathers rows, and checks that they agree with each other.
type importer struct {
	rows          []record.Row
	depth         sighting
	functionLines map[functionKey]int
	hashes        map[string]sighting // by file
	samples       map[sampleKey]sighting
}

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

func (im *importer) add(r csvRecord) error {
	row, err := r.parse()
	if err != nil {
		return err
	}

	if state := strings.ToLower(r.cell(runStateColumn)); state != "" && state != string(record.Finished) {
		return r.errorf(runStateColumn, "these rows are from a run that has not finished (its state is %.40q), so others may be missing", state)
	}

	depth := cmp.Or(strings.ToLower(r.cell("depth")), string(engine.Full))
	if depth != string(engine.Full) && depth != string(engine.Sched) {
		return r.errorf("depth", "unknown depth %.40q; use full or sched", depth)
	}
	im.depth = cmp.Or(im.depth, sighting{depth, r.Line})
	if depth != im.depth.value {
		return r.errorf("depth", "the depth is %s here but %s on line %d; a run has one depth", depth, im.depth.value, im.depth.line)
	}

	key := functionKey{row.Target, row.File, row.Name}
	if first, seen := im.functionLines[key]; seen {
		return r.errorf("function", "duplicate of line %d: %.80q in %.80q on %s", first, row.Name, row.File, row.Target)
	}
	im.functionLines[key] = r.Line

	if row.InputHash != "" {
		first := cmp.Or(im.hashes[row.File], sighting{row.InputHash, r.Line})
		if first.value != row.InputHash {
			return r.errorf("input_hash", "%.80q has another hash on line %d; a file has one content in a run", row.File, first.line)
		}
		im.hashes[row.File] = first
	}
	im.rows = append(im.rows, row)
	return im.checkSamples(r, &row)
}

// checkSamples requires a file's rows to agree on what is measured for the whole file.
func (im *importer) checkSamples(r csvRecord, row *record.Row) error {
	for _, m := range knownMetrics(row, fileMetrics) {
		key, value := sampleKey{row.Target, row.File, m}, formatValue(row.Values, m)
		first := cmp.Or(im.samples[key], sighting{value, r.Line})
		if first.value != value {
			return r.errorf(m.String(), "it is %s here but %s on line %d; this metric is of the whole file", value, first.value, first.line)
		}
		im.samples[key] = first
	}
	return nil
}

func (im *importer) finish() (record.RunResults, error) {
	if len(im.rows) == 0 {
		return record.RunResults{}, errors.New("there are no rows below the header")
	}
	sorted := sortedRows(im.rows)
	run := record.RunResults{
		Run:  record.Run{Depth: engine.Depth(im.depth.value), Targets: distinct(sorted, rowTarget), State: record.Finished},
		Rows: make([]record.Row, len(sorted)),
	}
	for i, row := range sorted {
		row.InputHash = im.hashes[row.File].value
		run.Rows[i] = *row
	}
	return run, nil
}
