package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/testenv"
)

// BenchmarkNative compares the native engine with llc-22's scheduler on the same frozen
// MIR: in occupancy and spills after llc's allocator, and in time from MIR to MIR.
func BenchmarkNative(b *testing.B) {
	corpus, llc := testenv.Corpus(b, "kernels"), testenv.LLC(b, 22)
	for _, target := range []string{"gfx906", "gfx908", "gfx90a", "gfx1100"} {
		b.Run(target, func(b *testing.B) {
			useFreshDatabase(b)
			frozen := b.TempDir()
			bench(b, "lower", corpus, "--engine", llc, "--target", target, "-o", frozen)
			for b.Loop() {
				compareCode(b, frozen, target, llc)
				if target == "gfx906" {
					compareSpeed(b, frozen, target, llc)
				}
			}
		})
	}
}

func compareCode(b *testing.B, frozen, target, llc string) {
	kernels := func(engine string) map[[2]string]testenv.Record {
		bench(b, "run", frozen, "--engine", engine, "--target", target, "--name", "run", "--no-remats")
		rows := map[[2]string]testenv.Record{}
		for _, row := range testenv.ParseCSV(b, bench(b, "show", "run", "--format", "csv")) {
			if row["occupancy"] != "" {
				rows[[2]string{row["file"], row["function"]}] = row
			}
		}
		return rows
	}
	number := func(row testenv.Record, column string) float64 {
		n, err := strconv.ParseFloat(row[column], 64)
		if err != nil {
			b.Fatalf("a kernel has no %s: %v", column, row)
		}
		return n
	}
	theirs, ours := kernels(llc), kernels("native --llc="+llc)
	figures := map[string]float64{"kernels": float64(len(theirs)), "higher": 0, "lower": 0}
	for key, base := range theirs {
		head := ours[key]
		if change := number(head, "occupancy") - number(base, "occupancy"); change > 0 {
			figures["higher"]++
		} else if change < 0 {
			figures["lower"]++
		}
		for _, column := range []string{"vgpr_spills", "sgpr_spills"} {
			figures["llc-"+column] += number(base, column)
			figures["native-"+column] += number(head, column)
		}
	}
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

func compareSpeed(b *testing.B, frozen, target, llc string) {
	self, err := exec.LookPath("bench")
	if err != nil {
		b.Fatal(err)
	}
	var cpu [2]time.Duration
	var peak [2]int64
	files, _ := filepath.Glob(frozen + "/*/*.mir")
	for _, file := range files {
		for i, command := range []process.Command{
			{Path: llc, Args: []string{"-mcpu=" + target, "-run-pass=machine-scheduler", file, "-o", os.DevNull}, Memory: defaultMemory},
			{Path: self, Args: []string{"schedule", file, "--target", target, "-o", os.DevNull}},
		} {
			command.Timeout = defaultTimeout
			out, err := process.Run(b.Context(), command)
			if err != nil || !out.Succeeded() {
				b.Fatal(command, err, out.Stderr)
			}
			cpu[i], peak[i] = cpu[i]+out.CPU, max(peak[i], out.PeakKiB)
		}
	}
	b.ReportMetric(float64(cpu[0])/float64(cpu[1]), "llc/native-time")
	b.ReportMetric(float64(peak[0])/float64(peak[1]), "llc/native-memory")
}
