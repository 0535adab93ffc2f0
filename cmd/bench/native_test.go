package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/testenv"
)

// BenchmarkNative compares the native engine with llc-22's scheduler on the same frozen
// MIR, and prints a table: occupancy, spills and llvm-mca's cycles after llc's allocator,
// and time and memory from MIR to MIR. BENCH_TEST_CORPUS names another corpus of
// FOLDER/NAME.ll, and BENCH_TEST_INCLUDE narrows the corpus to a glob.
//
// Both sides start from the frozen MIR, so both have had the round trip. The figures are static, and no
// timings of a GPU. Only kernels count, also for spills, since llc does not report all those of their callees.
// Waves are counted both as launched and as llc prints them. Cycles are those of one pass through the final
// code. For time and memory the two programs take turns, file by file, and ours includes its verifier but not
// the check by llc.
func BenchmarkNative(b *testing.B) {
	corpus, llc, mca := os.Getenv("BENCH_TEST_CORPUS"), testenv.LLC(b, 22), testenv.Tool(b, "llvm-mca", 22)
	if corpus == "" {
		corpus = testenv.Corpus(b, "kernels")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\ntarget\teffort\tkernels\thigher (by our own) / lower\tthe same, as reported\tVGPR spills\tSGPR spills\tcycles, same figures\tcycles, the rest\twaves that do not pay\tllc's time\tllc's memory")
	defer table.Flush()
	freeze := func(b *testing.B, target string) contest {
		useFreshDatabase(b)
		c := contest{B: b, frozen: b.TempDir(), target: target, llc: llc, mca: mca}
		bench(b, "lower", corpus, "--include", cmp.Or(os.Getenv("BENCH_TEST_INCLUDE"), "*/*.ll"), "--engine", llc, "--target", target, "--no-check", "-o", c.frozen)
		return c
	}
	for _, row := range [][2]string{{"gfx906", "default"}, {"gfx908", "default"}, {"gfx90a", "default"}, {"gfx1100", "default"}, {"gfx906", "max"}} {
		target, effort := row[0], row[1]
		b.Run(target+"-"+effort, func(b *testing.B) {
			c := freeze(b, target)
			for b.Loop() {
				theirs, ours := c.kernels(llc), c.kernels("native --effort="+effort+" --llc="+llc)
				cycles := "\t\t"
				if effort == "default" {
					cycles = c.compareCycles(theirs, ours)
				}
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t\t\n", target, effort, c.compareCode(theirs, ours), cycles)
			}
		})
	}
	b.Run("speed", func(b *testing.B) {
		c := freeze(b, "gfx906")
		for b.Loop() {
			fmt.Fprintf(table, "%s\tdefault\t\t\t\t\t\t\t\t\t%s\n", c.target, c.compareSpeed())
		}
	})
}

// contest is one target's part of the benchmark. Each comparison returns cells of the table.
type contest struct {
	*testing.B
	frozen, target, llc, mca string
}

// kernelRows holds a run's kernels by file and name.
type kernelRows map[[2]string]testenv.Record

func (c contest) kernels(engine string) kernelRows {
	bench(c, "run", c.frozen, "--engine", engine, "--target", c.target, "--name", "run", "--no-remats", "--no-timing", "--no-listings")
	rows := kernelRows{}
	for _, row := range testenv.ParseCSV(c, bench(c, "show", "run", "--format", "csv")) {
		if row["occupancy"] != "" {
			rows[[2]string{row["file"], row["function"]}] = row
		}
	}
	return rows
}

func (c contest) compareCode(theirs, ours kernelRows) string {
	var higher, own, lower, reportedHigher, reportedLower int
	var spills [2][2]int
	for key, base := range theirs {
		var waves [2]int
		for side, row := range []testenv.Record{base, ours[key]} {
			for column, sum := range map[string]*int{"occupancy": &waves[side], "vgpr_spills": &spills[0][side], "sgpr_spills": &spills[1][side]} {
				n, err := strconv.Atoi(row[column])
				if err != nil {
					c.Fatalf("%v has no %s: %v", key, column, row)
				}
				*sum += n
			}
		}
		if waves[1] > waves[0] {
			if higher++; ours[key]["llvm_schedule"] != "1" {
				own++
			}
		} else if waves[1] < waves[0] {
			lower++
		}
		if gain := c.figure(ours[key], "reported_occupancy") - c.figure(base, "reported_occupancy"); gain > 0 {
			reportedHigher++
		} else if gain < 0 {
			reportedLower++
		}
	}
	return fmt.Sprintf("%d\t%d (%d) / %d\t%d / %d\t%d -> %d\t%d -> %d",
		len(theirs), higher, own, lower, reportedHigher, reportedLower, spills[0][0], spills[0][1], spills[1][0], spills[1][1])
}

// compareCycles gives the geometric mean of our cycles over LLVM's, for the kernels whose
// occupancy and spills are the same on both sides, and for the others, each with the worst.
// Then it counts the kernels whose cycles rose by more than their waves.
func (c contest) compareCycles(theirs, ours kernelRows) string {
	byFile := map[string][]string{}
	for key := range theirs {
		byFile[key[0]] = append(byFile[key[0]], key[1])
	}
	ratios, scheduled := map[bool][]float64{}, filepath.Join(c.TempDir(), "scheduled.mir")
	unpaid := 0
	for file, names := range byFile {
		path := filepath.Join(c.frozen, file)
		bench(c, "schedule", path, "--target", c.target, "--passes", "schedule,remat,tiles", "--no-check", "-o", scheduled)
		finish := []string{"-mcpu=" + c.target, "-start-before=machine-scheduler", "-o", "-"}
		base, head := c.output(c.llc, append(finish, path)...), c.output(c.llc, append(finish, "-enable-misched=0", scheduled)...)
		for _, name := range names {
			a, b := theirs[[2]string{file, name}], ours[[2]string{file, name}]
			same := a["occupancy"] == b["occupancy"] && a["vgpr_spills"] == b["vgpr_spills"] && a["sgpr_spills"] == b["sgpr_spills"]
			before, after := c.cycles(base, name), c.cycles(head, name)
			ratios[same] = append(ratios[same], after/before)
			fewer, more := int64(c.figure(a, "reported_occupancy")), int64(c.figure(b, "reported_occupancy"))
			if more > fewer && !engine.WavesPay(fewer, int64(before), more, int64(after)) {
				unpaid++
			}
		}
	}
	return fmt.Sprintf("%s\t%s\t%d", meanAndWorst(ratios[true]), meanAndWorst(ratios[false]), unpaid)
}

var (
	totalCycles     = regexp.MustCompile(`Total Cycles: +(\d+)`)
	instructionLine = regexp.MustCompile(`(?m)^\t[a-z].*\n`)
)

// cycles asks llvm-mca how long one pass through a function of some assembly takes.
func (c contest) cycles(assembly, name string) float64 {
	_, code, found := strings.Cut(assembly, "\n"+name+":")
	code, _, _ = strings.Cut(code, "\n.Lfunc_end")
	code = strings.Join(instructionLine.FindAllString(code+"\n", -1), "")
	path := filepath.Join(c.frozen, "function.s")
	if err := os.WriteFile(path, []byte(code), 0o666); err != nil || !found {
		c.Fatalf("no code for %s: %v", name, err)
	}
	report := c.output(c.mca, "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+c.target, "-iterations=1", "-all-views=0", "-summary-view", path)
	match := totalCycles.FindStringSubmatch(report)
	if match == nil {
		c.Fatalf("llvm-mca gave no cycles for %s:\n%s", name, report)
	}
	n, _ := strconv.ParseFloat(match[1], 64)
	return n
}

func (c contest) run(path string, args ...string) process.Outcome {
	out, err := process.Run(c.Context(), process.Command{Path: path, Args: args, Timeout: defaultTimeout, Memory: defaultMemory})
	if err != nil || !out.Succeeded() {
		c.Fatalf("%s %v: %v\n%.2000s", path, args, err, out.Stderr)
	}
	return out
}

func (c contest) output(path string, args ...string) string { return c.run(path, args...).Stdout }

// compareSpeed gives llc's processor time over ours: in all, without the file that takes llc
// longest, and for the median file. Then its peak memory over ours, for the largest file and
// where we do worst.
func (c contest) compareSpeed() string {
	// This executable holds the tests too, and takes longer to start than the one that users have.
	self := filepath.Join(c.TempDir(), "bench")
	if out, err := exec.Command("go", "build", "-o", self, ".").CombinedOutput(); err != nil {
		c.Fatalf("%v\n%s", err, out)
	}
	var cpu, longest [2]time.Duration
	var peak [2]int64
	var times, memories []float64
	files, _ := filepath.Glob(c.frozen + "/*/*.mir")
	for _, file := range files {
		theirs := c.run(c.llc, "-mcpu="+c.target, "-run-pass=machine-scheduler", file, "-o", os.DevNull)
		ours := c.run(self, "schedule", file, "--target", c.target, "--no-check", "-o", os.DevNull)
		cpu[0], cpu[1], peak[0], peak[1] = cpu[0]+theirs.CPU, cpu[1]+ours.CPU, max(peak[0], theirs.PeakKiB), max(peak[1], ours.PeakKiB)
		if theirs.CPU > longest[0] {
			longest = [2]time.Duration{theirs.CPU, ours.CPU}
		}
		times, memories = append(times, float64(theirs.CPU)/float64(ours.CPU)), append(memories, float64(theirs.PeakKiB)/float64(ours.PeakKiB))
	}
	slices.Sort(times)
	return fmt.Sprintf("%.1fx, but for the longest %.1fx, median %.1fx\t%.1fx, least %.2fx",
		float64(cpu[0])/float64(cpu[1]), float64(cpu[0]-longest[0])/float64(cpu[1]-longest[1]), times[len(times)/2], float64(peak[0])/float64(peak[1]), slices.Min(memories))
}
