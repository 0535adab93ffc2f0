package reports

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/escape"
	"github.com/occubench/occubench/internal/record"
)

// field is a column of a run in CSV, and a key of its rows in JSON.
type field struct {
	name    string
	numeric bool
	value   func(*record.Row) string // empty when unknown
}

// RunStateColumn marks the rows of an unfinished run, so that they cannot be imported as a finished one.
const RunStateColumn = "run_state"

func resultFields(run record.Run, f Format) []field {
	leftOut := func(m engine.Metric) bool {
		return m.Info().Role == engine.Hidden || m.Info().Role == engine.Part && f != JSON
	}
	fields := slices.Concat(
		[]field{
			{name: "target", value: rowTarget},
			{name: "file", value: rowFile},
			{name: "function", value: func(r *record.Row) string { return r.Name }},
			{name: "status", value: func(r *record.Row) string { return string(r.Status) }},
		},
		metricFields(exactMetrics[:engine.EstCycles]),
		[]field{
			{name: "reason", value: func(r *record.Row) string { return r.Reason }},
			{name: "depth", value: func(*record.Row) string { return string(run.Depth) }},
			{name: "input_hash", value: func(r *record.Row) string { return r.InputHash }},
			{name: "code_hash", value: func(r *record.Row) string { return r.CodeHash }},
		},
		metricFields(engine.NoisyMetrics()),
		metricFields(slices.DeleteFunc(engine.FunctionMetrics()[engine.EstCycles:], leftOut)), // last, so that older columns keep their places
	)
	if run.State != "" && run.State != record.Finished {
		fields = append(fields, field{name: RunStateColumn, value: func(*record.Row) string { return string(run.State) }})
	}
	return fields
}

func metricFields(metrics []engine.Metric) []field {
	fields := make([]field, len(metrics))
	for i, m := range metrics {
		fields[i] = field{m.String(), true, func(r *record.Row) string { return formatValue(r.Values, m) }}
	}
	return fields
}

func writeResultsCSV(w io.Writer, run record.RunResults) error {
	fields := resultFields(run.Run, CSV)
	out := csv.NewWriter(w)
	cells := make([]string, len(fields))
	for i, f := range fields {
		cells[i] = f.name
	}
	if err := out.Write(cells); err != nil {
		return err
	}
	for row := range run.Rows {
		for i, f := range fields {
			cells[i] = escape.Cell(f.value(&run.Rows[row]))
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// writeResultsJSON streams a row per line. Its keys come from the table of
// metrics, so no struct can describe them.
func writeResultsJSON(w io.Writer, run record.RunResults) error {
	if len(run.Rows) == 0 {
		_, err := io.WriteString(w, "[]\n")
		return err
	}
	fields := resultFields(run.Run, JSON)
	out := bufio.NewWriter(w)
	beforeRow := "[\n"
	for row := range run.Rows {
		out.WriteString(beforeRow)
		beforeRow = ",\n"
		beforeKey := `  {"`
		for _, f := range fields {
			value := f.value(&run.Rows[row])
			// An empty name is not unknown: it stands for the whole file.
			if !f.numeric && (value != "" || f.name == "function") {
				quoted, err := json.Marshal(value)
				if err != nil {
					return err
				}
				value = string(quoted)
			}
			out.WriteString(beforeKey + f.name + `": ` + cmp.Or(value, "null"))
			beforeKey = `, "`
		}
		out.WriteString("}")
	}
	out.WriteString("\n]\n")
	return out.Flush()
}
