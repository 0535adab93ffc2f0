package reduce

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/testenv"
)

// output is llc's for a function and a later one, which always has the figures of the base.
func output(code, vgprs, spills string) process.Outcome {
	function := func(name, code, vgprs string) string {
		return "\t.globl\t" + name + " ; -- Begin function " + name + "\n" + name + ":\n; %bb.0:\n" + code + ".Lfunc_end0:\n; NumVgprs: " + vgprs + "\n"
	}
	remarks := func(name, spills string) string {
		return "remark: Function Name: " + name + "\nremark:     VGPRs Spill: " + spills + "\n"
	}
	return process.Outcome{
		Stdout: function("f[[x]]", code, vgprs) + function("g", baseCode, "24"),
		Stderr: remarks("f[[x]]", spills) + remarks("g", "0"),
	}
}

const baseCode = "\tv_mov_b32 v0, 0\n\t.loc 1 2\n\ts_endpgm\n"

func TestChecksPassTheBaseAndFailTheHead(t *testing.T) {
	fileCheck := testenv.Tool(t, "FileCheck", 22)
	base := output(baseCode, "24", "0")
	for _, test := range []struct {
		name   string
		metric engine.Metric
		head   process.Outcome
	}{
		{"a figure that starts like the base's", engine.VGPRs, output(baseCode, "240", "0")},
		{"a remark", engine.VGPRSpills, output(baseCode, "24", "10")},
		{"a figure that is an expression", engine.VGPRs, output("\tv_mov_b32 v30, 0\n\ts_endpgm\n", "max(31, g.num_vgpr)", "0")},
		{"an instruction in between", engine.Instructions, output("\tv_mov_b32 v0, 0\n\ts_nop 0\n\ts_endpgm\n", "24", "0")},
		{"an instruction that is replaced", engine.LoopCycles, output("\tv_mov_b32 v1, 0\n\ts_endpgm\n", "24", "0")},
	} {
		c, err := checksFor("f[[x]]", loss{metrics: []engine.Metric{test.metric}}, engine.Full, base, test.head)
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		file := filepath.Join(t.TempDir(), "test.ll")
		if err := os.WriteFile(file, []byte(withHeader(engine.Input{Content: []byte("; CHECK: of the original\n")}, c.lines)), 0o600); err != nil {
			t.Fatal(err)
		}
		passes := func(out process.Outcome) bool {
			command := exec.Command(fileCheck, file)
			command.Stdin = strings.NewReader(out.Stdout)
			if c.readsRemarks {
				command.Stdin = strings.NewReader(out.Stderr)
			}
			return command.Run() == nil
		}
		if !passes(base) || passes(test.head) {
			t.Errorf("%s: the base passes: %v; the head passes: %v\n%s", test.name, passes(base), passes(test.head), strings.Join(c.lines, "\n"))
		}
	}
}

func TestSharedFlagsKeepTheirValues(t *testing.T) {
	got := sharedFlags(strings.Fields("-O2 -load a.so -mattr +xnack"), strings.Fields("-mattr +xnack -load b.so -O2 -fast-isel"))
	if want := strings.Fields("-O2 -mattr +xnack"); !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestInstructionsAreCountedWithoutLabelsAndDebugInformation(t *testing.T) {
	const module = `define void @f(i32 %x) {
entry:
    #dbg_value(i32 %x, !1, !DIExpression(), !2)
  call void @llvm.dbg.value(metadata i32 %x, metadata !1, metadata !DIExpression())
  switch i32 %x, label %1 [
    i32 -1, label %1
  ]

1:  ; preds = %entry
  ret void
}
`
	if n := instructionsIn(engine.Input{Content: []byte(module)}); n != 2 {
		t.Errorf("%d instructions, want 2", n)
	}
}
