package llc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

const emptyKernel = "define amdgpu_kernel void @k() #0 {\n  ret void\n}\nattributes #0 = { nounwind }\n"

func withAttributes(attributes string) string {
	return strings.Replace(emptyKernel, "nounwind", attributes, 1)
}

func open(t testing.TB, command string) *Engine {
	t.Helper()
	e, err := Open(t.Context(), command, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func eachVersion(t *testing.T, test func(*testing.T, *Engine)) {
	for _, version := range []int{15, 16, 19, 22} {
		t.Run(strconv.Itoa(version), func(t *testing.T) { test(t, open(t, testenv.LLC(t, version))) })
	}
}

func options(t testing.TB, target string) engine.Options {
	t.Helper()
	found, err := targets.Lookup(target)
	if err != nil {
		t.Fatal(err)
	}
	return engine.Options{Target: found, Depth: engine.Full, Remats: true, Timeout: time.Minute, Memory: 4 << 30}
}

func measure(t testing.TB, e *Engine, format engine.Format, text string, opts engine.Options) engine.Result {
	t.Helper()
	result, err := e.Measure(t.Context(), engine.Input{Name: "dir/-odd name.x", Format: format, Content: []byte(text)}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expect checks a function against text such as "vgprs=70 occupancy=?".
func expect(t *testing.T, result engine.Result, name, want string) {
	t.Helper()
	i := slices.IndexFunc(result.Functions, func(f engine.Function) bool { return f.Name == name })
	if i < 0 {
		t.Fatalf("no function %q in %+v", name, result.Functions)
	}
	f := result.Functions[i]
	got := []string{"status=" + string(f.Status)}
	for _, m := range engine.ExactMetrics() {
		if value, known := f.Values.Get(m); known {
			got = append(got, fmt.Sprint(m, "=", value))
		} else {
			got = append(got, m.String()+"=?")
		}
	}
	for item := range strings.FieldsSeq(want) {
		if !slices.Contains(got, item) {
			t.Errorf("%s: want %s in %v %s", name, item, got, f.Reason)
		}
	}
}

func expectProblem(t *testing.T, result engine.Result, status engine.Status, reason string) {
	t.Helper()
	if f := result.Functions[0]; len(result.Functions) != 1 || f.Status != status || !strings.Contains(f.Reason, reason) || f.Values != (engine.Values{}) {
		t.Errorf("want %s with %q, got %+v", status, reason, result.Functions)
	}
}

func sampleText(t testing.TB, name string) string {
	dir := t.TempDir()
	if err := sample.Write(dir); err != nil {
		t.Fatal(err)
	}
	return testenv.ReadFile(t, filepath.Join(dir, name))
}

func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "wrapper")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestKernelsAndFunctions(t *testing.T) {
	eachVersion(t, func(t *testing.T, e *Engine) {
		result := measure(t, e, engine.IR, testenv.ReadFile(t, "testdata/calls.ll"), options(t, "gfx906"))
		expect(t, result, "caller", "status=ok vgprs=70 agprs=0 occupancy=3 reported_occupancy=3 vgpr_spills=0 remats=0 lds_bytes=0")
		expect(t, result, "a helper", "status=ok vgprs=70 occupancy=? reported_occupancy=? vgpr_spills=0 sgpr_spills=? lds_bytes=? remats=0")
		expect(t, result, "__unnamed_1", "status=ok vgprs=33 occupancy=7 sgpr_spills=0")
	})
}

func TestOccupancyDoesNotFollowTheVersionsFormula(t *testing.T) {
	for version, reported := range map[int]string{19: "8", 22: "10"} {
		result := measure(t, open(t, testenv.LLC(t, version)), engine.IR, emptyKernel, options(t, "gfx900"))
		expect(t, result, "k", "occupancy=10 reported_occupancy="+reported)
	}
}

func TestShadersAndWaveSizes(t *testing.T) {
	const shader = "define amdgpu_ps void @ps() {\n  call void asm sideeffect \"\", \"~{v99}\"()\n  ret void\n}\n"
	eachVersion(t, func(t *testing.T, e *Engine) {
		expect(t, measure(t, e, engine.IR, shader, options(t, "gfx1030")), "ps", "vgprs=100 occupancy=9 vgpr_spills=0")
		wave64 := open(t, e.path+" -mattr=+wavefrontsize64")
		expect(t, measure(t, wave64, engine.IR, shader, options(t, "gfx1030")), "ps", "occupancy=4")
		mesa := "target triple = \"amdgcn--\"\ndefine void @f() {\n  ret void\n}\n"
		expect(t, measure(t, e, engine.IR, mesa, options(t, "gfx906")), "f", "vgpr_spills=0 sgpr_spills=0 occupancy=?")
	})
}

func TestSpillsAreThoseOfTheMetadata(t *testing.T) {
	text := strings.ReplaceAll(sampleText(t, "sgemm.ll"), `"amdgpu-flat`, `"amdgpu-num-vgpr"="32" "amdgpu-flat`)
	eachVersion(t, func(t *testing.T, e *Engine) {
		asm, _, _ := testenv.RunLLC(e.path, text, "-mcpu=gfx906")
		var printed, measured int64
		for _, rest := range strings.Split(asm, ".vgpr_spill_count: ")[1:] {
			n, _ := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
			printed += n
		}
		for _, f := range measure(t, e, engine.IR, text, options(t, "gfx906")).Functions {
			n, _ := f.Values.Get(engine.VGPRSpills)
			measured += n
		}
		if measured != printed || printed == 0 {
			t.Errorf("measured %d spills, and llc printed %d", measured, printed)
		}
	})
}

func TestEveryWayOfMeasuringAgrees(t *testing.T) {
	text := sampleText(t, "sgemm.ll")
	e, opts := open(t, testenv.LLC(t, 22)), options(t, "gfx906")
	dumped := measure(t, e, engine.IR, text, opts)
	if !slices.ContainsFunc(dumped.Functions, func(f engine.Function) bool { n, _ := f.Values.Get(engine.Remats); return n > 0 }) {
		t.Fatal("the sample has no remat to count")
	}
	opts.Timings = 2
	timed := measure(t, e, engine.IR, text, opts)
	e.hasDiff = false
	withoutDiff := measure(t, e, engine.IR, text, opts)
	if !slices.Equal(dumped.Functions, timed.Functions) || !slices.Equal(dumped.Functions, withoutDiff.Functions) {
		t.Errorf("results differ:\n%+v\n%+v\n%+v", dumped, timed, withoutDiff)
	}
	if len(dumped.Samples) != 0 || len(timed.Samples) != 2 {
		t.Errorf("%d samples with dumps, and %d of 2 without", len(dumped.Samples), len(timed.Samples))
	}
	opts.Remats = false
	expect(t, measure(t, e, engine.IR, text, opts), "sgemm_8x4", "status=ok remats=?")
}

func TestCodeHashIgnoresNeighbours(t *testing.T) {
	e, text := open(t, testenv.LLC(t, 22)), sampleText(t, "sgemm.ll")
	hashes := func(text string) (list []string) {
		for _, f := range measure(t, e, engine.IR, text, options(t, "gfx906")).Functions {
			list = append(list, f.CodeHash)
		}
		return list
	}
	alone := hashes(text)
	after := hashes(strings.Replace(text, "\ndefine ", "\ndefine void @first() {\n  ret void\n}\ndefine ", 1))
	if !slices.Equal(alone, after[1:]) || after[0] == after[1] {
		t.Errorf("%v, and after another function %v", alone, after)
	}
}

func TestBadInput(t *testing.T) {
	eachVersion(t, func(t *testing.T, e *Engine) {
		for _, c := range []struct {
			format       engine.Format
			text, reason string
		}{
			{engine.IR, " \n", "the file is empty"},
			{engine.IR, "declare void @f()\n", "defines no function"},
			{engine.IR, "\x7fELF\x00", "binary data"},
			{engine.IR, "define void @f() {\n  ret vo", "line 2, column 7: expected type"},
			{engine.IR, "target triple = \"x86_64-linux-gnu\"\n" + emptyKernel, "is for x86_64-linux-gnu"},
			{engine.IR, withAttributes(`"target-features"="+invented"`), "not a recognized feature"},
			{engine.IR, withAttributes(`"target-features"="+wavefrontsize32"`), ""},
			{engine.Bitcode, "text", "not LLVM bitcode"},
			{engine.MIR, "# nothing\n", "no machine function"},
			{engine.MIR, "name: f\nbody: |\n  bb.0:\n    %0 = ", "line 4, column 10: expected an opcode"},
			{engine.MIR, "name: f\nbody: |\n  bb.0:\n    S_INVENTED\n", "line 4, column 5: unknown machine instruction name"},
			{engine.MIR, "name: f\nbody: |\n  bb.0:\n    %0:_(s32) = G_IMPLICIT_DEF\n", "--depth sched"},
			{engine.MIR, "name: f\ntracksRegLiveness: true\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n    S_ENDPGM 0\n", "isEntryFunction"},
		} {
			expectProblem(t, measure(t, e, c.format, c.text, options(t, "gfx906")), engine.Failed, c.reason)
		}
	})
	expectProblem(t, measure(t, open(t, testenv.LLC(t, 19)), engine.IR, emptyKernel, options(t, "gfx1250")), engine.Failed, "not a recognized processor")
}

func TestCallerOfRemovedFunctionFails(t *testing.T) {
	text := "define internal void @f() noinline \"target-features\"=\"+wavefrontsize32\" {\n  call void asm sideeffect \"\", \"\"()\n  ret void\n}\n" +
		"define amdgpu_kernel void @caller() {\n  call void @f()\n  ret void\n}\n" + emptyKernel
	result := measure(t, open(t, testenv.LLC(t, 22)), engine.IR, text, options(t, "gfx906"))
	expect(t, result, "f", "status=failed")
	expect(t, result, "caller", "status=failed vgprs=?")
	expect(t, result, "k", "status=ok")
}

func assemble(t *testing.T, text string) string {
	cmd := exec.Command(testenv.Tool(t, "llvm-as", 19), "-o", "-")
	cmd.Stdin = strings.NewReader(text)
	bitcode, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(bitcode)
}

func TestBitcode(t *testing.T) {
	e, opts := open(t, testenv.LLC(t, 22)), options(t, "gfx906")
	for _, text := range []string{testenv.ReadFile(t, "testdata/calls.ll"), withAttributes(`"amdgpu-waves-per-eu"="4,4"`)} {
		got, want := measure(t, e, engine.Bitcode, assemble(t, text), opts), measure(t, e, engine.IR, text, opts)
		if !slices.Equal(got.Functions, want.Functions) || got.Functions[0].Status != engine.OK {
			t.Errorf("bitcode gives %+v, and its text %+v", got, want)
		}
	}
	expectProblem(t, measure(t, e, engine.Bitcode, assemble(t, "target triple = \"nvptx64\"\n"), opts), engine.Failed, "is for nvptx64")
	expectProblem(t, measure(t, e, engine.Bitcode, assemble(t, emptyKernel)[:400], opts), engine.Failed, "")
}

func TestPinnedFiles(t *testing.T) {
	e := open(t, testenv.LLC(t, 22))
	pinned := withAttributes(`"target-cpu"="fiji"`)
	for format, text := range map[engine.Format]string{
		engine.IR: pinned, engine.Bitcode: assemble(t, pinned), engine.MIR: lower(t, e, emptyKernel, "fiji"),
	} {
		expect(t, measure(t, e, format, text, options(t, "gfx803")), "k", "occupancy=10")
		opts := options(t, "gfx90a")
		expectProblem(t, measure(t, e, format, text, opts), engine.Skipped, "--retarget")
		opts.Retarget = true
		expect(t, measure(t, e, format, text, opts), "k", "occupancy=8 reported_occupancy=8")
	}
}

func TestMisbehavingEngines(t *testing.T) {
	real := testenv.LLC(t, 22)
	for _, c := range []struct {
		body   string
		status engine.Status
		reason string
	}{
		{"kill -SEGV $$", engine.Crashed, "SIGSEGV"},
		{"echo oops >&2; exit 3", engine.Crashed, "status 3: oops"},
		{"exit 0", engine.Failed, "no code"},
		{real + ` "$@"; echo 'error: late' >&2`, engine.Failed, "late"},
		{real + ` "$@" 2>/dev/null`, engine.Failed, "did not report"},
		{real + ` $(echo "$1" "$3" "$4" | sed 's/$/ -mcpu=gfx900/') -o - <<EOF` + "\n" + emptyKernel + "EOF", engine.Failed, "compiled for gfx900"},
	} {
		e := open(t, script(t, fmt.Sprintf("[ \"$1\" = --version ] && exec %s --version\n%s", real, c.body)))
		expectProblem(t, measure(t, e, engine.IR, emptyKernel, options(t, "gfx906")), c.status, c.reason)
	}

	opts := options(t, "gfx906")
	opts.Timeout = time.Millisecond
	expectProblem(t, measure(t, open(t, real), engine.IR, emptyKernel, opts), engine.Timeout, "--timeout")
	opts.Timeout, opts.Memory = time.Minute, 100<<20
	expectProblem(t, measure(t, open(t, real), engine.IR, emptyKernel, opts), engine.Crashed, "--memory")
}

func TestOpenRefuses(t *testing.T) {
	real := testenv.LLC(t, 22)
	for command, want := range map[string]string{
		"":                         "names no program",
		"llc-99":                   "not on PATH",
		"./missing":                "no such file",
		"true":                     "does not look like llc",
		script(t, "kill -ABRT $$"): "SIGABRT",
		real + " -mcpu=gfx900":     "--target",
		real + " -no-such-flag":    "no-such-flag",
		real + " 'unclosed":        "quote",
	} {
		if _, err := Open(t.Context(), command, time.Minute); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", command, err, want)
		}
	}
}

func TestFingerprint(t *testing.T) {
	real := testenv.LLC(t, 22)
	plain := open(t, real)
	if plain.identity.Opaque || plain.identity.Fingerprint == open(t, real+" -O1").identity.Fingerprint {
		t.Error("llc is no wrapper, and its flags count")
	}
	if !open(t, script(t, "exec "+real+` "$@"`)).identity.Opaque || !open(t, "env "+real).identity.Opaque {
		t.Error("scripts and other programs in front of llc are wrappers")
	}

	// Bytes after its end change a library's hash, and leave it loadable.
	library, dir := plain.files[1].path, t.TempDir()
	rebuilt := filepath.Join(dir, filepath.Base(library))
	if err := os.WriteFile(rebuilt, []byte(testenv.ReadFile(t, library)+"rebuilt"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LD_LIBRARY_PATH", dir)
	e := open(t, real)
	if e.identity.Fingerprint == plain.identity.Fingerprint {
		t.Error("another libLLVM is another engine")
	}
	if err := os.Chtimes(rebuilt, time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	_, err := e.Measure(t.Context(), engine.Input{Format: engine.IR, Content: []byte(emptyKernel)}, options(t, "gfx906"))
	if err == nil || !strings.Contains(err.Error(), "changed during the run") {
		t.Errorf("a rebuild went unnoticed: %v", err)
	}
}
