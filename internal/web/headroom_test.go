package web

import (
	"net/http"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
)

func TestHeadroomFollowsWhatIsKnown(t *testing.T) {
	db, _ := testdb.Open(t)
	store := func(e engine.Identity, waves, vgprs int64) {
		r := row("gfx906", "a.ll", hostile, waves, vgprs)
		if r.InputHash = "hash"; e.RoundTrip {
			r.Values.Set(engine.LLVMSchedule, 0)
		}
		add(t, db, record.Run{Corpus: "c", Depth: engine.Full, Targets: []string{"gfx906"}, Engine: e}, r)
	}
	store(engine.Identity{Command: "llc-22"}, 3, 70)
	s := serve(t, db)
	s.expect("/runs/1", http.StatusOK, `href="/runs/1/headroom"`)
	s.expect("/runs/1/headroom", http.StatusOK, "has no inputs of this run any more")
	must(t, db.PutInputs(t.Context(), map[string][]byte{"hash": []byte("; a module")}))
	s.expect("/runs/1/headroom", http.StatusOK, "1 function NOT SEARCHED", "bench headroom id:1")

	store(engine.Identity{Command: "native --effort=max", RoundTrip: true}, 4, 64)
	page := s.expect("/runs/1/headroom", http.StatusOK, `<td class="number good">3→4`, `href="/function?base=1&amp;`, "vgprs 70 &gt; 64", `<a href="/runs/2">a search, perhaps only frozen MIR</a>`)
	if strings.Contains(page, "NOT SEARCHED") || strings.Contains(page, "<script>") {
		t.Errorf("the page is stale, or has a name as markup:\n%s", page)
	}
	data := twin[struct {
		Functions []struct{ Attainable map[string]int }
	}](s, "/runs/1/headroom")
	if len(data.Functions) != 1 || data.Functions[0].Attainable["occupancy"] != 4 {
		t.Errorf("the twin has %+v", data)
	}
	s.expect("/runs/1/headroom?q=nothing", http.StatusOK, "No function matches")
	s.expect("/runs/1/headroom?prospect=x", http.StatusBadRequest)
	s.expect("/runs/9/headroom", http.StatusNotFound)
}
