package reports

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/targets"
)

// liveShown is how many live values a report for people names unless asked for all.
const liveShown = 16

// pressureJSON is the pressure of one function.
//
// The output is a list of these. CSV has the columns `sgprs_line`, `sgprs_live` and so on in place of `peaks`, and `limited_by` in place of `next_wave`.
type pressureJSON struct {
	Function   string      `json:"function"`
	Occupancy  int         `json:"occupancy"`
	SGPRs      int         `json:"sgprs"`
	VGPRs      int         `json:"vgprs"`
	AGPRs      int         `json:"agprs"`
	Uncounted  int         `json:"uncounted"` // Registers of no known class, which the counts leave out.
	Peaks      []peakJSON  `json:"peaks"`
	Workgroup  *int        `json:"workgroup"`
	DynamicLDS *int        `json:"dynamic_lds_bytes"`
	Ceiling    bool        `json:"occupancy_is_ceiling"`
	Unrounded  int         `json:"unrounded_occupancy"`
	NextWave   []limitJSON `json:"next_wave"`
}

type peakJSON struct {
	Metric      string     `json:"metric"`
	Registers   int        `json:"registers"`
	Budget      int        `json:"budget"`
	Block       int        `json:"block"`
	Line        int        `json:"line"`
	Instruction string     `json:"instruction"`
	Live        []liveJSON `json:"live"`
}

type liveJSON struct {
	Register  string `json:"register"`
	Class     string `json:"class"`
	Registers int    `json:"registers"`
}

// WritePressure prints each function's peaks of register pressure, where they are and
// what is live there. For people it names only the widest values, unless all is set.
func WritePressure(w io.Writer, f Format, functions []engine.Pressure, all bool) error {
	switch f {
	case JSON:
		return writeJSON(w, pressureData(functions))
	case CSV:
		return pressureTable(functions).writeCSV(w)
	}
	p := newPage(f)
	for _, fn := range functions {
		p.heading("%s: occupancy %d at %d sgprs, %d vgprs, %d agprs", text.Function(fn.Function, nameWidth), fn.Occupancy,
			fn.Peaks[0].Registers, fn.Peaks[1].Registers, fn.Peaks[2].Registers)
		for _, line := range launchLines(fn) {
			p.line("%s", line)
		}
		if fn.Uncounted > 0 {
			p.line("Warning: this leaves out %s of no known class.", text.Count(fn.Uncounted, "register"))
		}
		for _, peak := range fn.Peaks {
			if peak.Registers == 0 {
				continue
			}
			p.line("%d %s (budget %d) in bb.%d, line %d: %s", peak.Registers, peak.Metric, peak.Budget, peak.Block, peak.Line, text.Clip(peak.Instruction, 50))
			names := liveNames(peak.Live)
			if !all && len(names) > liveShown {
				names = append(names[:liveShown], fmt.Sprintf("and %d more with --all", len(names)-liveShown))
			}
			p.line("  live: %s", strings.Join(names, " "))
		}
	}
	return p.writeTo(w)
}

// launchLines say where the launch, and not the pressure, decides the occupancy.
func launchLines(fn engine.Pressure) (lines []string) {
	if fn.Launch.UnknownLDS {
		lines = append(lines, ceilingWords)
	}
	if fn.Unrounded > fn.Occupancy {
		lines = append(lines, describeRounding(fn.Launch.Workgroup, fn.Unrounded))
	}
	for _, limit := range fn.Limits {
		if limit.Resource == targets.LDS {
			lines = append(lines, fmt.Sprintf("Limited by %s: more waves take at most %d.", DescribeLimit(limit), limit.Need))
		}
	}
	return lines
}

// liveNames lists the widest values first, each with its width if that is more than one.
func liveNames(values []engine.LiveValue) (names []string) {
	for _, v := range slices.SortedStableFunc(slices.Values(values), func(a, b engine.LiveValue) int { return b.Registers - a.Registers }) {
		if v.Registers > 1 {
			v.Register += fmt.Sprintf("(%d)", v.Registers)
		}
		names = append(names, v.Register)
	}
	return names
}

func pressureData(functions []engine.Pressure) []pressureJSON {
	list := []pressureJSON{}
	for _, fn := range functions {
		data := pressureJSON{fn.Function, fn.Occupancy, fn.Peaks[0].Registers, fn.Peaks[1].Registers, fn.Peaks[2].Registers, fn.Uncounted, []peakJSON{},
			nullIfZero(fn.Launch.Workgroup), &fn.Launch.LDS, fn.Launch.UnknownLDS, fn.Unrounded, []limitJSON{}}
		if fn.Launch.UnknownLDS {
			data.DynamicLDS = nil
		}
		for _, limit := range fn.Limits {
			data.NextWave = append(data.NextWave, limitJSON(limit))
		}
		for _, p := range fn.Peaks {
			var live []liveJSON
			for _, v := range p.Live {
				live = append(live, liveJSON(v))
			}
			if p.Registers > 0 {
				data.Peaks = append(data.Peaks, peakJSON{p.Metric.String(), p.Registers, p.Budget, p.Block, p.Line, p.Instruction, live})
			}
		}
		list = append(list, data)
	}
	return list
}

func pressureTable(functions []engine.Pressure) table {
	t := table{columns: textColumns("function", "occupancy", "uncounted")}
	for _, suffix := range []string{"", "_line", "_live"} {
		t.columns = append(t.columns, textColumns("sgprs"+suffix, "vgprs"+suffix, "agprs"+suffix)...)
	}
	t.columns = append(t.columns, textColumns("workgroup", "dynamic_lds_bytes", "occupancy_is_ceiling", "unrounded_occupancy", "limited_by")...)
	for _, fn := range functions {
		var counts, lines, live [len(fn.Peaks)]string
		for i, p := range fn.Peaks {
			counts[i] = strconv.Itoa(p.Registers)
			if p.Registers > 0 {
				lines[i], live[i] = strconv.Itoa(p.Line), strings.Join(liveNames(p.Live), " ")
			}
		}
		t.add(slices.Concat([]string{fn.Function, strconv.Itoa(fn.Occupancy), strconv.Itoa(fn.Uncounted)}, counts[:], lines[:], live[:], launchCells(fn))...)
	}
	return t
}

func launchCells(fn engine.Pressure) []string {
	lds := strconv.Itoa(fn.Launch.LDS)
	if fn.Launch.UnknownLDS {
		lds = ""
	}
	var resources []string
	for _, limit := range fn.Limits {
		resources = append(resources, string(limit.Resource))
	}
	return []string{emptyIfZero(fn.Launch.Workgroup), lds, strconv.FormatBool(fn.Launch.UnknownLDS), strconv.Itoa(fn.Unrounded), strings.Join(resources, " ")}
}
