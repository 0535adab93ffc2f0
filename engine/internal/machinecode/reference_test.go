package machinecode

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/mca"
)

// tritonKernels lists a sample of the corpus. Each file lies in a folder named after its processor.
func tritonKernels(t testing.TB) []string {
	paths, err := filepath.Glob(filepath.Join(testenv.Corpus(t, "triton"), "*", "*.llir"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no kernels: %v", err)
	}
	return testenv.Sample(paths, 13)
}

func processorOf(path string) string { return filepath.Base(filepath.Dir(path)) }

// compile returns the assembly of a file's only function, and all the assembly.
func compile(t testing.TB, path string, flags ...string) (code, all string, err error) {
	flags = append([]string{"-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + processorOf(path)}, flags...)
	all, _, err = testenv.RunLLC(testenv.LLC(t, 22), testenv.ReadFile(t, path), flags...)
	code, _, _ = strings.Cut(all, "\n.Lfunc_end")
	return code, all, err
}

// TestRatiosAgreeWithMCA compiles each Triton kernel with llc 22, plainly and with a flag that changes the
// schedule. The ratio of the two loop_cycles must be within 5% of llvm-mca's ratio for the same matrix loops.
// It takes ratios because those are what a gate judges.
func TestRatiosAgreeWithMCA(t *testing.T) {
	heads := []string{"-enable-misched=0"}
	if os.Getenv("BENCH_TEST_FULL") != "" {
		heads = append(heads, "-amdgpu-use-amdgpu-trackers", "-amdgpu-sched-strategy=max-ilp", "-amdgpu-sched-strategy=max-memory-clause")
	}
	var pairs, agreeing int
	var worst float64
	for _, path := range tritonKernels(t) {
		base, found := shareOfMCA(t, path)
		if !found {
			continue
		}
		for _, flag := range heads {
			head, found := shareOfMCA(t, path, flag)
			if !found {
				continue
			}
			difference := math.Abs(head/base - 1)
			worst = max(worst, difference)
			pairs++
			if difference <= 0.05 {
				agreeing++
			}
		}
	}
	t.Logf("%d of %d ratios are within 5%%; the worst is off by %.2f%%", agreeing, pairs, 100*worst)
	if pairs == 0 || 10*agreeing < 9*pairs {
		t.Error("want nine of ten")
	}
}

// shareOfMCA returns loop_cycles over llvm-mca's figure, if the kernel has a matrix
// loop and both llc and llvm-mca get through it.
func shareOfMCA(t *testing.T, path string, flags ...string) (share float64, found bool) {
	code, _, err := compile(t, path, flags...)
	if err != nil {
		t.Logf("%s %v: %v", filepath.Base(path), flags, err)
		return 0, false
	}
	body := mca.MatrixLoop(code)
	if body == nil {
		return 0, false
	}
	theirs, err := mca.Trip(t, processorOf(path), body)
	if err != nil {
		t.Logf("%s %v: %v", filepath.Base(path), flags, err)
		return 0, false
	}
	ours := figure(measure(code, target(t, processorOf(path))), engine.LoopCycles)
	return float64(ours) / theirs, true
}

func TestSpillsAgreeWithMetadata(t *testing.T) {
	for _, path := range tritonKernels(t) {
		code, all, err := compile(t, path)
		if err != nil {
			t.Fatal(err)
		}
		f := read(code, target(t, processorOf(path)))
		f.markSpills()
		var sgprs, vgprs int
		for _, in := range f.code {
			switch {
			case in.spill && in.Opcode == "v_writelane_b32":
				sgprs++
			case in.spill && strings.Contains(in.Opcode, "store"):
				vgprs += int(accessBytes(in.Opcode)) / 4
			}
		}
		vgprs += len(spillToAGPR.FindAllString(code, -1))
		got := [2]int{sgprs, vgprs}
		want := [2]int{numberIn(all, `sgpr_spill_count: +(\d+)`), numberIn(all, `vgpr_spill_count: +(\d+)`)}
		if got != want {
			t.Errorf("%s: %v SGPRs and VGPRs are spilled, want %v", path, got, want)
		}
	}
}

var spillToAGPR = regexp.MustCompile(`v_accvgpr_write_b32 .*Reload Reuse`)

func numberIn(text, pattern string) int {
	n, _ := strconv.Atoi(regexp.MustCompile(pattern).FindStringSubmatch(text)[1])
	return n
}

// The padding after the header of a kernel with preloaded arguments is no part of its code.
var preloadPadding = regexp.MustCompile(`(?m)(\ts_nop 0 .*\n)+\n[0-9a-f]+ <L0>:`)

func TestDisassemblyGivesTheSameFigures(t *testing.T) {
	for _, path := range tritonKernels(t) {
		code, all, err := compile(t, path)
		if err != nil {
			t.Fatal(err)
		}
		processor := processorOf(path)
		disassembly := disassemble(t, all, processor)
		if strings.Contains(code, "s_branch .LBB0_0") {
			disassembly = preloadPadding.ReplaceAllString(disassembly, "<L0>:")
		}
		ours, theirs := measure(code, target(t, processor)), measure(disassembly, target(t, processor))
		if lines := int64(strings.Count(disassembly, "// 0000")); figure(ours, engine.Instructions) != lines {
			t.Errorf("%s: %d instructions, but llvm-objdump has %d", path, figure(ours, engine.Instructions), lines)
		}
		for _, m := range append(metricOfKind[:], engine.LoopCopies, engine.LoopCycles) {
			if figure(ours, m) != figure(theirs, m) {
				t.Errorf("%s: %v is %d, but %d in the disassembly", path, m, figure(ours, m), figure(theirs, m))
			}
		}
	}
}

// disassemble returns llvm-objdump's lines for a kernel, without the padding after it.
func disassemble(t *testing.T, assembly, processor string) string {
	object := filepath.Join(t.TempDir(), "kernel.o")
	assembler := exec.Command(testenv.Tool(t, "llvm-mc", 22), "-triple=amdgcn-amd-amdhsa", "-mcpu="+processor, "-filetype=obj", "-o", object)
	assembler.Stdin = strings.NewReader(assembly)
	if out, err := assembler.CombinedOutput(); err != nil {
		t.Fatalf("llvm-mc: %v\n%s", err, out)
	}
	out, err := exec.Command(testenv.Tool(t, "llvm-objdump", 22), "-d", "--symbolize-operands", object).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(out), ">:\n")
	return trailingPadding.ReplaceAllString(text, "")
}

var trailingPadding = regexp.MustCompile(`(\t(s_nop 0|s_code_end) .*\n)+$`)

// BenchmarkMeasure reports the time for all figures, est_cycles among them, as a share of llc's.
func BenchmarkMeasure(b *testing.B) {
	paths := tritonKernels(b)
	var codes []string
	start := time.Now()
	for _, path := range paths {
		code, _, err := compile(b, path)
		if err != nil {
			b.Fatal(err)
		}
		codes = append(codes, code)
	}
	compiling := time.Since(start)
	for b.Loop() {
		for i, code := range codes {
			measure(code, target(b, processorOf(paths[i])))
		}
	}
	b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/compiling.Seconds(), "%llc")
}
