package explain

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

func TestMain(m *testing.M) { os.Exit(testdb.Run(m)) }

// row takes figures such as "occupancy=4 vgprs=64".
func row(target, file, name, figures string) record.Row {
	r := record.Row{Target: target, File: file, InputHash: "in", Function: engine.Function{Name: name, Status: engine.OK, CodeHash: figures}}
	for field := range strings.FieldsSeq(figures) {
		var metric string
		var value int64
		fmt.Sscan(strings.Replace(field, "=", " ", 1), &metric, &value)
		m, _ := engine.MetricNamed(metric)
		r.Values.Set(m, value)
	}
	return r
}

func TestCause(t *testing.T) {
	group := targets.Range{Min: 256, Max: 256}
	for _, c := range []struct {
		target, base, head string
		listing            engine.Listing // the head's
		want               string
	}{
		{"gfx906", "occupancy=4 vgprs=64", "occupancy=3 vgprs=65", engine.Listing{}, "fell from 4 to 3 waves: the head has 65 VGPRs, 1 more than the 64 that allow 4."},
		{"gfx906", "occupancy=8 sgprs=74", "occupancy=10 sgprs=64", engine.Listing{}, "rose from 8 to 10 waves: the base had 74 SGPRs, 10 more than the 64 that allow 10."},
		{"gfx90a", "occupancy=8 vgprs=61", "occupancy=7 vgprs=61 agprs=1", engine.Listing{}, "65 VGPRs and AGPRs together, 1 more than the 64 that allow 8."},
		{"gfx908", "occupancy=4 vgprs=61", "occupancy=3 vgprs=61 agprs=70", engine.Listing{}, "the head has 70 AGPRs, 6 more than the 64 that allow 4."},
		{"gfx1100", "occupancy=16 vgprs=40", "occupancy=12 vgprs=50", engine.Listing{Features: "+wavefrontsize64"}, "and the wave size went from 32 to 64: the head has 50 VGPRs, 2 more than the 48 that allow 16."},
		{"gfx906", "occupancy=4", "occupancy=3", engine.Listing{Attributes: targets.Attributes{Workgroup: group, LDS: 16388}}, "16388 bytes of LDS, 4 more than the 16384 that allow 4."},
		{"gfx906", "occupancy=10", "occupancy=4", engine.Listing{Attributes: targets.Attributes{WavesPerEU: targets.Range{Min: 4, Max: 4}}}, "the head has a maximum of 4 in amdgpu-waves-per-eu."},
		{"gfx906", "occupancy=10", "occupancy=8", engine.Listing{Attributes: targets.Attributes{Workgroup: targets.Range{Min: 1024, Max: 1024}}}, "the head has workgroups of 1024 work-items."},
		{"gfx906", "occupancy=10 vgprs=200", "occupancy=9 vgprs=200", engine.Listing{}, "Occupancy fell from 10 to 9 waves."},
		{"gfx906", "vgpr_spills=0 scratch_bytes=0", "vgpr_spills=2 scratch_bytes=8", engine.Listing{}, "VGPR spills rose from 0 to 2."},
		{"gfx999", "reported_occupancy=16", "reported_occupancy=8", engine.Listing{}, "The engine's own figure, reported_occupancy, fell from 16 to 8 (bench has no model of gfx999)."},
		{"gfx999", "reported_occupancy=8 vgpr_spills=0", "reported_occupancy=9 vgpr_spills=2", engine.Listing{}, "rose from 8 to 9 (bench has no model of gfx999); VGPR spills rose from 0 to 2."},
		{"gfx906", "vgprs=3", "vgprs=3", engine.Listing{}, "Nothing changed: the figures and the code are the same."},
	} {
		run := record.Run{Depth: engine.Full}
		e := fromListings(run, run, Pair{row(c.target, "a.ll", "f", c.base), row(c.target, "a.ll", "f", c.head)}, nil, &store.KeptListing{Listing: c.listing})
		if got := e.Cause; !strings.HasSuffix(got, c.want) {
			t.Errorf("got %q\nwant %q", got, c.want)
		}
	}
}

func TestReportedOccupancyIsShownOnlyWithoutAModel(t *testing.T) {
	for target, want := range map[string]bool{"gfx999": true, "gfx906": false} {
		run := record.Run{Depth: engine.Full}
		same := row(target, "a.ll", "f", "reported_occupancy=8 vgprs=3")
		e := fromListings(run, run, Pair{same, same}, nil, nil)
		if strings.Contains(e.HTML(true), "reported_occupancy") != want {
			t.Errorf("for %s, got\n%s", target, e.HTML(true))
		}
	}
}

func TestFind(t *testing.T) {
	const long = "_ZN7rocprim6detail25fill_unique_counts_kernelILj256ELj10EPjNS_8equal_toIjEEEEvT1_mS2_T2_jS2_S2_"
	const good, bad = "occupancy=8", "occupancy=7"
	var base, head []record.Row
	for _, r := range [][4]string{
		{"gfx906", "a/x.ll", "one", bad}, {"gfx90a", "a/x.ll", "one", good}, {"gfx906", "b/x.ll", "one", good},
		{"gfx906", "a/x.ll", "two", bad}, {"gfx90a", "a/x.ll", "two", bad},
		{"gfx906", "a/x.ll", "same", good}, {"gfx906", "b/x.ll", "same", good}, {"gfx906", "a/x.ll", long, good},
	} {
		base, head = append(base, row(r[0], r[1], r[2], good)), append(head, row(r[0], r[1], r[2], r[3]))
	}
	base = append(base, row("gfx906", "c.ll", "lost", good))
	head = append(head, record.Row{Target: "gfx906", File: "c.ll", Function: engine.Function{Status: engine.Crashed}})

	for q, want := range map[Query]string{
		{"one", ""}: "gfx906 a/x.ll ok;", {"one", "b/*"}: "gfx906 b/x.ll ok;", {"b/x.ll:one", ""}: "gfx906 b/x.ll ok;",
		{"two", ""}: "gfx906 a/x.ll ok;gfx90a a/x.ll ok;", {"lost", ""}: "gfx906 c.ll crashed;",
		{"same", ""}: "fits 2 functions", {"sane", ""}: "the nearest is a/x.ll:same", {"equal_to", ""}: "neither run",
		{"fill_unique_counts_kernel", ""}: "gfx906 a/x.ll ok;", {"x.ll:rocprim::detail::fill_unique_counts_kernel", ""}: "gfx906 a/x.ll ok;",
		{reports.ShortenFunction(long, reports.RoomyName), ""}: "gfx906 a/x.ll ok;",
	} {
		pairs, _, err := Find(base, head, q)
		got := ""
		for _, p := range pairs {
			got += fmt.Sprint(p.Target(), " ", p.File(), " ", p.Head.Status, ";")
		}
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %q, %v; want %q", q, got, err, want)
		}
	}
}

func TestTextFromUsersStaysText(t *testing.T) {
	const hostile = "<script>```\x1b@all"
	kept := func(code string) *store.KeptListing {
		return &store.KeptListing{Listing: engine.Listing{Code: code + hostile, Scheduled: "bb.0:\n  %1:vgpr_32 = COPY &\"" + hostile + "\"\n"}}
	}
	run := record.Run{Depth: engine.Full, Name: hostile}
	e := fromListings(run, run, Pair{row("gfx906", hostile, hostile, "vgprs=1"), row("gfx906", hostile, hostile, "vgprs=2")}, kept("a"), kept("b"))
	if page := e.HTML(true); strings.Contains(page, "<script") || !strings.Contains(page, "<svg") || !strings.Contains(page, "<ins>+  b&lt;script") {
		t.Errorf("got\n%s", page)
	}
	var out strings.Builder
	if err := reports.WriteExplanations(&out, reports.Markdown, []reports.Explanation{e}, false); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); strings.Contains(text, "\x1b") || !strings.Contains(text, "\n````diff\n") || strings.Contains(text[:strings.Index(text, "diff\n")], "<script") {
		t.Errorf("got\n%s", text)
	}
}

// A row from before the launch was known is explained under the launch of the other side.
func TestAChangeOfModelIsNoCause(t *testing.T) {
	var old engine.Values
	for m, value := range map[engine.Metric]int64{engine.Occupancy: 4, engine.VGPRs: 115, engine.AGPRs: 0, engine.SGPRs: 34, engine.LDSBytes: 0} {
		old.Set(m, value)
	}
	target, _ := targets.Lookup("gfx942")
	launch := targets.Launch{Workgroup: 256, LDS: 20480}
	current := old
	current.SetLaunch(launch)
	current.SetOccupancy(engine.Model{Target: target, Attributes: targets.Attributes{HSA: true, Launch: launch}, Depth: engine.Full})
	rowOf := func(values engine.Values) record.Row {
		return record.Row{Target: "gfx942", Function: engine.Function{Name: "k", Status: engine.OK, Values: values}}
	}
	e := fromListings(record.Run{}, record.Run{}, Pair{rowOf(old), rowOf(current)}, nil, nil)
	if strings.Contains(e.Cause, "fell") || !strings.Contains(strings.Join(e.Notes, " "), "stored with an occupancy of 4") {
		t.Errorf("the cause is %q, with the notes %q", e.Cause, e.Notes)
	}
}
func TestATailCallIsACallAndAReturnIsNot(t *testing.T) {
	const address = "s_add_u32 s16, s16, g@rel32@lo+4\n"
	for code, want := range map[string]bool{
		address + "s_swappc_b64 s[30:31], s[16:17]": true,
		address + "s_setpc_b64 s[16:17]":            true,
		address + "s_setpc_b64 s[30:31]":            false,
		"s_setpc_b64 s[4:5]":                        false,
	} {
		if got := makesCalls(code); got != want {
			t.Errorf("makesCalls(%q) = %v", code, got)
		}
	}
}
