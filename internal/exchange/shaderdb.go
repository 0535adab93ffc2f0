package exchange

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// shaderDBNames are the words that shader-db's report knows. It takes a drop for help unless the metric is "waves".
var shaderDBNames = map[engine.Metric]string{engine.Occupancy: "waves", engine.VGPRSpills: "spills"}

// sometimesKnown are left out of every export. Whether all functions have them depends on a run's flags, tools or
// code, and shader-db's report crashes on a metric that only its first file has.
var sometimesKnown = []engine.Metric{engine.Remats, engine.DynamicLDSBytes, engine.LoopSpills, engine.LoopCopies, engine.LoopCycles}

func writeShaderDB(w io.Writer, run record.RunResults) ([]string, error) {
	candidates := slices.DeleteFunc(exportedMetrics(engine.ExactMetrics()), func(m engine.Metric) bool { return slices.Contains(sometimesKnown, m) })
	rows, omissions, err := measuredRows(run, candidates)
	if err != nil {
		return nil, err
	}
	rows, incomplete := withDecisiveMetrics(rows, candidates)
	omissions = append(omissions, incomplete...)
	var metrics []engine.Metric
	var unknown []string
	for _, m := range candidates {
		_, lacking := partition(rows, knows(m))
		switch len(lacking) {
		case 0:
			metrics = append(metrics, m)
		case len(rows):
			unknown = append(unknown, m.String())
		default:
			omissions = append(omissions, fmt.Sprintf("left out the metric %s, which is unknown for %d of %d functions", m, len(lacking), len(rows)))
		}
	}
	if len(metrics) == 0 {
		return nil, fmt.Errorf("the functions of %s have no metric in common, and shader-db needs the same on every line", run.Run.Label())
	}
	if len(unknown) > 0 {
		omissions = append(omissions, "left out what is unknown for every function: "+strings.Join(unknown, ", "))
	}

	out := bufio.NewWriter(w)
	figures := make([]string, len(metrics))
	for _, row := range rows {
		for i, m := range metrics {
			value, _ := row.Values.Get(m)
			figures[i] = fmt.Sprint(value, " ", cmp.Or(shaderDBNames[m], m.String()))
		}
		fmt.Fprintf(out, "%s - %s shader: %s\n", exportedName(row), row.Target, strings.Join(figures, ", "))
	}
	return omissions, out.Flush()
}

// withDecisiveMetrics drops the functions that lack a metric on which verdicts rest, as long as most
// functions remain. Every line needs the same metrics, and one odd function must not cost all their waves.
func withDecisiveMetrics(all []*record.Row, metrics []engine.Metric) (rows []*record.Row, omissions []string) {
	rows = all
	for _, m := range metrics {
		having, lacking := partition(rows, knows(m))
		gated, mostRemain := m.Info().Gate == engine.FunctionGate || m.Info().Gate == engine.ShiftGate, 2*len(having) > len(all)
		if gated && len(lacking) > 0 && mostRemain {
			rows = having
			omissions = append(omissions, leftOut(lacking, "unknown "+m.String()))
		}
	}
	return rows, omissions
}
