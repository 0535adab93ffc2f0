package series

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

const longestReason = 300 // bytes; bench show has the rest

var (
	exactMetrics    = engine.ExactMetrics()
	observedMetrics = slices.DeleteFunc(engine.FunctionMetrics(), func(m engine.Metric) bool { return m.Info().Role == engine.Part })
)

// Observe adds to the tracks of one file what a run's rows for it say, and returns them with any
// that are new. Without rows, the run lacks the file. A track grows only if its function has changed.
func Observe(tracks []*Track, run record.Run, rows []record.Row, position int, vary record.Vary) []*Track {
	var whole *record.Row // stands for the functions that have no row
	untracked := make(map[string]*record.Row, len(rows))
	var hash string
	for i := range rows {
		if row := &rows[i]; row.Name == "" {
			whole = row
		} else {
			untracked[row.Name] = row
		}
		hash = cmp.Or(hash, rows[i].InputHash)
	}
	if whole != nil && verdict.IsUnreadable(run, whole) {
		hash = "" // so that it counts against the input that the file had
	}
	fileInput := verdict.InputOf(hash)
	observation := func(row *record.Row) Observation {
		input := fileInput
		if own := verdict.HashOfInput(&run, row, hash); own != hash {
			input = verdict.InputOf(own)
		}
		return observationOf(&run, row, input, position)
	}
	for _, t := range tracks {
		last := t.Last()
		now := Observation{Position: position, Status: FunctionAbsent}
		switch row := untracked[t.Name]; {
		case row != nil:
			now = observation(row)
			delete(untracked, t.Name)
		case last.Status == FunctionAbsent: // it left its file earlier, so the file's fate is not its own
		case whole != nil:
			now = observation(whole)
		case len(rows) == 0:
			now.Status = FileAbsent
		}
		now.Edited = vary.JudgesEdits() && t.isEditedTo(now.Input)
		now.MovedFrom, t.movedFrom = t.movedFrom, nil
		if now.Status != last.Status || now.Input != last.Input || now.Values != last.Values || now.MovedFrom != nil {
			t.Observations = append(t.Observations, now)
		}
	}
	for i := range rows {
		if row := untracked[rows[i].Name]; row != nil {
			first := observation(row)
			tracks = append(tracks, &Track{Target: row.Target, File: row.File, Name: row.Name, Observations: []Observation{first}})
		}
	}
	return tracks
}

func observationOf(run *record.Run, row *record.Row, input verdict.Input, position int) Observation {
	o := Observation{Position: position, Status: row.Status, Input: input}
	if row.Status.IsFailure() {
		o.Reason = strings.ToValidUTF8(row.Reason[:min(len(row.Reason), longestReason)], "")
	}
	if row.Status != engine.OK {
		return o
	}
	for _, m := range observedMetrics {
		if value, known := row.Values.Get(m); known {
			o.Values.Set(m, value)
		}
	}
	o.Values = verdict.WithModel(run, o.Values)
	return o
}
