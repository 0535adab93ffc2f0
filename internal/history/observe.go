package history

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
)

const longestReason = 300 // bytes; bench show has the rest

var exactMetrics = engine.ExactMetrics()

// observe adds to the tracks of one file what a run's rows for it say, and returns them
// with any that are new. Without rows, the run lacks the file.
func observe(tracks []*series.Track, rows []record.Row, position int) []*series.Track {
	var whole *record.Row // stands for the functions that have no row
	named := make(map[string]*record.Row, len(rows))
	var hash string
	for i := range rows {
		if row := &rows[i]; row.Name == "" {
			whole = row
		} else {
			named[row.Name] = row
		}
		hash = max(hash, rows[i].InputHash)
	}
	input := inputKey(hash)
	for _, t := range tracks {
		last := t.Observations[len(t.Observations)-1]
		now := series.Observation{Position: position, Status: series.FunctionAbsent}
		switch row := named[t.Name]; {
		case row != nil:
			now = observation(row, input, position)
			delete(named, t.Name)
		case last.Status == series.FunctionAbsent:
		case whole != nil:
			now = observation(whole, input, position)
		case len(rows) == 0:
			now.Status = series.FileAbsent
		}
		if now.Status != last.Status || now.Input != last.Input || now.Values != last.Values {
			t.Observations = append(t.Observations, now)
		}
	}
	for i := range rows {
		if row := named[rows[i].Name]; row != nil {
			tracks = append(tracks, &series.Track{
				Target: row.Target, File: row.File, Name: row.Name, Observations: []series.Observation{observation(row, input, position)},
			})
		}
	}
	return tracks
}

func observation(row *record.Row, input int64, position int) series.Observation {
	o := series.Observation{Position: position, Status: row.Status, Input: input}
	if row.Status.IsFailure() {
		o.Reason = strings.ToValidUTF8(row.Reason[:min(len(row.Reason), longestReason)], "")
	}
	for _, m := range exactMetrics {
		if value, known := row.Values.Get(m); known && row.Status == engine.OK {
			o.Values.Set(m, value)
		}
	}
	return o
}

func inputKey(hash string) int64 {
	if hash == "" {
		return 0
	}
	digest := sha256.Sum256([]byte(hash))
	return int64(binary.BigEndian.Uint64(digest[:]) | 1)
}

// fileKey is one file on one target.
type fileKey struct{ target, path string }

// byFile takes rows in which those of a file are together.
func byFile(rows []record.Row) map[fileKey][]record.Row {
	files := map[fileKey][]record.Row{}
	for len(rows) > 0 {
		key, n := fileKey{rows[0].Target, rows[0].File}, 1
		for n < len(rows) && rows[n].File == key.path && rows[n].Target == key.target {
			n++
		}
		files[key], rows = rows[:n], rows[n:]
	}
	return files
}
