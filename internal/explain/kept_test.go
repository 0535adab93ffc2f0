package explain

import (
	"errors"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

// keeper stores runs that all have the same row, each with its own schedule.
type keeper struct {
	*testing.T
	db  *store.Store
	url string
	row record.Row
}

func newKeeper(t *testing.T) keeper {
	db, url := testdb.Open(t)
	return keeper{t, db, url, row("gfx906", "a.ll", "f", "vgprs=1")}
}

// save stores no listing for an empty schedule, as a run does that takes its result from the cache.
func (k keeper) save(fingerprint string, pr int, schedule string) record.Run {
	ctx, r := k.Context(), k.row
	identity := engine.Identity{Command: fingerprint, Fingerprint: fingerprint, Opaque: fingerprint == "wrapper"}
	recording := must(k.db.Begin(ctx, record.Run{Corpus: "c", Engine: identity, Depth: engine.Full, Targets: []string{r.Target}, PR: pr}, store.Plan{}, nil))
	defer recording.Close()
	result := engine.Result{Functions: []engine.Function{r.Function}}
	if schedule != "" {
		result.Listings = []engine.Listing{{Function: r.Name, Scheduled: schedule}}
	}
	err := errors.Join(
		k.db.PutInputs(ctx, map[string][]byte{r.InputHash: []byte("text")}),
		k.db.Save(ctx, recording.ID(), []store.Measured{{Pair: store.Pair{Target: r.Target, Path: r.File, InputHash: r.InputHash}, Result: result}}))
	must(recording.End(ctx, record.Interrupted, ""))
	if err != nil {
		k.Fatal(err)
	}
	return record.Run{ID: recording.ID()}
}

func (k keeper) expect(run record.Run, want string) {
	k.Helper()
	if kept, err := k.db.Listing(k.Context(), run, k.row); kept.Scheduled != want || (want == "") != errors.Is(err, store.ErrNotKept) {
		k.Errorf("run %d has %q, %v; want %q", run.ID, kept.Scheduled, err, want)
	}
}

// expectStored counts the rows of the table that hold a listing, and all of its rows.
func (k keeper) expectStored(listings, rows int) {
	k.Helper()
	gotListings := testdb.Value[int](k.T, k.url, `SELECT count(*) FROM listings WHERE length(zstd) > 16`)
	if gotRows := testdb.Value[int](k.T, k.url, `SELECT count(*) FROM listings`); gotListings != listings || gotRows != rows {
		k.Errorf("%d listings are stored in %d rows, want %d in %d", gotListings, gotRows, listings, rows)
	}
}

func TestAPullRequestKeepsItsListingsToItself(t *testing.T) {
	k := newKeeper(t)
	planted := k.save("a", 1, "planted")
	k.expect(k.save("a", 0, ""), "")
	k.expect(k.save("a", 2, ""), "")
	k.expect(k.save("b", 0, "first"), "first")
	k.expect(planted, "planted")
	k.expect(k.save("c", 3, "third"), "third")
	k.expect(k.save("c", 0, ""), "first")
}

func TestEachEngineHasItsOwnSchedule(t *testing.T) {
	k := newKeeper(t)
	first, agreeing := k.save("a", 0, "first"), k.save("b", 0, "first")
	k.expectStored(1, 1)
	second := k.save("c", 0, "second")
	k.expect(second, "second")
	k.expect(k.save("d", 0, "second"), "second")
	k.expectStored(2, 4)
	k.expect(first, "first")
	k.expect(agreeing, "first")
	k.expect(k.save("c", 0, ""), "second")

	wrapped := k.save("wrapper", 0, "third")
	k.expect(k.save("wrapper", 0, ""), "third")
	k.expect(k.save("wrapper", 0, "first"), "first")
	k.expect(wrapped, "third")

	keepTwo := func(runs []record.RunSummary, _ map[int64]bool) (choice store.PruneChoice, _ error) {
		choice.Cache = time.Now().Add(time.Hour)
		for _, run := range runs {
			if run.ID != first.ID && run.ID != second.ID {
				choice.Uncoded = append(choice.Uncoded, run.ID)
			}
		}
		return choice, nil
	}
	must(k.db.Prune(t.Context(), keepTwo, false))
	k.expectStored(2, 3)
	k.expect(first, "first")
	k.expect(second, "second")
}
