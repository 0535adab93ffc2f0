// Package nights generates a seeded history of one series: a corpus in which a few
// functions, scattered at random, change from each night to the next.
package nights

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// What every night has in common.
const (
	Series = "nightly"
	Corpus = "generated"
	Target = "gfx90a"
)

// Config describes a history.
type Config struct {
	Functions int
	PerFile   int     // by default 10
	Changing  float64 // the share of the functions that changes each night; by default 0.5%
	Timed     bool    // every file has a new compile time and peak memory each night
	Seed      uint64
}

// History yields one night after another.
type History struct {
	config Config
	random *rand.Rand
	rows   []record.Row
	night  int
}

// New starts a history before its first night.
func New(config Config) *History {
	config.PerFile, config.Changing = cmp.Or(config.PerFile, 10), cmp.Or(config.Changing, 0.005)
	h := &History{config: config, random: rand.New(rand.NewPCG(config.Seed, 1)), rows: make([]record.Row, config.Functions)}
	var file record.Row
	for i := range h.rows {
		if n := i / config.PerFile; i%config.PerFile == 0 {
			file = record.Row{
				Target: Target, File: fmt.Sprintf("library%04d/kernel%07d.ll", n/1000, n),
				InputHash: fmt.Sprintf("%016x%016x%016x%016x", h.random.Uint64(), h.random.Uint64(), h.random.Uint64(), h.random.Uint64()),
			}
		}
		row := &h.rows[i]
		*row = file
		row.Name, row.Status = fmt.Sprintf("_Z13kernel%07dPKfS0_Pfiii", i), engine.OK
		for _, metric := range engine.ExactMetrics() {
			row.Values.Set(metric, 0)
		}
		row.Values.Set(engine.SGPRs, 16+h.random.Int64N(80))
		h.compile(row, 16+h.random.Int64N(200), 200+h.random.Int64N(20_000))
	}
	return h
}

// compile gives a function new code.
func (h *History) compile(row *record.Row, vgprs, bytes int64) {
	waves := min(8, 512/((vgprs+7)/8*8))
	row.Values.Set(engine.VGPRs, vgprs)
	row.Values.Set(engine.Occupancy, waves)
	row.Values.Set(engine.ReportedOccupancy, waves)
	row.Values.Set(engine.CodeBytes, bytes)
	row.CodeHash = fmt.Sprintf("%016x", h.random.Uint64())
}

// Next returns the next night, for Store.Import. Its rows are valid until the next call.
// The first night is 1 January 2020, with the name night-1 and the revision r1.
func (h *History) Next() record.RunResults {
	h.night++
	if h.night > 1 {
		for range int(h.config.Changing*float64(len(h.rows)) + 0.5) {
			row := &h.rows[h.random.IntN(len(h.rows))]
			vgprs, _ := row.Values.Get(engine.VGPRs)
			bytes, _ := row.Values.Get(engine.CodeBytes)
			step := (1 + h.random.Int64N(8)) * (1 - 2*h.random.Int64N(2))
			h.compile(row, min(max(vgprs+step, 4), 256), max(bytes+4*step, 4))
		}
	}
	if h.config.Timed {
		for file := range slices.Chunk(h.rows, h.config.PerFile) {
			size, _ := file[0].Values.Get(engine.SGPRs)
			millis, kib := size*int64(len(file))*(90+h.random.Int64N(20))/100, 60_000+100*size+4*h.random.Int64N(256)
			for i := range file {
				file[i].Values.Set(engine.CompileMillis, millis)
				file[i].Values.Set(engine.PeakMemoryKiB, kib)
			}
		}
	}
	return record.RunResults{Rows: h.rows, Run: record.Run{
		Name: fmt.Sprintf("night-%d", h.night), Revision: fmt.Sprintf("r%d", h.night), Series: Series, Corpus: Corpus,
		Depth: engine.Full, Targets: []string{Target}, Date: time.Date(2020, 1, h.night, 0, 0, 0, 0, time.UTC),
	}}
}

// Files gathers ordered rows into what an engine would have measured, for Store.Save.
func Files(rows []record.Row) []store.Measured {
	var files []store.Measured
	for _, row := range rows {
		if n := len(files); n == 0 || files[n-1].Path != row.File || files[n-1].Target != row.Target {
			file := store.Measured{Pair: store.Pair{Target: row.Target, Path: row.File, InputHash: row.InputHash}}
			if sample := only(row.Values, engine.NoisyMetrics()); sample != (engine.Values{}) {
				file.Result.Samples = []engine.Values{sample}
			}
			files = append(files, file)
		}
		result := &files[len(files)-1].Result
		row.Values = only(row.Values, engine.ExactMetrics())
		result.Functions = append(result.Functions, row.Function)
	}
	return files
}

func only(values engine.Values, metrics []engine.Metric) (kept engine.Values) {
	for _, m := range metrics {
		if value, known := values.Get(m); known {
			kept.Set(m, value)
		}
	}
	return kept
}
