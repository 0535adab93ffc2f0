package reports

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/escape"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/mangling"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/targets"
)

const kernelWidth = 56

// Inspection is the kernels of some built code.
type Inspection struct {
	Rows     []record.Row          // by target, file and name, unless they are sorted by a figure
	Warnings []string              // for standard error
	Limits   []*verdict.LimitCheck // of every kernel that the filters select, printed or not
	Failures int                   // the rows that failed and are not ignored, printed or not
}

// WriteInspection prints a row per kernel, in the order given: the columns of a run, and what limits its waves.
func WriteInspection(w io.Writer, f Format, inspection Inspection) error {
	switch f {
	case CSV:
		return writeInspectionCSV(w, inspection.Rows)
	case JSON:
		return writeInspectionJSON(w, inspection.Rows)
	}
	rows := make([]*record.Row, len(inspection.Rows))
	for i := range rows {
		rows[i] = &inspection.Rows[i]
	}
	measured := slices.DeleteFunc(slices.Clone(rows), func(row *record.Row) bool { return row.Status != engine.OK })
	p := newPage(f)
	width := kernelWidth
	if p.markdown {
		width = roomyWidth
	}
	shorten := memoized(func(name string) string { return text.Function(name, width) })
	for _, kernels := range groupBy(measured, rowTarget) {
		p.heading("%s: %s", kernels[0].Target, text.Count(len(kernels), "kernel"))
		p.table(kernelTable(kernels, p.markdown, shorten))
		if !verdict.HasModel(kernels[0].Target) {
			p.line("Note: bench has no model of %s, so it does not know the waves", kernels[0].Target)
		}
	}
	for _, note := range DescribeBounds(CountBounds(measured)) {
		p.line("Note: %s", note)
	}
	for _, warned := range groupBy(measured, func(row *record.Row) string { return row.Reason }) {
		if warned[0].Reason != "" {
			p.line("Note: in %s, %s", text.Count(len(warned), "kernel"), warned[0].Reason)
		}
	}
	p.unreadCode(slices.DeleteFunc(rows, func(row *record.Row) bool { return row.Status == engine.OK }))
	return p.writeTo(w)
}

// unreadCode lists what was not measured, with one line for all the targets that share a reason.
func (p *page) unreadCode(rows []*record.Row) {
	if len(rows) == 0 {
		return
	}
	p.heading("Not measured")
	t := table{columns: textColumns("file", "function", "targets", "status", "reason")}
	for _, same := range groupBy(rows, func(row *record.Row) [3]string { return [3]string{row.File, row.Name, row.Reason} }) {
		row := same[0]
		t.add(text.Path(row.File, roomyWidth), text.Function(row.Name, nameWidth), text.List(distinct(same, rowTarget), 3), string(row.Status), text.Clip(row.Reason, longestReason))
	}
	t.dropEmptyColumns()
	p.table(t)
}

// kernelTable names a Triton entry by its configuration, which has the kernel's name in it. On a terminal,
// any other file has a line above its kernels.
func kernelTable(rows []*record.Row, wide bool, shorten func(name string) string) table {
	t := table{columns: textColumns("file", "kernel"), captions: map[int]string{}}
	metrics := informativeMetrics(rows)
	if !wide { // these two tell a kernel's author least
		metrics = slices.DeleteFunc(metrics, func(m engine.Metric) bool {
			return m == engine.EstCycles || m == engine.ReportedOccupancy && slices.Contains(metrics, engine.Occupancy)
		})
	}
	for _, m := range metrics {
		t.columns = append(t.columns, numberColumns(m.String())...)
	}
	t.columns = append(t.columns, textColumns("next wave takes")...)
	lastCaption, nextWaves := "", nextWaveCache{}
	for _, row := range rows {
		caption, name := row.File, shorten(row.Name)
		if entry := inputfile.TritonEntry(row.File); entry != "" {
			at := strings.LastIndex(row.File, entry)
			caption, name = row.File[:at], text.Clip(row.File[at:], roomyWidth)
		}
		cells := make([]string, 2, len(t.columns))
		if wide {
			cells[0], cells[1] = row.File, shorten(row.Name)
		} else {
			cells[1] = "  " + name
		}
		if !wide && caption != lastCaption {
			t.captions[len(t.rows)], lastCaption = text.Path(cmp.Or(caption, "./"), roomyWidth), caption
		}
		for _, m := range metrics {
			cells = append(cells, cmp.Or(Figure(row.Values, m), "-"))
		}
		t.add(append(cells, describeNextWave(nextWaves.of(row)))...)
	}
	t.dropEmptyColumns()
	if !wide {
		t.abbreviateMetrics()
	}
	return t
}

// describeNextWave gives, for example, "vgprs 72→64 for 8".
func describeNextWave(next nextWaveJSON) string {
	if len(next.NextWave) == 0 {
		return ""
	}
	var changes []string
	for _, limit := range next.NextWave {
		changes = append(changes, fmt.Sprintf("%s %d→%d", limit.Resource, limit.Have, limit.Need))
	}
	return fmt.Sprintf("%s for %d", strings.Join(changes, ", "), *next.NextOccupancy)
}

// inspectionFields are the columns of a run, and the demangled name.
func inspectionFields(f Format) []field {
	demangle := memoized(mangling.Demangled)
	return append(resultFields(record.Run{Depth: engine.Full}, f), field{name: "demangled", value: func(row *record.Row) string { return demangle(row.Name) }})
}

// memoized serves to demangle a name once. That is slow, and a library has each name for every target.
func memoized(convert func(string) string) func(string) string {
	known := map[string]string{}
	return func(name string) string {
		converted, found := known[name]
		if !found {
			converted = convert(name)
			known[name] = converted
		}
		return converted
	}
}

// nextWaveJSON has the keys that bench occupancy has for the same. All are null where the occupancy is not known.
type nextWaveJSON struct {
	LimitedBy     []targets.Resource `json:"limited_by"`
	NextWave      []limitJSON        `json:"next_wave"`
	NextOccupancy *int               `json:"next_occupancy"`
}

// nextWaveCache holds the answers by all that they depend on. Most kernels of a library share that with others.
type nextWaveCache map[nextWaveKey]nextWaveJSON

type nextWaveKey struct {
	target  string
	figures [8]int64
}

func (c nextWaveCache) of(row *record.Row) nextWaveJSON {
	key := nextWaveKey{target: row.Target}
	for i, m := range [...]engine.Metric{
		engine.Occupancy, engine.Conditions, engine.VGPRs, engine.AGPRs, engine.SGPRs, engine.LDSBytes, engine.DynamicLDSBytes, engine.Workgroup,
	} {
		value, known := row.Values.Get(m)
		if known {
			key.figures[i] = value + 1
		}
	}
	next, found := c[key]
	if !found {
		next = nextWaveOf(row)
		c[key] = next
	}
	return next
}

func nextWaveOf(row *record.Row) nextWaveJSON {
	next, known := row.Values.NextWave(row.Target)
	if !known {
		return nextWaveJSON{}
	}
	data := nextWaveJSON{[]targets.Resource{}, []limitJSON{}, nullIfZero(next.Occupancy)}
	for _, limit := range next.Limits {
		data.LimitedBy, data.NextWave = append(data.LimitedBy, limit.Resource), append(data.NextWave, limitJSON(limit))
	}
	return data
}

func (n nextWaveJSON) cells() []string {
	var resources, needs []string
	for _, limit := range n.NextWave {
		resources, needs = append(resources, string(limit.Resource)), append(needs, fmt.Sprintf("%s=%d", limit.Resource, limit.Need))
	}
	var next string
	if n.NextOccupancy != nil {
		next = strconv.Itoa(*n.NextOccupancy)
	}
	return []string{strings.Join(resources, " "), strings.Join(needs, " "), next}
}

func writeInspectionCSV(w io.Writer, rows []record.Row) error {
	fields, nextWaves := inspectionFields(CSV), nextWaveCache{}
	out := csv.NewWriter(w)
	var cells []string
	for _, f := range fields {
		cells = append(cells, f.name)
	}
	if err := out.Write(append(cells, "limited_by", "next_wave", "next_occupancy")); err != nil {
		return err
	}
	for i := range rows {
		cells = cells[:0]
		for _, f := range fields {
			cell := f.value(&rows[i])
			if !f.numeric { // no figure is negative, so none looks like a formula
				cell = escape.Cell(cell)
			}
			cells = append(cells, cell)
		}
		cells = append(cells, nextWaves.of(&rows[i]).cells()...)
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func writeInspectionJSON(w io.Writer, rows []record.Row) error {
	fields, nextWaves := inspectionFields(JSON), nextWaveCache{}
	out := bufio.NewWriter(w)
	out.WriteString("[")
	for i := range rows {
		if i > 0 {
			out.WriteString(",")
		}
		out.WriteString("\n  {")
		for _, f := range fields {
			value := []byte(f.value(&rows[i]))
			// An empty name is not unknown: it stands for the whole file.
			if !f.numeric && (len(value) > 0 || f.name == "function") {
				value, _ = json.Marshal(string(value)) // a string cannot fail
			}
			out.WriteString(`"` + f.name + `": ` + cmp.Or(string(value), "null") + ", ")
		}
		next, err := json.Marshal(nextWaves.of(&rows[i]))
		if err != nil {
			return err
		}
		out.Write(next[len("{"):])
	}
	out.WriteString("\n]\n")
	return out.Flush()
}
