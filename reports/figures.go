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

// Figure is a figure for people, after its [BoundOf]. It is empty if it is not known.
func Figure(v engine.Values, m engine.Metric) string {
	if !v.Knows(m) {
		return ""
	}
	return BoundOf(v, m).Sign() + formatValue(v, m)
}

// Bound says that the true figure may lie on one side of the stated one. It is empty for a figure that is exact.
type Bound string

const (
	ceiling Bound = "ceiling"
	floor   Bound = "floor"
)

// BoundOf returns that of a function's figure.
func BoundOf(v engine.Values, m engine.Metric) Bound {
	switch {
	case m == engine.Occupancy && v.Marked(engine.OccupancyIsCeiling):
		return ceiling
	case m == engine.ScratchBytes && v.Marked(engine.DynamicStack):
		return floor
	}
	return ""
}

// Sign goes before the figure.
func (b Bound) Sign() string { return map[Bound]string{ceiling: "≤", floor: "≥"}[b] }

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

// CountBounds counts the rows that have a ceiling, and those that have a floor.
func CountBounds(rows []*record.Row) (ceilings, floors int) {
	for _, row := range rows {
		if BoundOf(row.Values, engine.Occupancy) != "" {
			ceilings++
		}
		if BoundOf(row.Values, engine.ScratchBytes) != "" {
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
