package runner

import (
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

func TestBuiltRunsShareResultsAndCode(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	db, _ := testdb.Open(t)
	e, err := built.Open(ctx, "built --objdump="+testenv.Tool(t, "llvm-objdump", 22), 0)
	if err != nil {
		t.Fatal(err)
	}
	targets := []string{"gfx900", "gfx90a:xnack-"}
	steady := testbuilt.Kernel{Name: "steady", Live: 4, Loop: true}
	testbuilt.Write(t, dir, "other.s", testbuilt.Assembly(t, "gfx900", testbuilt.Kernel{Name: "other", Live: 2}))
	run := func(live int) Summary {
		testbuilt.Write(t, dir, "libk.so", testbuilt.LibraryOf(t, targets, testbuilt.Kernel{Name: "edited", Live: live}, steady))
		files, err := corpus.OpenBuilt(dir, nil)
		if err != nil {
			t.Fatal(err)
		}
		summary, err := Run(ctx, db, e, files, Config{Options: engine.Options{Listings: true}})
		if err != nil {
			t.Fatal(err)
		}
		return summary
	}
	first, same, edited := run(5), run(5), run(9)
	if !slices.Equal(first.Targets, targets) || first.OK != 5 || first.Cached != 0 || same.Cached != 3 || edited.Cached != 1 {
		t.Errorf("got %+v, then %d and %d from the cache", first, same.Cached, edited.Cached)
	}
	// The code of the steady kernel must outlast the run that stored it.
	_, err = db.Prune(ctx, func(runs []record.RunSummary, _ map[int64]bool) (store.PruneChoice, error) {
		return store.PruneChoice{Doomed: runs[:2], Uncoded: []int64{first.ID, same.ID}}, nil
	}, false)
	if err != nil {
		t.Fatal(err)
	}
	results, err := db.Results(ctx, edited.Run)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range results.Rows {
		kept, err := db.Listing(ctx, edited.Run, row)
		if err != nil || !strings.Contains(kept.Code, "s_endpgm") || kept.Attributes.Workgroup.Max != 256 {
			t.Errorf("%s has the listing %+v: %v", row.Name, kept, err)
		}
		if (kept.Run == edited.ID) != (row.Name == "edited") {
			t.Errorf("the code of %s is from run %d", row.Name, kept.Run)
		}
	}
}
