package llc

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/testenv"
)

// droppable ends with functions whose linkage does not by itself oblige llc to emit them.
const droppable = `@table = addrspace(1) global ptr @pointee
define amdgpu_kernel void @k() {
  ret void
}
define linkonce_odr amdgpu_kernel void @"a kernel"() {
  ret void
}
define linkonce_odr void @unused() {
  ret void
}
define internal void @pointee() {
  ret void
}
`

const withDebugInfo = `define amdgpu_kernel void @k() !dbg !3 {
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "k.c", directory: "/")
!3 = distinct !DISubprogram(name: "k", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 1, scope: !3)
`

// cutEverywhere runs llc once, and then reads its output cut at each byte of each stream.
func cutEverywhere(t *testing.T, e *Engine, format engine.Format, text string, opts engine.Options) {
	t.Helper()
	err := e.withJob(t.Context(), engine.Input{Format: format, Content: []byte(text)}, opts, func(j *job) error {
		args, err := j.measureArgs()
		if err != nil {
			return err
		}
		whole, err := j.run(args...)
		if err != nil {
			return err
		}
		// read returns nil for a failure that will not be cached.
		read := func(out process.Outcome) (results []engine.Function) {
			var functions []measured
			var emitted int
			err := checkComplete(args, out)
			if err == nil {
				functions, emitted, err = j.readFunctions(out)
			}
			if err == nil {
				err = j.countRemats(functions, emitted, out)
			}
			if p := input.AsProblem(err); p != nil && p.Partial || slices.ContainsFunc(functions, func(f measured) bool { return f.outputMissing }) {
				return nil
			}
			results = []engine.Function{}
			for _, f := range functions {
				results = append(results, f.Function)
			}
			return results
		}
		want := read(whole)
		if len(want) == 0 || slices.ContainsFunc(want, func(f engine.Function) bool { return f.Status != engine.OK }) {
			return fmt.Errorf("the whole output gives %+v", want)
		}
		for n := range len(whole.Stdout) {
			if read(process.Outcome{Stdout: whole.Stdout[:n], Stderr: whole.Stderr}) != nil {
				return fmt.Errorf("no failure for output that ends in %q", whole.Stdout[max(0, n-200):n])
			}
		}
		// Whole lines at the end of standard error may say nothing that we read.
		for n := range len(whole.Stderr) {
			if got := read(process.Outcome{Stdout: whole.Stdout, Stderr: whole.Stderr[:n]}); got != nil && !slices.Equal(got, want) {
				return fmt.Errorf("got %+v for standard error that ends in %q", got, whole.Stderr[max(0, n-200):n])
			}
		}
		return nil
	})
	if err != nil {
		t.Errorf("%s as %s at depth %s: %v", e.identity.Command, format, opts.Depth, err)
	}
}

func TestOutputCutAtAnyByteFails(t *testing.T) {
	eachVersion(t, func(t *testing.T, e *Engine) {
		full, sched := options(t, "gfx906"), options(t, "gfx906")
		sched.Depth = engine.Sched
		for _, triple := range []string{"amdgcn-amd-amdhsa", "amdgcn-amd-amdpal", "amdgcn-mesa-mesa3d", "amdgcn"} {
			for _, text := range []string{droppable, withDebugInfo} {
				cutEverywhere(t, e, engine.IR, fmt.Sprintf("target triple = %q\n%s", triple, text), full)
			}
		}
		const legacyPAL = "define amdgpu_ps void @ps() {\n  ret void\n}\n!amdgpu.pal.metadata = !{!0}\n!0 = !{i32 1, i32 2}\n"
		cutEverywhere(t, e, engine.IR, legacyPAL, full)
		cutEverywhere(t, e, engine.IR, droppable, sched)
		frozen := lower(t, e, droppable, "gfx906")
		cutEverywhere(t, e, engine.MIR, frozen, full)
		cutEverywhere(t, e, engine.MIR, frozen, sched)
	})
}

// filtered is llc-22, whose output goes through a filter if its arguments match a pattern.
func filtered(t *testing.T, pattern, stream, filter string) *Engine {
	real := testenv.LLC(t, 22)
	pipeline := fmt.Sprintf(`%s "$@" | %s`, real, filter)
	if stream == "stderr" {
		pipeline = fmt.Sprintf(`{ %s "$@" 2>&1 >&3 | %s >&2; } 3>&1`, real, filter)
	}
	return open(t, script(t, fmt.Sprintf(`case "$*" in %s) %s ;; *) exec %s "$@" ;; esac`, pattern, pipeline, real)))
}

func TestEveryProcessMustFinishItsOutput(t *testing.T) {
	for _, c := range []struct {
		format                  engine.Format
		pattern, stream, filter string
	}{
		{engine.IR, "*mcpu*", "stdout", "sed d"},
		{engine.IR, "*mcpu*", "stdout", "sed '$d'"},
		{engine.IR, "*print-changed*", "stderr", "sed d"},
		{engine.IR, "*print-changed*", "stderr", "sed '/scheduler) on unused/,$d'"},
		{engine.Bitcode, "*pre-isel*", "stdout", "sed '/@unused/,$d'"},
	} {
		text := droppable
		if c.format == engine.Bitcode {
			text = assemble(t, text)
		}
		e, opts := filtered(t, c.pattern, c.stream, c.filter), options(t, "gfx906")
		opts.Timings = 1
		for _, opts.Depth = range []engine.Depth{engine.Full, engine.Sched} {
			result := measure(t, e, c.format, text, opts)
			expectProblem(t, result, engine.Failed, "cut short")
			if result.Repeatable() {
				t.Errorf("%+v would be cached", c)
			}
		}
	}

	e := filtered(t, "*mcpu*", "stdout", "sed '/^name: *unused/,$d' | sed '$d'")
	lowered, err := e.Lower(t.Context(), engine.Input{Format: engine.IR, Content: []byte(droppable)}, options(t, "gfx906"))
	if err != nil || !strings.Contains(lowered.Reason, "cut short") {
		t.Errorf("lowering gave %v, %s: %s", err, lowered.Status, lowered.Reason)
	}
}

func TestVanishedFunctionFails(t *testing.T) {
	const more = "define internal void @callee() noinline {\n  call void asm sideeffect \"\", \"\"()\n  ret void\n}\n" +
		"define void @caller() {\n  call void @callee()\n  ret void\n}\ndefine void @0() {\n  ret void\n}\n"
	for _, name := range []string{"a kernel", "unused", "callee", "__unnamed_1"} {
		e := filtered(t, "*mcpu*", "stdout", fmt.Sprintf(`awk '/Begin function|gpr_maximums/ { gone = /%s/ } !gone'`, name))
		result := measure(t, e, engine.IR, droppable+more, options(t, "gfx906"))
		expect(t, result, name, "status=failed")
		expect(t, result, "k", "status=ok")
		if result.Repeatable() {
			t.Errorf("the loss of %s would be cached", name)
		}
	}
}

func TestDroppedFunctionsAndAbsentDumpsAreNoFailure(t *testing.T) {
	const text = `define linkonce_odr void @inlined() alwaysinline {
  ret void
}
define amdgpu_kernel void @k() {
  call void @inlined()
  ret void
}
`
	eachVersion(t, func(t *testing.T, e *Engine) {
		opts := options(t, "gfx906")
		expect(t, measure(t, open(t, e.path+" -O0"), engine.IR, emptyKernel, opts), "k", "status=ok remats=?")
		for _, opts.Depth = range []engine.Depth{engine.Full, engine.Sched} {
			if result := measure(t, e, engine.IR, text, opts); len(result.Functions) != 1 || result.Functions[0].Status != engine.OK {
				t.Errorf("at depth %s: %+v", opts.Depth, result.Functions)
			}
		}
	})
}
