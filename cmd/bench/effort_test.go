package main

import (
	"strconv"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

// BenchmarkNativeMax compares maximum effort with llc-22's default on the same frozen MIR.
func BenchmarkNativeMax(b *testing.B) {
	const target = "gfx906"
	corpus, llc, frozen := testenv.Corpus(b, "kernels"), testenv.LLC(b, 22), b.TempDir()
	useFreshDatabase(b)
	bench(b, "lower", corpus, "--engine", llc, "--target", target, "-o", frozen)
	measure := func(engine string) map[[2]string]testenv.Record {
		bench(b, "run", frozen, "--engine", engine, "--target", target, "--name", "run", "--no-remats", "--no-timing", "--no-listings", "--no-cache")
		rows := map[[2]string]testenv.Record{}
		for _, row := range testenv.ParseCSV(b, bench(b, "show", "run", "--format", "csv")) {
			if row["occupancy"] != "" {
				rows[[2]string{row["file"], row["function"]}] = row
			}
		}
		return rows
	}
	for b.Loop() {
		theirs, ours := measure(llc), measure("native --effort=max --llc="+llc)
		var higher, byOurs, lower, moreSpills, llvms, spillsBefore, spillsAfter int
		for key, base := range theirs {
			number := func(row testenv.Record, column string) int {
				n, err := strconv.Atoi(row[column])
				if err != nil {
					b.Fatalf("%v has no %s", key, column)
				}
				return n
			}
			head := ours[key]
			change := func(column string) int { return number(head, column) - number(base, column) }
			own := number(head, "llvm_schedule")
			if change("occupancy") > 0 {
				higher, byOurs = higher+1, byOurs+1-own
			} else if change("occupancy") < 0 {
				lower++
			}
			if change("vgpr_spills") > 0 || change("sgpr_spills") > 0 {
				moreSpills++
			}
			llvms, spillsBefore, spillsAfter = llvms+own, spillsBefore+number(base, "vgpr_spills"), spillsAfter+number(head, "vgpr_spills")
		}
		b.Logf("| `--effort=max`: occupancy higher / lower, of %d | %d / %d; %d of the gains by our own schedules |", len(theirs), higher, lower, byOurs)
		for unit, value := range map[string]int{
			"kernels": len(theirs), "higher": higher, "higher-by-ours": byOurs, "lower": lower, "more-spills": moreSpills,
			"llvm-schedules": llvms, "llc-vgpr_spills": spillsBefore, "native-vgpr_spills": spillsAfter,
		} {
			b.ReportMetric(float64(value), unit)
		}
	}
}
