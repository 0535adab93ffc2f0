package web

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/headroom"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
	"github.com/occubench/occubench/store"
)

// These add to the database of story what only the browser's tests need.

const plainTarget, featuredTarget = "gfx90a", "gfx942:xnack-"

var (
	troubledLine = record.Line{Series: "troubled", Corpus: "kernels", Depth: engine.Full}
	longLine     = record.Line{Series: nights.Series, Corpus: nights.Corpus, Depth: engine.Full}
	wideLine     = record.Line{Series: "llvm-project-main", Corpus: "rocm-libraries", Depth: engine.Full}
	builtLine    = record.Line{Series: "built", Corpus: "cache", Depth: engine.Full}
)

// troubled holds the ids of a line's runs by their nights, and that of a pull request.
type troubled struct {
	night       [8]int64
	pullRequest int64
}

// troubledNights has seven on two targets, with the revisions t1 to t7:
//
//	2  mild goes from 8 waves to 7, and on gfx942 alone, severe goes from 8 to 2
//	3  nothing changes
//	4  all crash but mild and severe
//	5  they compile again, but returner has 4 waves of its 8, and ghost is absent
//	6  does not build
//	7  ghost is back with 5 waves of its 8, and severe takes one VGPR more
//
// The pull request is measured on gfx90a alone. It gives mild its wave back.
func troubledNights(t *testing.T, db *store.Store) (ids troubled) {
	rowsOf := func(n int, target string) (rows []record.Row) {
		since := func(night int, before, after int64) int64 {
			if n >= night {
				return after
			}
			return before
		}
		severe := int64(8)
		if target == featuredTarget {
			severe = since(2, 8, 2)
		}
		rows = append(rows, row(target, "a.ll", "mild", since(2, 8, 7), 64), row(target, "a.ll", "severe", severe, since(7, 64, 65)))
		rows = append(rows, row(target, "b.ll", "returner", since(5, 8, 4), 64))
		if n != 5 {
			rows = append(rows, row(target, "b.ll", "ghost", since(7, 8, 5), 64))
		}
		for i := range 60 {
			rows = append(rows, row(target, "c.ll", fmt.Sprint("bystander", i), 8, 32))
		}
		for i := 2; n == 4 && i < len(rows); i++ {
			rows[i].Function = engine.Function{Name: rows[i].Name, Status: engine.Crashed, Reason: "Segmentation fault in GCNScheduleDAGMILive"}
		}
		return rows
	}
	label := func(n int, targets ...string) record.Run {
		run := night(troubledLine, n, targets...)
		run.Name, run.Revision = "", fmt.Sprint("t", n)
		run.Engine = engine.Identity{Command: "llc", Fingerprint: run.Revision}
		return run
	}
	for n := 1; n <= 7; n++ {
		run := label(n, plainTarget, featuredTarget)
		if n == 6 {
			unbuilt, err := db.Unbuilt(t.Context(), run, "ninja: build stopped")
			must(t, err)
			ids.night[n] = unbuilt.ID
			continue
		}
		ids.night[n] = add(t, db, run, append(rowsOf(n, plainTarget), rowsOf(n, featuredTarget)...)...)
	}
	run, rows := label(8, plainTarget), rowsOf(8, plainTarget)
	run.PR = 41
	rows[0].Values.Set(engine.Occupancy, 8)
	ids.pullRequest = add(t, db, run, rows...)
	must(t, history.CatchUp(t.Context(), db, troubledLine))
	return ids
}

// manyNights adds 200, in most of which the VGPRs step. It returns the id of each by its revision.
func manyNights(t *testing.T, db *store.Store) map[string]int64 {
	ids := map[string]int64{}
	generated := nights.New(nights.Config{Functions: 10, Changing: 0.1, Seed: 1})
	for range 200 {
		run, err := db.Import(t.Context(), generated.Next())
		must(t, err)
		ids[run.Revision] = run.ID
	}
	must(t, history.CatchUp(t.Context(), db, longLine))
	return ids
}

const wideFile, wideName = "rocprim/device/detail/device_radix_sort_onesweep_iteration.ll", "_ZN7rocprim6detail25onesweep_iteration_kernelINS_14default_configELb0EPKfPfEEvT1_T2_j"

// wideRuns adds two with long names, between which every metric changes. Their figures are as long as real ones get.
func wideRuns(t *testing.T, db *store.Store) (base, head int64) {
	large := map[engine.Metric]int64{
		engine.Occupancy: 9, engine.ReportedOccupancy: 9, engine.VGPRSpills: 1200, engine.ScratchBytes: 16384, engine.LDSBytes: 65536, engine.DynamicLDSBytes: 32768,
		engine.CodeBytes: 250000, engine.EstCycles: 120000, engine.Instructions: 42000, engine.LoopCycles: 16000, engine.Workgroup: 1023,
		engine.CompileMillis: 12000, engine.PeakMemoryKiB: 480000, engine.LLVMSchedule: 0,
	}
	var ids [2]int64
	for n := range ids {
		run := night(wideLine, n+1, "gfx1100", "gfx90a", "gfx942:sramecc+:xnack-")
		run.Name, run.Engine.Command = fmt.Sprint("nightly-2025-01-0", n+1, "-assertions"), "/opt/builds/llvm-project/release/bin/llc -amdgpu-use-amdgpu-trackers"
		run.Source = record.Source{Commit: strings.Repeat(fmt.Sprint("beef", n), 8), Count: n + 1, Subject: "[AMDGPU] Rematerialize trivially across regions in the scheduler (#123456)"}
		run.Revision = run.Source.Commit
		var rows []record.Row
		for _, target := range run.Targets {
			r := row(target, wideFile, wideName, 0, 0)
			for _, m := range allMetrics {
				value, listed := large[m]
				if !listed {
					value = 100
				}
				r.Values.Set(m, value+int64(n))
			}
			rows = append(rows, r)
		}
		ids[n] = add(t, db, run, rows...)
	}
	must(t, history.CatchUp(t.Context(), db, wideLine))
	return ids[0], ids[1]
}

// searchedRun measures two files outside any series, and has headroom search the one that might gain.
func searchedRun(t *testing.T, db *store.Store) int64 {
	dir := t.TempDir()
	testbuilt.Write(t, dir, "crowded.ll", []byte(testbuilt.IR(testbuilt.Kernel{Name: "crowded", Live: 30})))
	testbuilt.Write(t, dir, "roomy.ll", []byte(testbuilt.IR(testbuilt.Kernel{Name: "roomy", Live: 2})))
	files, err := corpus.Open(dir, nil)
	must(t, err)
	e, err := llc.Open(t.Context(), testenv.LLC(t, 22), time.Minute)
	must(t, err)
	summary, err := runner.Run(t.Context(), db, e, files, runner.Config{Jobs: 1, Run: record.Run{Corpus: "loose", Depth: engine.Full, Targets: []string{"gfx906"}}})
	must(t, err)
	results, err := db.Results(t.Context(), summary.Run)
	must(t, err)
	searcher := headroom.Searcher{DB: db, LLC: testenv.LLC(t, 22), Config: runner.Config{Jobs: 1}}
	found, _, err := searcher.Run(t.Context(), results, headroom.Request{Scope: headroom.SearchMissing})
	must(t, err)
	if len(found.Searches) != 1 {
		t.Fatalf("headroom made %d searches", len(found.Searches))
	}
	return summary.ID
}

const editSubject = "Keep more of the tile in registers"

// builtRuns reads a Triton cache with two configurations of a kernel, before and after an edit that costs one of them waves.
func builtRuns(t *testing.T, db *store.Store) (base, head int64) {
	e, err := built.Open(t.Context(), engine.BuiltCommand, time.Minute)
	must(t, err)
	var ids [2]int64
	for n, live := range []int{20, 140} {
		cache := t.TempDir()
		testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: testbuilt.Kernel{Name: "attention_forward", Live: live}, Tile: [3]int{128, 128, 64}})
		testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: testbuilt.Kernel{Name: "attention_forward", Live: 20}, Tile: [3]int{128, 64, 64}})
		files, err := corpus.OpenBuilt(cache, nil)
		must(t, err)
		run := night(builtLine, n+1)
		run.Source = record.Source{Commit: strings.Repeat(fmt.Sprint("ed17", n), 8), Count: n + 1, Subject: []string{"Add attention", editSubject}[n]}
		run.Name, run.Revision = "", run.Source.Commit
		summary, err := runner.Run(t.Context(), db, e, files, runner.Config{Jobs: 1, Run: run})
		must(t, err)
		ids[n] = summary.ID
	}
	must(t, history.CatchUp(t.Context(), db, builtLine))
	return ids[0], ids[1]
}
