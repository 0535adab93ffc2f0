package explain

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

// oddities has what llc writes differently in its dumps and in MIR.
const oddities = `declare void @elsewhere(i32)
define amdgpu_kernel void @k(ptr addrspace(1) %"p q", i32 %n) {
  %a = load volatile <4 x i32>, ptr addrspace(1) %"p q"
  %b = load volatile i32, ptr addrspace(1) %"p q"
  %c = call i32 asm sideeffect "v_mov_b32 $0, $1 ; (:[", "=v,v"(i32 %n)
  call void @elsewhere(i32 %c)
  store volatile <4 x i32> %a, ptr addrspace(1) %"p q"
  store volatile i32 %b, ptr addrspace(1) %"p q"
  ret void
}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func options(depth engine.Depth, timings int) engine.Options {
	return engine.Options{
		Target: must(targets.Lookup("gfx908")), Depth: depth, Remats: true, Listings: true, Timings: timings, Timeout: 5 * time.Minute, Memory: 4 << 30,
	}
}

// checkProfiles holds the pressure in the listings of depth full, which come from llc's
// dumps, to the peaks of depth sched, which come from its MIR. It returns how many agree.
func checkProfiles(t *testing.T, e engine.Engine, name, text string, timings int) (agreed int) {
	t.Helper()
	in := engine.Input{Format: engine.IR, Content: []byte(text)}
	// On IR, depth sched takes in the passes that are tied to the scheduler's end.
	if compiler, ok := e.(*llc.Engine); ok {
		in = engine.Input{Format: engine.MIR, Content: must(compiler.Lower(t.Context(), in, options(engine.Full, 0))).MIR}
	}
	full := must(e.Measure(t.Context(), in, options(engine.Full, timings)))
	sched := must(e.Measure(t.Context(), in, options(engine.Sched, 0)))
	for _, l := range slices.Concat(full.Listings, sched.Listings) {
		at := slices.IndexFunc(sched.Functions, func(f engine.Function) bool { return f.Name == l.Function })
		if at < 0 || l.Scheduled == "" {
			continue
		}
		profile, err := native.Profile(must(engine.DecodeListing(l.Function, l.Encode())))
		if err != nil {
			t.Errorf("%s:%s: %v", name, l.Function, err)
			continue
		}
		var got [4]int64
		for _, step := range profile.Steps {
			got = [4]int64{max(got[0], int64(step.SGPRs)), max(got[1], int64(step.VGPRs)), max(got[2], int64(step.AGPRs))}
		}
		got[3] = int64(len(l.Remats))
		for i, m := range []engine.Metric{engine.SGPRs, engine.VGPRs, engine.AGPRs, engine.Remats} {
			// The native engine runs other passes at each depth.
			if want, known := sched.Functions[at].Values.Get(m); known && want != got[i] && (l.Code == "" || !e.Identity().RoundTrip) {
				t.Errorf("%s:%s: the listing has %d %s, want %d", name, l.Function, got[i], m, want)
			}
		}
		agreed++
	}
	return agreed
}

func TestEveryEngineKeepsItsSchedule(t *testing.T) {
	dir := t.TempDir()
	if err := sample.Write(dir); err != nil {
		t.Fatal(err)
	}
	kernel := testenv.ReadFile(t, filepath.Join(dir, "nbody.ll"))
	newest := testenv.LLC(t, 22)
	for _, command := range []string{testenv.LLC(t, 15), testenv.LLC(t, 16), testenv.LLC(t, 19), newest, newest + " -enable-misched=0", "native --llc=" + newest} {
		e := must(engines.Open(t.Context(), command, time.Minute))
		for timings, text := range []string{oddities, kernel} {
			if agreed := checkProfiles(t, e, command, text, timings); agreed < 2 {
				t.Errorf("%s with %d timings kept %d schedules at the two depths", command, timings, agreed)
			}
		}
	}
}

func TestSchedulesOfLLVMsTests(t *testing.T) {
	e := must(engines.Open(t.Context(), testenv.LLC(t, 22), time.Minute))
	var paths []string
	filepath.WalkDir(testenv.Corpus(t, "llvm-tests"), func(path string, entry fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".ll") && must(entry.Info()).Size() < 12<<10 {
			paths = append(paths, path)
		}
		return nil
	})
	agreed := 0
	for _, path := range testenv.Sample(paths, 60) {
		agreed += checkProfiles(t, e, filepath.Base(path), testenv.ReadFile(t, path), 0)
	}
	if t.Logf("%d schedules agree", agreed); agreed == 0 {
		t.Error("no schedule was read")
	}
}

func BenchmarkListings(b *testing.B) {
	dir := b.TempDir()
	sample.Write(dir)
	in := engine.Input{Format: engine.IR, Content: []byte(testenv.ReadFile(b, filepath.Join(dir, "sha256.ll")))}
	e := must(engines.Open(b.Context(), testenv.LLC(b, 22), time.Minute))
	for _, kept := range []bool{false, true} {
		b.Run(fmt.Sprint("kept=", kept), func(b *testing.B) {
			opts := options(engine.Full, 1)
			opts.Listings = kept
			for b.Loop() {
				must(e.Measure(b.Context(), in, opts))
			}
		})
	}
}

func FuzzProfile(f *testing.F) {
	f.Add("bb.0 (%ir-block.1):\n  successors: %bb.0(0x8); x\n  undef %1.sub0:vreg_64 = COPY $vgpr0\n  INLINEASM &\"\", $0:[reguse], %1 :: (load)\n")
	f.Fuzz(func(t *testing.T, text string) {
		if profile, err := native.Profile(engine.Listing{Scheduled: text}); err == nil && len(profile.Steps) > 0 {
			profile.Live(len(profile.Steps) - 1)
		}
		diff(machineLines(text), assemblyLines(text, true))
	})
}
