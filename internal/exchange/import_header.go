package exchange

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

var (
	fileMetrics = engine.NoisyMetrics()
	allMetrics  = slices.Concat(engine.ExactMetrics(), fileMetrics)

	marks = slices.DeleteFunc(engine.FunctionMetrics(), func(m engine.Metric) bool { return m.Info().Role != engine.Mark })

	requiredColumns = []string{"target", "file", "function"}
	optionalColumns = []string{"status", "reason", "depth", "input_hash", "code_hash", reports.RunStateColumn} // besides the metrics
)

// locateColumns finds the position of each column that import reads, and labels the others.
func locateColumns(s *sheet) (columns map[string]int, ignored []string, err error) {
	columns = map[string]int{}
	hasMetric := false
	for i, name := range s.header {
		_, isMetric := engine.MetricNamed(name)
		isMark := slices.ContainsFunc(marks, func(m engine.Metric) bool { return m.String() == name })
		isRead := isMetric || isMark || slices.Contains(requiredColumns, name) || slices.Contains(optionalColumns, name)
		if !isRead {
			ignored = append(ignored, s.columnLabel(i))
			continue
		}
		if _, seen := columns[name]; seen {
			return nil, nil, fmt.Errorf("line %d: the header has the column %q twice", s.headerLine, name)
		}
		columns[name] = i
		hasMetric = hasMetric || isMetric
	}
	if !hasMetric {
		return nil, nil, fmt.Errorf("line %d: the header has no metric; give at least one of %v", s.headerLine, allMetrics)
	}
	return columns, ignored, nil
}

// describeIgnored names the metrics too, since an ignored column is often one of them under another title.
func describeIgnored(labels []string) string {
	const mostNamed = 50
	noun := "column"
	if len(labels) > 1 {
		noun = "columns"
	}
	return fmt.Sprintf("ignored the %s %s; the metrics are %v", noun, text.List(labels, mostNamed), allMetrics)
}

// checkPreamble refuses a row of results above the header, which would otherwise be taken for a
// title and lost. Sorting a file with its header puts rows there, as does cutting off the start
// of concatenated files.
func checkPreamble(s *sheet, columns map[string]int) error {
	for i, line := range s.preamble {
		cells := splitLine(line, s.csv.Comma)
		if len(cells) < len(s.header) {
			continue
		}
		cell := func(column string) string { return strings.TrimSpace(cells[columns[column]]) }
		_, err := targets.Lookup(cell("target"))
		if err == nil && cell("file") != "" && cell("function") != "" {
			return fmt.Errorf("line %d: this row is above the header, which is on line %d; put the header first", i+1, s.headerLine)
		}
	}
	return nil
}
