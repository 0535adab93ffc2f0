package headroom

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func TestMain(m *testing.M) { os.Exit(testdb.Run(m)) }

type numbers map[engine.Metric]int64

// row is a function on gfx906, alone in an input that is named after it.
func row(name string, waves, vgprs int64, more numbers) record.Row {
	r := record.Row{Target: "gfx906", File: name + ".ll", InputHash: name, Function: engine.Function{Name: name, Status: engine.OK}}
	for _, set := range []numbers{{engine.Occupancy: waves, engine.VGPRs: vgprs, engine.VGPRSpills: 0, engine.SGPRSpills: 0}, more} {
		for m, value := range set {
			r.Values.Set(m, value)
		}
	}
	return r
}

// add stores a run on gfx906, and returns it as it reads back.
func add(t *testing.T, db *store.Store, command string, edit func(*record.Run), rows ...record.Row) record.RunResults {
	run := record.Run{Corpus: "c", Depth: engine.Full, Targets: []string{"gfx906"}, Engine: engine.Identity{Command: command, Version: "LLVM 22.1.8"}}
	if run.Engine.RoundTrip = strings.HasPrefix(command, "native"); edit != nil {
		edit(&run)
	}
	slices.SortFunc(rows, func(a, b record.Row) int { return strings.Compare(a.File, b.File) })
	stored, err := db.Import(t.Context(), record.RunResults{Run: run, Rows: rows})
	if err != nil {
		t.Fatal(err)
	}
	results, err := db.Results(t.Context(), stored)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func find(t *testing.T, db *store.Store, results record.RunResults) reports.Headroom {
	h, err := Find(t.Context(), db, results)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// unlisted is the source of a gain on IR whose search has no listings.
const unlisted = "a search, perhaps only frozen MIR"

func TestASearchWithoutListingsIsCreditedOnlyIfNoRoundTripCanBeTheCause(t *testing.T) {
	db, _ := testdb.Open(t)
	add(t, db, "native --effort=max", nil, row("ours", 6, 40, numbers{engine.LLVMSchedule: 0}), row("theirs", 5, 48, numbers{engine.LLVMSchedule: 1}))
	for command, want := range map[string][2]string{"llc-22": {unlisted, unlisted}, "native": {"ours", "LLVM itself"}} {
		h := find(t, db, add(t, db, command, nil, row("ours", 3, 70, nil), row("theirs", 3, 70, nil)))
		for i, f := range h.Functions {
			if f.Better.Source() != want[i] || f.SearchAgain != (want[i] == unlisted) {
				t.Errorf("against %s, %s is from %q; search again: %t", command, f.Name, f.Better.Source(), f.SearchAgain)
			}
		}
	}
}

func TestFind(t *testing.T) {
	db, _ := testdb.Open(t)
	want := map[string]reports.Prospect{
		"far": reports.Gain, "near": reports.Gain, "spills": reports.Gain, "traded": reports.Unsearched, "foreign": reports.Unsearched,
		"bounded": reports.Bounded, "marginal": reports.NoneFound, "broken": reports.SearchFailed, "lds": reports.AtLimit,
	}
	base := add(t, db, "llc-22", nil, row("far", 3, 70, nil), row("near", 3, 70, nil), row("traded", 3, 70, nil), row("foreign", 3, 70, nil),
		row("bounded", 3, 70, nil), row("marginal", 3, 70, nil), row("broken", 3, 70, nil), row("lds", 2, 20, nil), row("spills", 4, 64, numbers{engine.VGPRSpills: 9}))

	moved, edited, broken := row("near", 4, 60, nil), row("foreign", 8, 30, nil), record.Row{Target: "gfx906", File: "broken.ll", InputHash: "broken"}
	moved.File, edited.InputHash, broken.Status, broken.Reason = "elsewhere.ll", "other", engine.Crashed, "it crashed"
	add(t, db, "llc-19", nil, moved, edited, row("traded", 8, 30, numbers{engine.VGPRSpills: 1}), row("far", 4, 60, nil))
	add(t, db, "native --effort max", nil, row("far", 6, 40, numbers{engine.LLVMSchedule: 0}), row("spills", 4, 64, numbers{engine.LLVMSchedule: 1}), broken,
		row("bounded", 3, 70, numbers{engine.VGPRBound: 68}), row("marginal", 3, 70, numbers{engine.VGPRBound: 65}))
	tempting := row("foreign", 8, 30, nil)
	add(t, db, "llc-22", func(r *record.Run) { r.PR = 7 }, tempting)
	add(t, db, "llc-22", func(r *record.Run) { r.Depth = engine.Sched }, tempting)
	add(t, db, "llc-22", func(r *record.Run) { r.Retarget = true }, tempting)
	add(t, db, "llc-22 -mattr=+cumode", nil, tempting)
	add(t, db, "", nil, tempting)

	h := find(t, db, base)
	for _, f := range h.Functions {
		if f.Prospect != want[f.Name] {
			t.Errorf("%s is %s, want %s", f.Name, f.Prospect, want[f.Name])
		}
	}
	var gains []string
	for _, f := range h.Listed()[:3] {
		gains = append(gains, f.Name+" "+f.Change(engine.Occupancy)+" "+f.Better.Source())
	}
	if want := []string{"far 3→6 " + unlisted, "near 3→4 run 2: llc-19", "spills 4 " + unlisted}; !slices.Equal(gains, want) {
		t.Errorf("the gains are %q, want %q", gains, want)
	}
}

func TestWavesThatDoNotPayAreNoGain(t *testing.T) {
	db, _ := testdb.Open(t)
	cycles := func(n, spills int64) numbers { return numbers{engine.EstCycles: n, engine.VGPRSpills: spills} }
	base := add(t, db, "llc-22", nil, row("pays", 4, 64, cycles(1000, 0)), row("stalls", 4, 64, cycles(1000, 0)), row("unspills", 4, 64, cycles(1000, 3)))
	add(t, db, "native --effort=max", nil, row("pays", 5, 48, cycles(1200, 0)), row("stalls", 5, 48, cycles(1300, 0)), row("unspills", 5, 48, cycles(1300, 0)))
	for _, f := range find(t, db, base).Functions {
		if (f.Prospect == reports.Gain) == (f.Name == "stalls") {
			t.Errorf("%s is %s", f.Name, f.Prospect)
		}
	}
}

func TestOtherFlagsVoidTheBound(t *testing.T) {
	db, _ := testdb.Open(t)
	add(t, db, "native --effort=max --llc=llc-22", nil, row("k", 3, 70, numbers{engine.VGPRBound: 68}))
	add(t, db, "native --effort=max '--llc=llc-22 -O3'", nil, row("k", 3, 72, numbers{engine.VGPRBound: 70}))
	for command, same := range map[string]bool{
		"llc-22": true, "llc-22 -amdgpu-sched-strategy=max-ilp": true, "native --passes=schedule": true, "native --llc llc-22": true,
		"llc-22 -O0": false, "native --llc='llc-22 -global-isel'": false, "native -llc 'llc-22 -O1'": false,
	} {
		h := find(t, db, add(t, db, command, nil, row("k", 3, 70, nil)))
		if bounded, warned := h.Functions[0].Prospect == reports.Bounded, len(h.Notes) > 0; bounded != same || warned == same {
			t.Errorf("with %s, the function is %s and the notes are %q", command, h.Functions[0].Prospect, h.Notes)
		}
	}
}

func TestSpillsThatAreOnlyPutOffAreNoGain(t *testing.T) {
	db, _ := testdb.Open(t)
	sched := func(r *record.Run) { r.Depth = engine.Sched }
	base := add(t, db, "native", sched, row("a", 4, 60, numbers{engine.SGPRs: 95, engine.SGPRSpills: 16}),
		row("b", 1, 256, numbers{engine.VGPRSpills: 40}), row("c", 1, 256, numbers{engine.VGPRSpills: 40}))
	add(t, db, "native --effort=max --passes=schedule,remat", sched, row("a", 4, 60, numbers{engine.SGPRs: 111}), row("b", 1, 296, nil), row("c", 1, 250, nil))
	for _, f := range find(t, db, base).Functions {
		if (f.Prospect == reports.Gain) != (f.Name == "c") {
			t.Errorf("%s is %s", f.Name, f.Prospect)
		}
	}
}

func TestUnknownSpillsAreNotNone(t *testing.T) {
	db, _ := testdb.Open(t)
	bare := row("k", 10, 20, nil)
	bare.Values = engine.Values{}
	bare.Values.Set(engine.Occupancy, 10)
	bare.Values.Set(engine.VGPRs, 20)
	for _, depth := range []engine.Depth{engine.Full, engine.Sched} {
		h := find(t, db, add(t, db, "", func(r *record.Run) { r.Depth = depth }, bare))
		if said := strings.Join(h.Accounting(), " "); strings.Contains(said, "no spills") {
			t.Errorf("at depth %s: %s", depth, said)
		}
	}
}
