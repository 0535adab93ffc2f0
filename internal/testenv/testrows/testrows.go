// Package testrows makes the rows of runs for tests.
package testrows

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// Numbers holds the known figures of a function.
type Numbers map[engine.Metric]int64

// OK is a measured function on gfx906.
func OK(file, name string, values Numbers) record.Row {
	row := record.Row{Target: "gfx906", File: file, Function: engine.Function{Name: name, Status: engine.OK}}
	for m, n := range values {
		row.Values.Set(m, n)
	}
	return row
}

// Waves is a function that has only an occupancy.
func Waves(file, name string, n int64) record.Row {
	return OK(file, name, Numbers{engine.Occupancy: n})
}

// Bad is a function that was not measured, or without a name a whole file.
func Bad(file, name string, status engine.Status) record.Row {
	return record.Row{Target: "gfx906", File: file, Function: engine.Function{Name: name, Status: status, Reason: "some reason"}}
}

// Hashed gives a row an input hash.
func Hashed(hash string, row record.Row) record.Row {
	row.InputHash = hash
	return row
}

// On moves a row to another target.
func On(target string, row record.Row) record.Row {
	row.Target = target
	return row
}

// Run is a finished run of some rows.
func Run(rows ...record.Row) record.RunResults {
	return record.RunResults{Run: record.Run{State: record.Finished, Depth: engine.Full}, Rows: rows}
}

// Files makes n files of one function each.
func Files(n int, values Numbers) []record.Row {
	rows := make([]record.Row, n)
	for i := range rows {
		rows[i] = OK(fmt.Sprintf("f%04d.ll", i), "k", values)
	}
	return rows
}

// Target is that of the rows from Parse.
const Target = "gfx90a"

// Parse reads words such as a=8 (the occupancy of f in a.ll), a:g=8, a@v2=8 (another input),
// a=crashed (the whole file) and a:g=failed.
func Parse(words string) (rows []record.Row) {
	for word := range strings.FieldsSeq(words) {
		place, value, _ := strings.Cut(word, "=")
		place, input, _ := strings.Cut(place, "@")
		file, name, _ := strings.Cut(place, ":")
		row := record.Row{Target: Target, File: file + ".ll", InputHash: file + input, Function: engine.Function{Name: name, Status: engine.Status(value), Reason: "why"}}
		if waves, err := strconv.ParseInt(value, 10, 64); err == nil {
			row.Function = engine.Function{Name: cmp.Or(name, "f"), Status: engine.OK}
			row.Values.Set(engine.Occupancy, waves)
		}
		rows = append(rows, row)
	}
	return rows
}
