package inspect

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
	"github.com/occubench/occubench/reports"
)

var (
	small = testbuilt.Kernel{Name: "small", Live: 5}
	wide  = testbuilt.Kernel{Name: "_Z4widePf", Live: 100, Loop: true, MaxWorkgroup: 1024}
	one   = []string{"gfx900"}
)

func try(t testing.TB, r Request, paths ...string) (reports.Inspection, error) {
	t.Helper()
	e, err := built.Open(t.Context(), "built --objdump=none", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		r.Paths = append(r.Paths, Path{Path: path})
	}
	return Inspect(t.Context(), e, r)
}

func rowsOf(t testing.TB, r Request, paths ...string) []record.Row {
	t.Helper()
	inspection, err := try(t, r, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return inspection.Rows
}

var digest = regexp.MustCompile(`#[0-9a-f]{8}|[A-Z2-7]{52}`)

// wantRows takes each as "target file function status", with # for a digest or a hash.
func wantRows(t *testing.T, rows []record.Row, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		got = append(got, digest.ReplaceAllString(fmt.Sprint(row.Target, " ", row.File, " ", row.Name, " ", row.Status), "#"))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func figure(row record.Row, m engine.Metric) int64 {
	value, _ := row.Values.Get(m)
	return value
}

func TestAKernelCountsOnceUnderItsLibrary(t *testing.T) {
	dir := t.TempDir()
	both, alone := testbuilt.BundleOf(t, one, small, wide), testbuilt.BundleOf(t, one, wide)
	testbuilt.Write(t, dir, "lib/libk.so.1.2", testbuilt.Library(both, alone))
	must(t, os.Symlink("libk.so.1.2", filepath.Join(dir, "lib/libk.so")))
	shipped := rowsOf(t, Request{}, dir)

	testbuilt.Write(t, dir, "a.o", testbuilt.HostObject(both))
	testbuilt.Write(t, dir, "b.o", testbuilt.HostObject(alone))
	testbuilt.Write(t, dir, "k.a", testbuilt.Archive(testbuilt.HostObject(both)))
	testbuilt.Write(t, dir, "a-gfx900.s", testbuilt.Assembly(t, "gfx900", small, wide))
	testbuilt.Write(t, dir, "b-gfx900.s", testbuilt.Assembly(t, "gfx900", wide))
	testbuilt.Write(t, dir, "a-gfx900.bc", []byte("BC\xc0\xde"))
	must(t, os.Symlink("gone", filepath.Join(dir, "compile_commands.json")))
	rows := rowsOf(t, Request{}, dir)
	wantRows(t, rows, "gfx900 lib/libk.so _Z4widePf ok", "gfx900 lib/libk.so small ok")
	if rows[0].CodeHash != shipped[0].CodeHash || rows[0].InputHash != shipped[0].InputHash {
		t.Error("the hashes depend on what lies beside the library")
	}
	if figure(rows[0], engine.LoopSpills) == 0 {
		t.Error("the assembly's figures were not used")
	}
	wantRows(t, rowsOf(t, Request{Include: []string{"*.o"}, Functions: []string{"wide(float*)"}}, dir), "gfx900 a.o _Z4widePf ok", "gfx900 b.o _Z4widePf ok")
}

func TestEachLibraryKeepsItsKernels(t *testing.T) {
	dir, library := t.TempDir(), testbuilt.LibraryOf(t, one, small)
	for _, name := range []string{"liba.so.1", "install/liba.so.1.2", "libb.so.1", "libb.so.1.2"} {
		testbuilt.Write(t, dir, name, library)
	}
	testbuilt.Write(t, dir, "k.s", testbuilt.Assembly(t, "gfx900", small))
	testbuilt.Write(t, dir, "liba.so", library[:len(library)-1])
	wantRows(t, rowsOf(t, Request{}, dir), "gfx900 liba.so  failed", "gfx900 liba.so.1 small ok", "gfx900 libb.so.1 small ok")
}

func TestFilesOfOneFormKeepTheirKernelsUnlessTheyShareAName(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.hsaco", "b.hsaco", "install/a.co"} {
		testbuilt.Write(t, dir, name, testbuilt.Object(t, "gfx900", small))
	}
	for _, name := range []string{"a.s", "b.s", "other.s"} {
		testbuilt.Write(t, dir, name, testbuilt.Assembly(t, "gfx900", small))
	}
	rows := rowsOf(t, Request{}, dir)
	wantRows(t, rows, "gfx900 b.hsaco small ok", "gfx900 install/a.co small ok")
	for _, row := range rows {
		if !row.Values.Knows(engine.ReportedOccupancy) {
			t.Errorf("%s has no figures from its assembly", row.File)
		}
	}
	wantRows(t, rowsOf(t, Request{Include: []string{"a.s", "b.s"}}, dir), "gfx900 a.s small ok", "gfx900 b.s small ok")
}

func TestStaleAssemblyIsAnotherKernel(t *testing.T) {
	dir, edited := t.TempDir(), small
	edited.Loop = true
	testbuilt.Write(t, dir, "k.hsaco", testbuilt.Object(t, "gfx900", edited))
	testbuilt.Write(t, dir, "k.s", testbuilt.Assembly(t, "gfx900", small))
	wantRows(t, rowsOf(t, Request{}, dir), "gfx900 k.hsaco small ok", "gfx900 k.s small ok")
}

func TestTwins(t *testing.T) {
	other := small
	other.Live++
	a, b := testbuilt.BundleOf(t, one, small, wide), testbuilt.BundleOf(t, one, other)
	inspection, err := try(t, Request{Include: []string{"libk.so"}}, testbuilt.Write(t, t.TempDir(), "libk.so", testbuilt.Library(a, b, a)))
	must(t, err)
	wantRows(t, inspection.Rows, "gfx900 libk.so _Z4widePf ok", "gfx900 libk.so# small ok", "gfx900 libk.so# small ok")
	testenv.WantText(t, strings.Join(inspection.Warnings, "\n"), "2 kernels share", "twins")
	if reordered := rowsOf(t, Request{}, testbuilt.Write(t, t.TempDir(), "libk.so", testbuilt.Library(b, a))); !slices.Equal(reordered, inspection.Rows) {
		t.Error("the rows depend on the order of linking")
	}
}

func TestTargetsAndDamage(t *testing.T) {
	dir := t.TempDir()
	library := testbuilt.LibraryOf(t, []string{"gfx90a:xnack+", "gfx90a:xnack-", "gfx900"}, small)
	good := testbuilt.Write(t, dir, "good.so", library)
	wantRows(t, rowsOf(t, Request{Targets: []string{"gfx90a"}}, good), "gfx90a:xnack+ good.so small ok", "gfx90a:xnack- good.so small ok")
	_, err := try(t, Request{Targets: []string{"gfx900", "gfx942"}}, good)
	testenv.WantError(t, err, "no kernel for gfx942", "gfx900, gfx90a:xnack+, gfx90a:xnack-")
	_, err = try(t, Request{Functions: []string{"large"}}, good)
	testenv.WantError(t, err, `--function "large"`)
	_, err = try(t, Request{}, t.TempDir())
	testenv.WantError(t, err, "found no AMDGPU kernel")

	cut := testbuilt.Write(t, dir, "cut.so", library[:100])
	wantRows(t, rowsOf(t, Request{}, cut), "unknown cut.so  failed")
	wantRows(t, rowsOf(t, Request{Targets: []string{"gfx90a:xnack-", "gfx942"}}, dir),
		"gfx90a:xnack- cut.so  failed", "gfx90a:xnack- good.so small ok", "gfx942 cut.so  failed")

	// What is left of a library is read, and it fails on every target that it had.
	whole := testbuilt.Library(testbuilt.BundleOf(t, one, small), testbuilt.BundleOf(t, []string{"gfx1100"}, wide))
	rows := rowsOf(t, Request{}, testbuilt.Write(t, dir, "cut.so", whole[:len(whole)-1000]))
	wantRows(t, rows, "gfx1100 cut.so  failed", "gfx900 cut.so  failed", "gfx900 cut.so small ok")
	wantRows(t, record.Top(rows, 0), "gfx1100 cut.so  failed", "gfx900 cut.so  failed")
}

func TestTritonCache(t *testing.T) {
	const name = "cache/small(warps=4,stages=2,tile=64x64x64,types=f16"
	root := t.TempDir()
	cache := filepath.Join(root, "cache")
	entry := testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: small, Shared: 20000})
	testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: small, Shared: 20000, Options: map[string]any{"hash": "again"}})
	testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: small, Options: map[string]any{"kpack": 2}})
	testbuilt.Write(t, cache, "LAUNCHER/__triton_launcher.so", testbuilt.Library())
	rows := rowsOf(t, Request{}, root)
	wantRows(t, rows, "gfx942 "+name+") small ok", "gfx942 "+name+",kpack=2) small ok")
	if figure(rows[0], engine.Occupancy) != 3 || figure(rows[0], engine.Workgroup) != 256 || figure(rows[1], engine.Occupancy) != 8 {
		t.Errorf("the launch was not applied: %v", rows)
	}
	wantRows(t, rowsOf(t, Request{Include: []string{"*kpack=2*"}}, root), "gfx942 "+name+",kpack=2) small ok")
	lone := rowsOf(t, Request{}, filepath.Join(entry, "small.hsaco"))
	if lone[0].File != "small.hsaco" || figure(lone[0], engine.Occupancy) != 3 {
		t.Errorf("a lone file gave %v", lone)
	}
	rules := launch.Rules{{File: "*(warps=4,*", Launch: engine.Launch{LDS: 65536, StatesLDS: true}}}
	if ruled := rowsOf(t, Request{Paths: []Path{{Path: cache, Rules: rules}}}); figure(ruled[0], engine.Occupancy) != 1 {
		t.Errorf("[[launch]] was not applied: %v", ruled)
	}

	// The same code with another launch is a twin.
	testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: small, Shared: 16})
	wantRows(t, rowsOf(t, Request{}, root), "gfx942 "+name+")# small ok", "gfx942 "+name+")# small ok", "gfx942 "+name+",kpack=2) small ok")
}

func TestDamagedTritonEntries(t *testing.T) {
	const entry = "gfx942 small(warps=4,stages=2,tile=64x64x64,types=f16) "
	damaged := func(content string, extensions ...string) []record.Row {
		cache := t.TempDir()
		dir := testbuilt.WriteTriton(t, cache, testbuilt.Triton{Kernel: small})
		for _, extension := range extensions {
			must(t, os.Remove(filepath.Join(dir, "small"+extension)))
			if content != "" {
				testbuilt.Write(t, dir, "small"+extension, []byte(content))
			}
		}
		return rowsOf(t, Request{}, cache)
	}
	wantRows(t, damaged("\x7fELF", ".hsaco"), entry+" failed", entry+"small ok")
	wantRows(t, damaged("", ".hsaco", ".amdgcn"), entry+" failed")
	wantRows(t, damaged("{", ".json"), "gfx942 #/small.amdgcn  failed", "gfx942 #/small.hsaco  failed")
	rows := damaged("", ".json")
	wantRows(t, rows, "gfx942 #/small.hsaco small ok")
	if !rows[0].Values.Marked(engine.OccupancyIsCeiling) {
		t.Error("without its launch file, the occupancy is no ceiling")
	}
}

func TestSeveralPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"old/k.co", "new/k.co", "other.co"} {
		testbuilt.Write(t, ".", name, testbuilt.Object(t, "gfx900", small))
	}
	wantRows(t, rowsOf(t, Request{}, "old", "other.co"), "gfx900 k.co small ok", "gfx900 other.co small ok")
	wantRows(t, rowsOf(t, Request{}, "old", "new/k.co"), "gfx900 new/k.co small ok", "gfx900 old/k.co small ok")
}

func TestTheBudgetForDisassembly(t *testing.T) {
	path := testbuilt.Write(t, t.TempDir(), "k.co", testbuilt.Object(t, "gfx900", wide))
	e, err := built.Open(t.Context(), "built --objdump="+testenv.Tool(t, "llvm-objdump", 22), 0)
	must(t, err)
	for _, c := range []struct {
		request Request
		want    bool
	}{{Request{Needs: []engine.Metric{engine.VGPRs}}, false}, {Request{Needs: []engine.Metric{engine.LoopSpills}}, true}} {
		c.request.Paths, c.request.budget = []Path{{Path: path}}, 100
		inspection, err := Inspect(t.Context(), e, c.request)
		must(t, err)
		warned := strings.Contains(strings.Join(inspection.Warnings, "\n"), "--disassemble")
		if inspection.Rows[0].Values.Knows(engine.LoopSpills) != c.want || warned == c.want {
			t.Errorf("%v: got %v, %q", c.request.Needs, inspection.Rows[0], inspection.Warnings)
		}
	}
}

func TestReferenceTritonCaches(t *testing.T) {
	root := testenv.Corpus(t, "triton-caches")
	expected := testenv.ParseCSV(t, testenv.ReadFile(t, filepath.Join(root, "expected.csv")))
	for _, want := range expected {
		rows := rowsOf(t, Request{}, filepath.Join(root, want["cache"], want["entry"]))
		if len(rows) != 1 || rows[0].Target != want["target"] || rows[0].Name != want["function"] {
			t.Fatalf("%s: %v", want["entry"], rows)
		}
		want["dynamic_lds_bytes"] = want["dynamic_lds"]
		for _, m := range engine.ExactMetrics() {
			if figure, stated := want[m.String()]; stated && reports.Figure(rows[0].Values, m) != figure {
				t.Errorf("%s: %s is %s, want %s", want["entry"], m, reports.Figure(rows[0].Values, m), figure)
			}
		}
	}
	before, after := rowsOf(t, Request{}, filepath.Join(root, "before")), rowsOf(t, Request{}, filepath.Join(root, "after"))
	if len(before)+len(after) != len(expected) || !slices.EqualFunc(before, after, func(a, b record.Row) bool { return a.Key() == b.Key() }) {
		t.Error("the edit has renamed an entry")
	}
}
