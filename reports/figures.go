package reports

import (
	"fmt"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
)

// formatValue is a figure for programs. It is empty if it is not known.
func formatValue(v engine.Values, m engine.Metric) string {
	switch value, known := v.Get(m); {
	case !known:
		return ""
	case m.Info().Role == engine.Mark:
		return strconv.FormatBool(value != 0)
	default:
		return strconv.FormatInt(value, 10)
	}
}

// Figure is a figure for people, after its [record.BoundOf]. It is empty if it is not known.
func Figure(v engine.Values, m engine.Metric) string {
	if !v.Knows(m) {
		return ""
	}
	return record.BoundOf(v, m).Sign() + formatValue(v, m)
}

// DescribeBounds explains the signs of so many functions.
func DescribeBounds(ceilings, floors int) (sentences []string) {
	if ceilings > 0 {
		sentences = append(sentences, fmt.Sprintf("occupancy is only a ceiling (≤) in %s, whose dynamic LDS is sized at launch; [[launch]] in bench.toml can give the size", text.Count(ceilings, "function")))
	}
	if floors > 0 {
		sentences = append(sentences, fmt.Sprintf("scratch_bytes is only a floor (≥) in %s with a dynamic stack", text.Count(floors, "function")))
	}
	return sentences
}

func describeVGPRCeilings(functions int) string {
	return fmt.Sprintf("vgprs is only a ceiling (≤) in %s, whose metadata counts VGPRs and AGPRs together", text.Count(functions, "function"))
}

// boundNotes is [DescribeBounds] as sentences that stand alone.
func boundNotes(functions map[record.Bound]int) (notes []string) {
	for _, sentence := range DescribeBounds(functions[record.Ceiling], functions[record.Floor]) {
		notes = append(notes, "Note: "+sentence+".")
	}
	return notes
}

// CountBounds counts the rows that have a ceiling, and those that have a floor.
func CountBounds(rows []*record.Row) (ceilings, floors int) {
	for _, row := range rows {
		if record.BoundOf(row.Values, engine.Occupancy) != "" {
			ceilings++
		}
		if record.BoundOf(row.Values, engine.ScratchBytes) != "" {
			floors++
		}
	}
	return ceilings, floors
}

// describeChange is a function's figure in both runs.
func describeChange(p verdict.Pair, m engine.Metric) string {
	return Figure(p.Base.Values, m) + "→" + Figure(p.Head.Values, m)
}

func describeUnmodelled(target string) string {
	return "bench has no model of " + target + ", so its waves are judged by reported_occupancy"
}
