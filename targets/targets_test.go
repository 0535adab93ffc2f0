package targets

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

func lookup(t *testing.T, name string) Target {
	t.Helper()
	target, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func TestReferenceProbes(t *testing.T) {
	rows := testenv.ParseCSV(t, testenv.ReadFile(t, testenv.Reference(t, "expected/occupancy-llc23.csv")))
	for _, row := range rows {
		target, err := lookup(t, row["processor"]).WithWave(atoi(row["wave"]))
		if err != nil {
			t.Fatal(err)
		}
		size := atoi(row["max_workgroup"])
		u := Usage{atoi(row["vgprs"]), atoi(row["agprs"]), atoi(row["sgprs"]), atoi(row["lds_bytes"]), Range{size, size}, Launch{}}
		if got, err := target.Occupancy(u), target.Validate(u); got != atoi(row["occupancy"]) || err != nil {
			t.Errorf("%v: got %d, %v", row, got, err)
		}
	}
	t.Logf("%d probes", len(rows))
}

func TestEveryProcessorOfLLCIsKnown(t *testing.T) {
	t.Run("22", func(t *testing.T) { checkProcessors(t, testenv.LLC(t, 22)) })
	t.Run("23", func(t *testing.T) { checkProcessors(t, testenv.LLC23(t)) })
}

func checkProcessors(t *testing.T, llc string) {
	_, help, _ := testenv.RunLLC(llc, "", "-mtriple=amdgcn", "-mcpu=help")
	names := regexp.MustCompile(`(?m)^  (\S+) +- Select the`).FindAllStringSubmatch(help, -1)
	if len(names) < 70 {
		t.Fatalf("llc lists only %d processors", len(names))
	}
	for _, name := range names {
		lookup(t, name[1])
	}
}

// Random kernels under random attributes must get the occupancy that llc prints.
func TestKernelOccupancyAgreesWithLLC(t *testing.T) {
	llc := testenv.LLC23(t)
	counts := regexp.MustCompile(`(?s)Kernel info:.*?TotalNumSgprs: (\d+)\n; NumVgprs: (\d+)\n(?:; NumAgprs: (\d+))?.*?Occupancy: (\d+)`)
	random := rand.New(rand.NewPCG(1, 2))
	modes := []string{
		"gfx1030 +cumode", "gfx1100 +wavefrontsize64,+cumode", "gfx1200 +wavefrontsize64", "gfx1170 +wavefrontsize64,+cumode",
		"gfx1310 +cumode", "gfx1310 +wavefrontsize64", "gfx13-generic +cumode", "gfx1250 +cumode",
		"gfx600 pal", "gfx700 pal", "gfx802 pal", "gfx906 pal", "gfx942 pal",
	}
	for _, name := range allNames() {
		if strings.HasPrefix(name, "gfx") && name != "gfx940" && name != "gfx941" { // LLVM has dropped these two
			modes = append(modes, name)
		}
	}
	for _, mode := range modes {
		mode, pal := strings.CutSuffix(mode, " pal")
		triple := "amdgcn-amd-amdhsa"
		if pal {
			triple = "amdgcn-amd-amdpal"
		}
		name, features, _ := strings.Cut(mode, " ")
		target, err := lookup(t, name).WithFeatures(features)
		if err != nil {
			t.Fatal(err)
		}
		var module strings.Builder
		kernels := make([]Attributes, 60)
		for i := range kernels {
			a := Attributes{HSA: !pal, LDS: 4 + random.IntN(2)*random.IntN(target.family.groupLDS>>random.IntN(4)-4)}
			a.Workgroup.Max = 2 + random.IntN(1023>>random.IntN(4))
			a.Workgroup.Min = 1 + random.IntN(a.Workgroup.Max-1) // llc does not round an exact size to whole groups
			a.WavesPerEU = Range{1 + random.IntN(5), 1 + random.IntN(target.MaxWaves()+1)}
			kernels[i] = a
			budget := target.Budget(a)
			fmt.Fprintf(&module, `@l%d = addrspace(3) global [%d x i8] poison, align 1
define amdgpu_kernel void @k%[1]d() "amdgpu-flat-work-group-size"="%[3]d,%d" "amdgpu-waves-per-eu"="%d,%d" {
  call void asm sideeffect "", "v,~{v%d},~{s%d}"(ptr addrspace(3) @l%[1]d)
  ret void
}
`, i, a.LDS, a.Workgroup.Min, a.Workgroup.Max, a.WavesPerEU.Min, a.WavesPerEU.Max, random.IntN(min(256, budget.VGPRs)/2), random.IntN(budget.SGPRs))
		}
		asm, stderr, err := testenv.RunLLC(llc, module.String(), "-mtriple="+triple, "-mcpu="+name, "-mattr="+features)
		printed := counts.FindAllStringSubmatch(asm, -1)
		if err != nil || len(printed) != len(kernels) {
			t.Fatalf("%s: %d kernels, %v\n%s", mode, len(printed), err, stderr)
		}
		for i, p := range printed {
			if got := target.KernelOccupancy(kernels[i], atoi(p[2]), atoi(p[3]), atoi(p[1])); got != atoi(p[4]) {
				t.Errorf("%s %+v with %q: got %d", mode, kernels[i], p[1:], got)
			}
		}
	}
}

func TestBudget(t *testing.T) {
	for _, c := range []struct {
		target string
		with   Attributes
		want   Budget
	}{
		{"gfx900", Attributes{}, Budget{Range{4, 10}, 64, 64, 102}},
		{"gfx900", Attributes{Graphics: true}, Budget{Range{1, 10}, 256, 256, 102}},
		{"gfx908", Attributes{NumSGPR: 85}, Budget{Range{4, 10}, 64, 64, 79}},
		{"gfx908", Attributes{NumSGPR: 6}, Budget{Range{4, 10}, 64, 64, 102}},
		{"gfx908", Attributes{NumVGPR: 14}, Budget{Range{4, 10}, 14, 14, 102}},
		{"gfx90a", Attributes{NumVGPR: 14}, Budget{Range{4, 8}, 28, 28, 102}},
		{"gfx90a", Attributes{Workgroup: Range{1, 64}, WavesPerEU: Range{1, 2}}, Budget{Range{1, 2}, 512, 256, 102}},
		{"gfx906", Attributes{WavesPerEU: Range{8, 0}, HSA: true}, Budget{Range{8, 10}, 32, 32, 74}},
		{"gfx906", Attributes{WavesPerEU: Range{2, 3}}, Budget{Range{4, 10}, 64, 64, 102}}, // 1024 items need 4 waves
		{"gfx906", Attributes{Workgroup: Range{1, 256}, LDS: 32768}, Budget{Range{1, 2}, 256, 256, 102}},
		{"gfx1100", Attributes{}, Budget{Range{8, 16}, 192, 192, 106}},
	} {
		if got := lookup(t, c.target).Budget(c.with); got != c.want {
			t.Errorf("%s %+v: got %+v, want %+v", c.target, c.with, got, c.want)
		}
	}
}

func TestSetAttributes(t *testing.T) {
	var a Attributes
	for _, kv := range [][2]string{{"amdgpu-flat-work-group-size", "64, 256"}, {"amdgpu-waves-per-eu", "2"}, {"amdgpu-num-vgpr", "40"}, {"other", "x"}} {
		if err := a.Set(kv[0], kv[1]); err != nil {
			t.Fatal(err)
		}
	}
	if want := (Attributes{Workgroup: Range{64, 256}, WavesPerEU: Range{2, 0}, NumVGPR: 40}); a != want {
		t.Errorf("got %+v", a)
	}
	for _, bad := range []string{"", "x", "-1", "1,2"} {
		if a.Set("amdgpu-num-sgpr", bad) == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		target string
		usage  Usage
		want   []Limit
	}{
		{"gfx906", Usage{VGPRs: 24}, nil},
		{"gfx906", Usage{VGPRs: 65}, []Limit{{VGPRs, 65, 64, 0}}},
		{"gfx906", Usage{VGPRs: 36, SGPRs: 88}, []Limit{{VGPRs, 36, 32, 0}, {SGPRs, 88, 80, 0}}},
		{"gfx906", Usage{LDS: 14000, Workgroup: Range{256, 256}}, []Limit{{LDS, 14000, 12800, 0}}},
		{"gfx942", Usage{VGPRs: 100, Launch: Launch{Workgroup: 256, LDS: 20480}}, []Limit{{LDS, 20480, 16384, 20480}}},
		{"gfx942", Usage{VGPRs: 96, Workgroup: Range{512, 512}}, []Limit{{VGPRs, 96, 80, 0}}},
		{"gfx908", Usage{VGPRs: 10, AGPRs: 130}, []Limit{{AGPRs, 130, 128, 0}}},
		{"gfx90a", Usage{VGPRs: 65, AGPRs: 64}, []Limit{{VectorRegisters, 132, 128, 0}}},
		{"gfx906", Usage{LDS: 20000, Workgroup: Range{256, 256}}, []Limit{{LDS, 20000, 16384, 0}}},
		{"gfx906", Usage{Workgroup: Range{1024, 1024}}, []Limit{{Workgroup, 1024, 832, 0}}},
	} {
		if got := lookup(t, c.target).Limits(c.usage); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s %+v: got %v, want %v", c.target, c.usage, got, c.want)
		}
	}
}

func TestLookup(t *testing.T) {
	if target := lookup(t, "Fiji"); !target.Is("gfx803") || !target.Is("polaris10") || target.Is("gfx802") {
		t.Error("fiji is gfx803 and nothing else")
	}
	if _, err := Lookup("gfx907"); err == nil || !strings.Contains(err.Error(), "gfx906") {
		t.Errorf("no suggestion in %v", err)
	}
	if _, err := lookup(t, "gfx906").WithFeatures("+wavefrontsize32"); err == nil {
		t.Error("gfx906 has no wave32")
	}
}
