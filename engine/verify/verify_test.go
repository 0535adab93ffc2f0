package verify_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/mirgen"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

func files(before, after string) ([]verify.Result, error) {
	target, err := targets.Lookup("gfx908")
	if err != nil {
		return nil, err
	}
	return verify.Files(verify.Source{Name: "before.mir", Text: before}, verify.Source{Name: "after.mir", Text: after}, target)
}

// faults returns the faults of all functions.
func faults(t testing.TB, before, after string) (list []verify.Fault) {
	t.Helper()
	results, err := files(before, after)
	if err != nil || len(results) == 0 {
		t.Fatalf("%d results, %v", len(results), err)
	}
	for _, result := range results {
		if result.Fault != nil {
			list = append(list, *result.Fault)
		}
	}
	return list
}

// check returns the first fault, or nil.
func check(t testing.TB, before, after string) *verify.Fault {
	t.Helper()
	if list := faults(t, before, after); len(list) > 0 {
		return &list[0]
	}
	return nil
}

func TestChangesOutsideTheInstructions(t *testing.T) {
	const before = `--- |
  @g = global i32 1
...
---
name: f
alignment: 4
stack:
  - { id: 0, size: 4 }
machineFunctionInfo:
  ldsSize: 8
  occupancy: 4
body: |
  bb.0:
    successors: %bb.1
    liveins: $sgpr0
  bb.1:
    %0:sreg_32 = COPY $sgpr0
...
`
	for _, c := range []struct{ old, new, cause string }{
		{"occupancy: 4", "occupancy: 5", ""},
		{"alignment: 4", "alignment:    4 # the same", ""},
		{"  @g", "  ; a comment\n  @g", ""},
		{"i32 1", "i32 2", "the embedded IR has changed"},
		{"name: f", "name: h", "the function is lost"},
		{"name: f", "name: h\n---\nname: f", "the function is not in the original"},
		{"alignment: 4\n", "", "'alignment' has changed"},
		{"ldsSize: 8", "ldsSize: 4", "'machineFunctionInfo' has changed"},
		{"size: 4", "size: 8", "%stack.0 has changed"},
		{"size: 4 }", "size: 4 }\n  - { id: 1, size: 4 }", "is no spill slot"},
		{"successors: %bb.1", "successors: %bb.0", "the successors of bb.0"},
		{"liveins: $sgpr0", "liveins: $sgpr1", "the live-in registers of bb.0"},
		{"COPY $sgpr0\n", "COPY $sgpr0\n  bb.2:\n", "the successors of bb.1"},
		{"%0:sreg_32", "%0:vgpr_32", "no such instruction"},
	} {
		fault := check(t, before, strings.Replace(before, c.old, c.new, 1))
		if (fault == nil) != (c.cause == "") || fault != nil && !strings.Contains(fault.Cause, c.cause) {
			t.Errorf("%q for %q: got %+v, want %q", c.new, c.old, fault, c.cause)
		}
	}
}

func TestUnreadableTextIsAnError(t *testing.T) {
	if _, err := files("name: f\n", "name: f\nbody: |\n  bb.0:\n    %0 =\n"); err == nil || !strings.HasPrefix(err.Error(), "after.mir:4:") {
		t.Errorf("got %v", err)
	}
}

func runLLC(t *testing.T, llc, input string, args ...string) string {
	t.Helper()
	output, stderr, err := testenv.RunLLC(llc, input, args...)
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, stderr)
	}
	return output
}

// passFaults verifies a pass of llc against a run of no pass, which numbers
// registers in the same way. Alias analysis is off, as MIR does not show its results.
func passFaults(t *testing.T, llc, text, processor, pass string) []verify.Fault {
	t.Helper()
	run := func(pass string) string {
		return runLLC(t, llc, text, "-x=mir", "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+processor, "-run-pass="+pass, "-amdgpu-use-aa-in-codegen=0")
	}
	return faults(t, run("none"), run(pass))
}

func TestLLVMSchedulesOfTheSampleAreProved(t *testing.T) {
	llc, dir := testenv.LLC(t, 22), t.TempDir()
	if err := sample.Write(dir); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for i, entry := range testenv.Sample(entries, 2) {
		processor := []string{"gfx906", "gfx90a", "gfx1100"}[i%3]
		text := runLLC(t, llc, testenv.ReadFile(t, filepath.Join(dir, entry.Name())), "-mcpu="+processor, "-stop-before=machine-scheduler")
		for _, fault := range passFaults(t, llc, text, processor, "machine-scheduler") {
			t.Errorf("%s on %s: %+v", entry.Name(), processor, fault)
		}
	}
}

func TestLLVMRematerializationsAreProved(t *testing.T) {
	text := testenv.ReadFile(t, testenv.Reference(t, "cases/behaviours/remat-register-budgets.mir"))
	if list := passFaults(t, testenv.LLC(t, 22), text, "gfx908", "machine-scheduler"); len(list) > 0 {
		t.Errorf("%+v", list)
	}
}

func TestSinkAcrossTemporalDivergenceByLLVM16IsCaught(t *testing.T) {
	text := testenv.ReadFile(t, testenv.Reference(t, "cases/behaviours/sink-temporal-divergence.mir"))
	if list := passFaults(t, testenv.LLC(t, 22), text, "gfx1031", "machine-sink"); len(list) > 0 {
		t.Errorf("llc-22: %+v", list)
	}
	list := passFaults(t, testenv.LLC(t, 16), text, "gfx1031", "machine-sink")
	if len(list) != 2 || !strings.Contains(list[0].Cause, "temporal divergence") || !strings.Contains(list[1].Cause, "temporal divergence") {
		t.Errorf("llc-16: %+v", list)
	}
}

func FuzzFiles(f *testing.F) {
	for _, c := range cases {
		before, _ := version(c.body, "b")
		for _, side := range []string{"g", "x"} {
			after, _ := version(c.body, side)
			f.Add(before, after)
		}
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		if _, err := files(before, after); err != nil {
			return
		}
		for _, text := range []string{before, after} {
			results, _ := files(text, text)
			for _, result := range results {
				if result.Fault != nil {
					t.Errorf("a file differs from itself: %+v", *result.Fault)
				}
			}
		}
	})
}

func BenchmarkFiles(b *testing.B) {
	features := mirgen.All()
	features.Statements = 20000
	text := mirgen.Generate(1, features)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if fault := check(b, text, text); fault != nil {
			b.Fatalf("%+v", *fault)
		}
	}
}
