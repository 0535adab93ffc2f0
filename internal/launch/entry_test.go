package launch

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/inputfile"
)

const (
	gemmLaunch = `{"name": "gemm", "target": {"arch": "gfx942", "warp_size": 64}, "num_warps": 8, "num_stages": 2, "shared": 0, "kpack": 1, "waves_per_eu": 0, "debug": null}`
	gemmIR     = `module {
  tt.func public @gemm(%M: i32, %A: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %C: !tt.ptr<f32>) {
    %a = tt.load %p : tensor<128x32x!tt.ptr<f16>> loc(#loc3)
    %c = tt.dot %a, %b, %z, inputPrecision = tf32 : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32> loc(#loc4)
    tt.store %q, %c : tensor<128x64x!tt.ptr<f32>>
`
	// edit adds a bias, a second dot of the same shape, and a store of each row's sum.
	edit = `    %bias = tt.load %r {evictionPolicy = 1 : i32} : tensor<64x!tt.ptr<bf16>>
    %d = tt.dot %a, %e, %c : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    tt.store %s, %sum : tensor<128x!tt.ptr<f64>>
`
	rowsIR = `tt.func public @gemm(%X: !tt.ptr<bf16>) {
    %x = tt.load %p, %mask : tensor<4x1024x!tt.ptr<bf16>>
    %w = tt.load %q : tensor<1x1024x!tt.ptr<f32>>
    %n = tt.load %r : !tt.ptr<i32>
`
)

func TestEntryName(t *testing.T) {
	const usual = "gemm(warps=8,stages=2,tile=128x64x32,types=f16+f32)"
	for _, c := range []struct{ launch, ir, want string }{
		{gemmLaunch, gemmIR, usual},
		{gemmLaunch, gemmIR + edit, usual},
		{gemmLaunch, strings.ReplaceAll(gemmIR, "f16", "bf16"), "gemm(warps=8,stages=2,tile=128x64x32,types=bf16+f32)"},
		{gemmLaunch, rowsIR, "gemm(warps=8,stages=2,tile=4x1024,types=bf16)"},
		{gemmLaunch, "", "gemm(warps=8,stages=2)"},
		{strings.Replace(gemmLaunch, `"kpack": 1`, `"kpack": 2, "schedule_hint": "a/[b]"`, 1), "", "gemm(warps=8,stages=2,kpack=2,hint=a__b_)"},
		{strings.Replace(gemmLaunch, "gemm", "f(*)/", 1), "", "f____(warps=8,stages=2)"},
	} {
		if got := EntryName([]byte(c.launch), c.ir); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func FuzzEntryName(f *testing.F) {
	f.Add(gemmLaunch, gemmIR+edit)
	f.Add(gemmLaunch, rowsIR)
	f.Fuzz(func(t *testing.T, launch, ir string) {
		name := EntryName([]byte(launch), ir)
		if inputfile.TritonEntry("cache/"+name) != name || !inputfile.Match(name, name) {
			t.Errorf("%q is not the name of an entry, or not a glob of itself", name)
		}
	})
}
