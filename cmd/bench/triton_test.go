package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/mca"
)

// BenchmarkTritonNative is BenchmarkNative for matrix kernels: waves as launched, llvm-mca's cycles
// for the hot loop, and spills. BENCH_TEST_TRITON names another corpus of PROCESSOR/NAME.llir.
//
// The loop's figure is the geometric mean of our cycles over LLVM's for one trip, with the worst kernel. It is
// given apart for kernels with equal waves and with more, since a wave may be bought with cycles.
func BenchmarkTritonNative(b *testing.B) {
	corpus, llc := os.Getenv("BENCH_TEST_TRITON"), testenv.LLC(b, 22)
	if corpus == "" && os.Getenv("BENCH_TEST_CORPUS") != "" {
		b.Skip("BENCH_TEST_CORPUS names a corpus of another kind")
	}
	if corpus == "" {
		corpus = testenv.Corpus(b, "triton")
	}
	folders, _ := filepath.Glob(filepath.Join(corpus, "gfx*"))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\ntriton\tkernels\tmore / fewer waves as launched\thot loop at equal waves\thot loop with more waves\tVGPR spills\tloop gates tripped\tloops not timed by llvm-mca")
	defer table.Flush()
	var all matrixTally
	for _, folder := range folders {
		b.Run(filepath.Base(folder), func(b *testing.B) {
			useFreshDatabase(b)
			c := contest{B: b, frozen: b.TempDir(), target: filepath.Base(folder), llc: llc}
			bench(b, "lower", folder, "--engine", llc, "--target", c.target, "--no-check", "-o", c.frozen)
			for b.Loop() {
				var tally matrixTally
				theirs, ours := c.kernels(llc), c.kernels("native --llc="+llc)
				for key, base := range theirs {
					kernel := c.compareMatrixKernel(key[0], base, ours[key])
					tally, all = append(tally, kernel), append(all, kernel)
				}
				fmt.Fprintf(table, "%s\t%s\n", c.target, tally)
			}
		})
	}
	fmt.Fprintf(table, "all\t%s\n", all)
}

// matrixKernel compares two results, LLVM's first.
type matrixKernel struct {
	waves, spills [2]int
	loop          float64 // our cycles over LLVM's; 0 without a matrix loop
	tripsGate     bool
	untimed       bool // llvm-mca hangs on some code, and loop_cycles then stands in
}

func (c contest) figure(row testenv.Record, column string) int {
	n, err := strconv.Atoi(row[column])
	if err != nil {
		c.Fatalf("no %s in %v", column, row)
	}
	return n
}

func (c contest) compareMatrixKernel(file string, base, head testenv.Record) (k matrixKernel) {
	both := func(column string) [2]int { return [2]int{c.figure(base, column), c.figure(head, column)} }
	k.waves, k.spills = both("occupancy"), both("vgpr_spills")
	path, scheduled := filepath.Join(c.frozen, file), filepath.Join(c.TempDir(), "scheduled.mir")
	bench(c, "schedule", path, "--target", c.target, "--passes", "schedule,remat,tiles", "--no-check", "-o", scheduled)
	finish := []string{"-mcpu=" + c.target, "-start-before=machine-scheduler", "-o", "-"}
	theirLoop := mca.MatrixLoop(c.output(c.llc, append(finish, path)...))
	ourLoop := mca.MatrixLoop(c.output(c.llc, append(finish, "-enable-misched=0", scheduled)...))
	if theirLoop == nil || ourLoop == nil {
		return k
	}
	cycles := both("loop_cycles")
	theirs, theirErr := mca.Trip(c, c.target, theirLoop)
	ours, ourErr := mca.Trip(c, c.target, ourLoop)
	k.untimed = cmp.Or(theirErr, ourErr) != nil
	if k.untimed {
		theirs, ours = float64(cycles[0]), float64(cycles[1])
	}
	k.loop = ours / theirs

	exceeds := func(figures [2]int, m engine.Metric) bool {
		threshold, rise := m.LoopThreshold(), figures[1]-figures[0]
		return k.waves[1] <= k.waves[0] && int64(rise) > threshold.Absolute && float64(rise) > threshold.Relative*float64(figures[0])
	}
	loopSpills := both("loop_spills")
	k.tripsGate = exceeds(cycles, engine.LoopCycles) || exceeds(both("loop_copies"), engine.LoopCopies) || loopSpills[1] > loopSpills[0]
	return k
}

type matrixTally []matrixKernel

// String returns the cells of a row.
func (t matrixTally) String() string {
	var more, fewer, gates, untimed int
	var spills [2]int
	var equal, gained []float64
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for _, k := range t {
		count(&more, k.waves[1] > k.waves[0])
		count(&fewer, k.waves[1] < k.waves[0])
		count(&gates, k.tripsGate)
		count(&untimed, k.untimed)
		spills = [2]int{spills[0] + k.spills[0], spills[1] + k.spills[1]}
		if k.loop > 0 && k.waves[1] == k.waves[0] {
			equal = append(equal, k.loop)
		} else if k.loop > 0 && k.waves[1] > k.waves[0] {
			gained = append(gained, k.loop)
		}
	}
	return strings.Join([]string{
		strconv.Itoa(len(t)), fmt.Sprintf("%d / %d", more, fewer), meanAndWorst(equal), meanAndWorst(gained),
		fmt.Sprintf("%d -> %d", spills[0], spills[1]), strconv.Itoa(gates), strconv.Itoa(untimed),
	}, "\t")
}

// meanAndWorst gives the geometric mean of some ratios, and the largest.
func meanAndWorst(ratios []float64) string {
	if len(ratios) == 0 {
		return "none"
	}
	var logs float64
	for _, ratio := range ratios {
		logs += math.Log(ratio)
	}
	return fmt.Sprintf("%.3f of %d, worst %.2f", math.Exp(logs/float64(len(ratios))), len(ratios), slices.Max(ratios))
}
