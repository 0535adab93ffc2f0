package extract

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

const module = `target triple = "amdgcn-amd-amdhsa"
%pair = type { i32, i32 }
%unused = type { i8 }
$"odd name" = comdat any
@lds = internal addrspace(3) global [4096 x %pair] undef, align 4
@table = addrspace(4) constant [2 x i32] [i32 1, i32 2]

define internal void @helper() noinline {
  call void asm sideeffect "; define void @plain() {", "~{v40}"()
  ret void
}
define void @wide() {
  call void asm sideeffect "", "~{v50}"()
  ret void
}
declare void @elsewhere()
define amdgpu_kernel void @calls() #0 {
  call void @helper()
  ret void
}
define amdgpu_kernel void @indirect(ptr %f) {
  call void %f()
  ret void
}
define amdgpu_kernel void @external() {
  call void @elsewhere()
  ret void
}
define linkonce_odr amdgpu_kernel void @"odd name"(i32 %i) #1 comdat {
  %p = getelementptr %pair, ptr addrspace(3) @lds, i32 %i
  store volatile i32 %i, ptr addrspace(3) %p, !nontemporal !1
  ret void
}
define amdgpu_kernel void @plain(ptr addrspace(1) %p) { ; @wide
  %v = load volatile i32, ptr addrspace(4) @table
  store i32 %v, ptr addrspace(1) %p
  ret void
}
attributes #0 = { "amdgpu-waves-per-eu"="4,4" }
attributes #1 = { "amdgpu-flat-work-group-size"="64,64" }
!llvm.module.flags = !{!0}
!kernels = !{!2, !3}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 1}
!2 = !{ptr @plain}
!3 = !{ptr @calls}
`

type compiler struct {
	*llc.Engine
	opts engine.Options
}

func newCompiler(t *testing.T) compiler {
	e, err := llc.Open(t.Context(), testenv.LLC(t, 22), time.Minute)
	target, _ := targets.Lookup("gfx906")
	if err != nil {
		t.Fatal(err)
	}
	return compiler{e, engine.Options{Target: target, Depth: engine.Full, Timeout: 5 * time.Minute, Memory: 4 << 30}}
}

func (c compiler) measure(t *testing.T, in engine.Input) []engine.Function {
	t.Helper()
	result, err := c.Measure(t.Context(), in, c.opts)
	if err != nil || result.Functions[0].Status != engine.OK {
		t.Fatalf("%v %+v", err, result.Functions)
	}
	return result.Functions
}

// alone checks that a function keeps its result, and returns the names of all that stay.
func (c compiler) alone(t *testing.T, in engine.Input, want engine.Function) string {
	t.Helper()
	part, err := Function(in, want.Name)
	if err != nil {
		t.Fatal(err)
	}
	got := c.measure(t, part)
	if !slices.Contains(got, want) {
		t.Errorf("alone: %+v\nwant %+v", got, want)
	}
	var names []string
	for _, f := range got {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return strings.Join(names, ",")
}

func TestKeepsWhatTheFiguresNeed(t *testing.T) {
	c := newCompiler(t)
	text := engine.Input{Format: engine.IR, Content: []byte(module)}
	lowered, err := c.Lower(t.Context(), text, c.opts)
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{
		"plain": "plain", "odd name": "odd name", "wide": "wide", "calls": "calls,helper", "helper": "calls,helper",
		"indirect": "calls,helper,indirect,wide", "external": "calls,external,helper,wide",
	}
	for _, in := range []engine.Input{text, {Format: engine.MIR, Content: lowered.MIR}} {
		for _, f := range c.measure(t, in) {
			if got := c.alone(t, in, f); got != want[f.Name] {
				t.Errorf("%s of %s keeps %s, want %s", f.Name, in.Format, got, want[f.Name])
			}
		}
		if _, err := Function(in, "elsewhere"); err == nil {
			t.Errorf("a declaration was taken out of %s", in.Format)
		}
	}
}

func TestBitcode(t *testing.T) {
	c := newCompiler(t)
	assemble := exec.Command(testenv.Tool(t, "llvm-as", 22))
	assemble.Stdin = strings.NewReader(module)
	bitcode, err := assemble.Output()
	if err != nil {
		t.Fatal(err)
	}
	in := engine.Input{Format: engine.Bitcode, Content: bitcode}
	if _, err := Function(in, "plain"); !errors.Is(err, errBitcode) {
		t.Errorf("got %v", err)
	}
	text, err := c.Disassemble(t.Context(), in, c.opts)
	if err != nil {
		t.Fatal(err)
	}
	functions := c.measure(t, in)
	c.alone(t, text, functions[slices.IndexFunc(functions, func(f engine.Function) bool { return f.Name == "odd name" })])
}

func TestRealKernels(t *testing.T) {
	c := newCompiler(t)
	var paths []string
	filepath.WalkDir(testenv.Corpus(t, "kernels"), func(path string, entry fs.DirEntry, _ error) error {
		if info, _ := entry.Info(); strings.HasSuffix(path, ".ll") && info.Size() < 150<<10 {
			paths = append(paths, path)
		}
		return nil
	})
	for _, path := range testenv.Sample(paths, 12) {
		in := engine.Input{Format: engine.IR, Content: []byte(testenv.ReadFile(t, path))}
		functions := c.measure(t, in)
		c.alone(t, in, functions[len(functions)/2])
	}
}

func FuzzFunction(f *testing.F) {
	f.Add(module)
	f.Fuzz(func(t *testing.T, text string) {
		for _, function := range ir.Scan(text).Functions {
			Function(engine.Input{Format: engine.IR, Content: []byte(text)}, function.Name)
		}
	})
}
