package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/testenv"
)

var reduceTime = flag.Duration("reduce-time", 5*time.Minute, "the --time of each reduction in BenchmarkReduce")

// knownLoss is a function with fewer waves or more spills in the run head than in the run base.
type knownLoss struct {
	base, head, file, function string
	codeBytes                  int
}

func lossesBetween(t testing.TB, base, head string) (losses []knownLoss) {
	before := map[[2]string]testenv.Record{}
	for _, row := range testenv.ParseCSV(t, bench(t, "show", base, "--format", "csv")) {
		before[[2]string{row["file"], row["function"]}] = row
	}
	for _, row := range testenv.ParseCSV(t, bench(t, "show", head, "--format", "csv")) {
		old := before[[2]string{row["file"], row["function"]}]
		growth := func(column string) int {
			from, _ := strconv.Atoi(old[column])
			to, _ := strconv.Atoi(row[column])
			return to - from
		}
		measured := old["status"] == "ok" && row["status"] == "ok"
		if measured && (growth("occupancy") < 0 || growth("vgpr_spills") > 0 || growth("sgpr_spills") > 0) {
			size, _ := strconv.Atoi(row["code_bytes"])
			losses = append(losses, knownLoss{base, head, row["file"], row["function"], size})
		}
	}
	return losses
}

// BenchmarkGuiltyPass makes losses with flags that each act on one pass, by adding the flag and by
// taking it away, and counts how often explain names that pass.
// Flags stand in for releases, because between two releases there is no known answer to count against. The
// goal is the right pass for nine losses in ten, and never a wrong one.
func BenchmarkGuiltyPass(b *testing.B) {
	const lossesPerFlag = 5
	llc, corpus := testenv.LLC(b, 22), testenv.Corpus(b, "kernels")
	useFreshDatabase(b)
	measure := func(name, engine, files string) {
		bench(b, "run", corpus, "--include", files, "--engine", engine, "--target", "gfx906", "--no-remats", "--no-timing", "--name", name)
	}
	var right, unnamed, all int
	for i, known := range []struct {
		flag   string
		passes []string
	}{
		{"-amdgpu-use-amdgpu-trackers", []string{"machine-scheduler"}},
		{"-enable-misched=0", []string{"machine-scheduler"}},
		{"-disable-machine-sink", []string{"machine-sink"}},
		{"-greedy-reverse-local-assignment", []string{"greedy"}},
		{"-vgpr-regalloc=basic", []string{"regallocbasic", "greedy"}},
		{"-amdgpu-load-store-vectorizer=0", []string{"load-store-vectorizer"}},
		{"-disable-lsr", []string{"loop-reduce"}},
		{"-amdgpu-opt-vgpr-liverange=0", []string{"si-opt-vgpr-liverange"}},
	} {
		plain, flagged, files := fmt.Sprint("plain-", i), fmt.Sprint("flagged-", i), "darktable/**"
		if known.flag == "-disable-machine-sink" {
			files = "rocprim/**" // it costs darktable nothing
		}
		measure(plain, llc, files)
		measure(flagged, llc+" "+known.flag, files)
		losses := slices.Concat(lossesBetween(b, plain, flagged), lossesBetween(b, flagged, plain))
		for n := range min(lossesPerFlag, len(losses)) {
			l := losses[n*len(losses)/min(lossesPerFlag, len(losses))]
			var out struct {
				Explanations []struct {
					Pass       string
					Experiment struct {
						Obstacle string
						Seen     []string
					}
				}
			}
			if err := json.Unmarshal([]byte(bench(b, "explain", l.base, l.head, l.function, "--file", l.file, "--format", "json")), &out); err != nil {
				b.Fatal(err)
			}
			e := out.Explanations[0]
			fmt.Printf("%-34s %-32.32s %s\n", known.flag, l.function, cmp.Or(e.Pass, fmt.Sprint(e.Experiment)))
			all++
			switch {
			case e.Pass == "":
				unnamed++
			case slices.Contains(known.passes, e.Pass):
				right++
			default:
				b.Errorf("%s in %s: %s is blamed for %s", l.function, l.file, e.Pass, known.flag)
			}
		}
	}
	fmt.Printf("%d losses: %d right, %d without a pass, %d wrong\n", all, right, unnamed, all-right-unnamed)
	if all == 0 || 10*right < 9*all {
		b.Error("the right pass is named for fewer than nine in ten")
	}
}

// BenchmarkReduce reduces the ten smallest losses from llc 19 to llc 22, and runs each test with both.
// Each gets the time that -reduce-time gives. The test's RUN line is run with plain llc and FileCheck, and
// must pass with the older and fail with the newer. The figure is the median share of instructions left.
func BenchmarkReduce(b *testing.B) {
	const count = 10
	older, newer, corpus := testenv.LLC(b, 19), testenv.LLC(b, 22), testenv.Corpus(b, "kernels")
	useFreshDatabase(b)
	for name, llc := range map[string]string{"old": older, "new": newer} {
		// The folders debug and tight repeat these kernels, and those of hashcat are the largest.
		bench(b, "run", corpus, "--include", "darktable/**", "--include", "rocprim/**", "--engine", llc, "--target", "gfx906", "--no-remats", "--no-timing", "--name", name)
	}
	losses := lossesBetween(b, "old", "new")
	slices.SortStableFunc(losses, func(x, y knownLoss) int { return x.codeBytes - y.codeBytes })
	var shares []float64
	for _, l := range losses[:count] {
		// llvm-reduce starts the program that started it, which must therefore be bench and not this test.
		command := exec.Command("bench", "reduce", "old", "new", l.function, "--file", l.file, "-o", b.TempDir(), "--time", reduceTime.String(), "--format", "json")
		var progress strings.Builder
		command.Stderr = &progress
		printed, err := command.Output()
		if err != nil {
			b.Fatalf("%v\n%s", err, progress.String())
		}
		var r struct {
			Before      int `json:"instructions_before"`
			After       int `json:"instructions_after"`
			Attempts    int
			Test, Ended string
		}
		if err := json.Unmarshal(printed, &r); err != nil {
			b.Fatal(err)
		}
		shows := passesLit(b, r.Test, older) && !passesLit(b, r.Test, newer)
		if !shows {
			b.Errorf("the test of %s does not show its loss", l.function)
		}
		shares = append(shares, float64(r.After)/float64(r.Before))
		fmt.Printf("%-40s %5d to %4d instructions (%.2f), %4d attempts, shows its loss: %v; %s\n",
			l.file, r.Before, r.After, shares[len(shares)-1], r.Attempts, shows, r.Ended)
	}
	slices.Sort(shares)
	median := (shares[count/2-1] + shares[count/2]) / 2
	fmt.Printf("the median leaves %.3f of the instructions\n", median)
	if median >= 0.2 {
		b.Error("that is not under a fifth")
	}
}

// passesLit runs a test's RUN line as lit would, with an engine in the place of llc.
func passesLit(t testing.TB, test, engine string) bool {
	_, line, _ := strings.Cut(testenv.ReadFile(t, test), "RUN: llc ")
	line, _, _ = strings.Cut(line, "\n")
	line = strings.NewReplacer("%s", filepath.Base(test), "| FileCheck", "| "+testenv.Tool(t, "FileCheck", 22)).Replace(line)
	command := exec.Command("bash", "-o", "pipefail", "-c", engine+" "+line)
	command.Dir = filepath.Dir(test)
	return command.Run() == nil
}
