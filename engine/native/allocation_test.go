package native

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/internal/testenv"
)

// hashKernel makes one block like those of a hash: words of state that are mixed through
// 64-bit shifts, whose halves live for different times, with constants and a few loads.
func hashKernel(seed uint64, words, instructions, workgroup int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var body strings.Builder
	next := 0
	emit := func(format string, args ...any) string {
		next++
		fmt.Fprintf(&body, format+", implicit $exec", append([]any{next}, args...)...)
		if strings.Contains(format, "LOAD") {
			body.WriteString(" :: (load (s32), addrspace 1)")
		}
		body.WriteString("\n")
		return fmt.Sprint("%", next)
	}
	body.WriteString("bb.0:\nliveins: $vgpr0, $sgpr4_sgpr5\n%0:vgpr_32 = COPY $vgpr0\n%base:sgpr_64 = COPY $sgpr4_sgpr5\n")
	load := func() string { return emit("%%%d:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %%base, %%0, %d, 0", next%1000*4) }
	state, constants := make([]string, words), make([]string, 4)
	for i := range state {
		state[i] = load()
	}
	for i := range constants {
		constants[i] = emit("%%%d:vgpr_32 = V_MOV_B32_e32 %d", 1000+i)
	}
	body.WriteString("bb.1:\n")
	for round := 0; 5*round < instructions; round++ {
		a, b, other := round%words, (round+1+random.IntN(words-1))%words, constants[round/50%len(constants)]
		if round%40 == 0 {
			other = load()
		}
		pair := emit("undef %%%d.sub0:vreg_64 = V_XOR_B32_e32 %s, %s", state[a], state[(a+words-1)%words])
		fmt.Fprintf(&body, "%s.sub1:vreg_64 = V_XOR_B32_e32 %s, %s, implicit $exec\n", pair, state[b], other)
		shifted := emit("%%%d:vreg_64 = V_LSHRREV_B64_e64 24, %s", pair)
		rest := emit("%%%d:vgpr_32 = V_LSHLREV_B32_e32 8, %s.sub0", pair)
		state[a], state[b] = emit("%%%d:vgpr_32 = V_OR_B32_e32 %s, %s.sub1", rest, shifted), shifted+".sub0"
	}
	for i, word := range state {
		fmt.Fprintf(&body, "GLOBAL_STORE_DWORD_SADDR %%0, %s, %%base, %d, 0, implicit $exec :: (store (s32), addrspace 1)\n", word, 4*i)
	}
	text := function(fmt.Sprintf(`"amdgpu-flat-work-group-size"="1,%d"`, workgroup), body.String()+"S_ENDPGM 0")
	return strings.Replace(text, "body: |", `machineFunctionInfo:
  isEntryFunction: true
  scratchRSrcReg: '$sgpr96_sgpr97_sgpr98_sgpr99'
  stackPtrOffsetReg: '$sgpr32'
  argumentInfo:
    privateSegmentBuffer: { reg: '$sgpr0_sgpr1_sgpr2_sgpr3' }
    privateSegmentWaveByteOffset: { reg: '$sgpr7' }
  occupancy: 10
body: |`, 1)
}

func runTuned(t testing.TB, text string, tuning pass.Tuning) string {
	t.Helper()
	steps, _ := selectSteps(passesBeforeLLC)
	result, err := driver{steps: steps, opts: options(t, "gfx906"), tuning: tuning}.run(t.Context(), text)
	if err != nil || result.functions[0].Reason != "" {
		t.Fatal(err, result.functions)
	}
	return string(result.text)
}

func numberAfter(t testing.TB, text, label string) int {
	t.Helper()
	match := regexp.MustCompile(label + `: +(\d+)`).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in\n%.2000s", label, text)
	}
	n, _ := strconv.Atoi(match[1])
	return n
}

func finish(t testing.TB, text string, flags ...string) string {
	t.Helper()
	assembly, stderr, err := testenv.RunLLC(testenv.LLC(t, 22), text, append(flags,
		"-x=mir", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-start-before=machine-scheduler", "-enable-misched=0")...)
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, stderr)
	}
	return assembly
}

var hint = regexp.MustCompile(`, preferred-register: '\$vgpr[^']*'`)

// The header's occupancy is a prediction, which llc's own allocator must bear out.
func TestTheAllocatorReachesWhatWasPredicted(t *testing.T) {
	gained := 0
	for words := 18; words <= 42; words += 3 {
		out := runTuned(t, hashKernel(uint64(words), words, 400, 256), pass.Tuning{})
		predicted, reached := numberAfter(t, out, "occupancy"), numberAfter(t, finish(t, out, "-verify-machineinstrs"), "; Occupancy")
		if predicted != reached {
			t.Errorf("%d words: %d waves were predicted, and %d reached", words, predicted, reached)
		}
		if hint.MatchString(out) && numberAfter(t, finish(t, hint.ReplaceAllString(out, "")), "; Occupancy") < reached {
			gained++
		} else if hint.MatchString(out) {
			t.Errorf("%d words: the hints are needless", words)
		}
	}
	if gained < 3 {
		t.Errorf("hints gained a wave only %d times", gained)
	}
}

func TestOnlyAKernelWhoseCallsAreLinkedGetsHints(t *testing.T) {
	for changes, want := range map[string]bool{"csr_amdgpu": false, "implicit-def dead $vgpr1": true} {
		call := "    dead $sgpr30_sgpr31 = SI_CALL %base, 0, " + changes + "\n    S_ENDPGM"
		out := runTuned(t, strings.Replace(hashKernel(24, 24, 400, 256), "    S_ENDPGM", call, 1), pass.Tuning{})
		if got := hint.MatchString(out); got != want {
			t.Errorf("with %s, hints are written: %t", changes, got)
		}
	}
}

// Sixty values pass through a block that has no room for all of them.
func TestHintsSteerSpills(t *testing.T) {
	indent := func(lines string) string {
		return "    " + strings.ReplaceAll(strings.TrimSpace(lines), "\n", "\n    ") + "\n"
	}
	crowd := strings.NewReplacer(
		"  bb.1:\n", indent(repeat(5000, 5060, "%%%d:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %%base, %%0, 0, 0, implicit $exec :: (volatile load (s32), addrspace 1)"))+"  bb.1:\n",
		"    S_ENDPGM", indent(repeat(5000, 5060, "S_NOP 0, implicit %%%d"))+"    S_ENDPGM")
	out := runTuned(t, crowd.Replace(hashKernel(1, 12, 400, 1024)), pass.Tuning{})
	victims := 60 - len(regexp.MustCompile(`id: 50[0-5]\d, class: vgpr_32, preferred`).FindAllString(out, -1))
	if spills := numberAfter(t, finish(t, out), "vgpr_spill_count"); victims > 20 || spills == 0 || spills > victims {
		t.Errorf("%d of them have no hint, and there are %d spills", victims, spills)
	}
}

// Addresses for later loads must not take the registers of the next one, and holes between
// the tuples must not end in no hoisting at all.
func TestSeveralWideLoadsStayInFlight(t *testing.T) {
	body := "bb.0:\nliveins: $vgpr0, $sgpr0_sgpr1\n%base:sreg_64 = COPY $sgpr0_sgpr1\n%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n" +
		repeat(1, 65, `%%%[1]d0:vgpr_32 = V_XOR_B32_e32 %[1]d, %%0, implicit $exec
			%%%[1]d1:vreg_128 = GLOBAL_LOAD_DWORDX4_SADDR %%base, %%%[1]d0, 0, 0, implicit $exec :: (load (s128), addrspace 1)
			%%1:vgpr_32 = V_ADD3_U32_e64 %%1, %%%[1]d1.sub0, %%%[1]d1.sub1, implicit $exec
			%%1:vgpr_32 = V_ADD3_U32_e64 %%1, %%%[1]d1.sub2, %%%[1]d1.sub3, implicit $exec`) + "S_ENDPGM 0, implicit %1"
	text := strings.Replace(function(`"amdgpu-flat-work-group-size"="64,64"`, body), "body: |", "machineFunctionInfo:\n  isEntryFunction: true\nbody: |", 1)
	for _, target := range []string{"gfx906", "gfx1100"} {
		_, serial := run(t, text, target, "none")
		_, hidden := run(t, text, target, "schedule")
		if 4*value(hidden[0], engine.EstCycles) > value(serial[0], engine.EstCycles) || value(hidden[0], engine.Occupancy) < value(serial[0], engine.Occupancy) {
			t.Errorf("%s: %+v became %+v", target, serial[0], hidden[0])
		}
	}
}

func TestVariantsVerifyRepeatAndDiffer(t *testing.T) {
	text, results := hashKernel(1, 27, 400, 256), map[string]bool{}
	for _, tuning := range pass.Variants {
		out := runTuned(t, text, tuning)
		if results[out] = true; out != runTuned(t, text, tuning) || tuning.NoHints && hint.MatchString(out) {
			t.Errorf("%s does not repeat, or has hints that it should not", tuning.Name)
		}
	}
	if len(results) < 3 {
		t.Errorf("the variants give only %d schedules", len(results))
	}
}

// BenchmarkBlockSize compares a block as large as the largest of hashcat with one ten
// times that. Linear growth gives ratios of 10.
func BenchmarkBlockSize(b *testing.B) {
	const largest = 7200
	var spent [2]time.Duration
	var allocated [2]uint64
	texts := [2][]byte{[]byte(hashKernel(1, 58, largest, 256)), []byte(hashKernel(1, 58, 10*largest, 256))}
	for b.Loop() {
		for i, repeats := range [...]int{10, 1} {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			start := processCPU()
			for range repeats {
				if _, functions, err := Schedule(b.Context(), texts[i], DefaultPasses, options(b, "gfx906"), nil); err != nil || functions[0].Reason != "" {
					b.Fatal(err, functions)
				}
			}
			spent[i] += (processCPU() - start) / time.Duration(repeats)
			runtime.ReadMemStats(&after)
			allocated[i] += (after.TotalAlloc - before.TotalAlloc) / uint64(repeats)
		}
	}
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "time-ratio")
	b.ReportMetric(float64(allocated[1])/float64(allocated[0]), "memory-ratio")
}

func processCPU() time.Duration {
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // this clock always exists
	return time.Duration(now.Nano())
}
