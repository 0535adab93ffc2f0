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
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/targets"
)

// Inspection is the kernels of some built code.
type Inspection struct {
	Rows     []record.Row          // by target, file and name, unless they are sorted by a figure
	Warnings []string              // for standard error
	Limits   []*verdict.LimitCheck // of every kernel that the filters select, printed or not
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
	for _, kernels := range groupBy(measured, rowTarget) {
		p.heading("%s: %s", kernels[0].Target, text.Count(len(kernels), "kernel"))
		p.table(kernelTable(kernels, p.markdown))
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
func kernelTable(rows []*record.Row, wide bool) table {
	const kernelWidth = 56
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
	lastCaption := ""
	for _, row := range rows {
		caption, name := row.File, text.Function(row.Name, kernelWidth)
		if entry := inputfile.TritonEntry(row.File); entry != "" {
			at := strings.LastIndex(row.File, entry)
			caption, name = row.File[:at], text.Clip(row.File[at:], roomyWidth)
		}
		cells := []string{row.File, text.Function(row.Name, roomyWidth)}
		if !wide {
			cells = []string{"", "  " + name}
		}
		if !wide && caption != lastCaption {
			t.captions[len(t.rows)], lastCaption = text.Path(cmp.Or(caption, "./"), roomyWidth), caption
		}
		for _, m := range metrics {
			cells = append(cells, cmp.Or(Figure(row.Values, m), "-"))
		}
		t.add(append(cells, describeNextWave(row))...)
	}
	t.dropEmptyColumns()
	if !wide {
		t.abbreviateMetrics()
	}
	return t
}

// describeNextWave gives, for example, "vgprs 72→64 for 8".
func describeNextWave(row *record.Row) string {
	next, _ := row.Values.NextWave(row.Target)
	if len(next.Limits) == 0 {
		return ""
	}
	var changes []string
	for _, limit := range next.Limits {
		changes = append(changes, fmt.Sprintf("%s %d→%d", limit.Resource, limit.Have, limit.Need))
	}
	return fmt.Sprintf("%s for %d", strings.Join(changes, ", "), next.Occupancy)
}

// inspectionFields are the columns of a run, and the demangled name.
func inspectionFields(f Format) []field {
	names := map[string]string{} // a library has each name once for every target
	return append(resultFields(record.Run{Depth: engine.Full}, f), field{name: "demangled", value: func(row *record.Row) string {
		name, known := names[row.Name]
		if !known {
			name = text.Demangled(row.Name)
			names[row.Name] = name
		}
		return name
	}})
}

// nextWaveJSON has the keys that bench occupancy has for the same. All are null where the occupancy is not known.
type nextWaveJSON struct {
	LimitedBy     []targets.Resource `json:"limited_by"`
	NextWave      []limitJSON        `json:"next_wave"`
	NextOccupancy *int               `json:"next_occupancy"`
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
	fields := inspectionFields(CSV)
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
			cells = append(cells, escape.Cell(f.value(&rows[i])))
		}
		cells = append(cells, nextWaveOf(&rows[i]).cells()...)
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func writeInspectionJSON(w io.Writer, rows []record.Row) error {
	fields := inspectionFields(JSON)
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
			fmt.Fprintf(out, "%q: %s, ", f.name, cmp.Or(string(value), "null"))
		}
		next, err := json.Marshal(nextWaveOf(&rows[i]))
		if err != nil {
			return err
		}
		out.Write(next[len("{"):])
	}
	out.WriteString("\n]\n")
	return out.Flush()
}
