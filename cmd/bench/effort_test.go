package main

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

// BenchmarkNativeMax prints only the row of [BenchmarkNative] for maximum effort.
func BenchmarkNativeMax(b *testing.B) {
	c := contest{B: b, frozen: b.TempDir(), target: "gfx906", llc: testenv.LLC(b, 22)}
	useFreshDatabase(b)
	bench(b, "lower", testenv.Corpus(b, "kernels"), "--include", cmp.Or(os.Getenv("BENCH_TEST_INCLUDE"), "*/*.ll"), "--engine", c.llc, "--target", c.target, "-o", c.frozen)
	for b.Loop() {
		cells := c.compareCode(c.kernels(c.llc), c.kernels("native --effort=max --llc="+c.llc))
		b.Log("kernels | higher (by our own) / lower | VGPR spills | SGPR spills:", strings.ReplaceAll(cells, "\t", " | "))
	}
}
