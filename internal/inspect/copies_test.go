package inspect

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
)

// withCode is a kernel whose metadata does not depend on its instructions.
func withCode(instructions ...string) string {
	return `define amdgpu_kernel void @k() {
  call void asm sideeffect "` + strings.Join(instructions, `\0A`) + `", "~{v7}"()
  ret void
}`
}

func disassembled(t *testing.T, path string) []record.Row {
	t.Helper()
	e, err := built.Open(t.Context(), "built --objdump="+testenv.Tool(t, "llvm-objdump", 22), 0)
	must(t, err)
	inspection, err := Inspect(t.Context(), e, Request{Paths: []Path{{Path: path}}})
	must(t, err)
	return inspection.Rows
}

func TestStaleAssemblyGivesNoFigureToANewerBuild(t *testing.T) {
	const add, root, wait = "v_add_f32 v1, v0, v0", "v_sqrt_f32 v1, v0", "s_sleep 1"
	const use = "v_mov_b32 v2, v1"
	old := testbuilt.Compile(t, "gfx900", withCode(add, use, wait))
	for name, c := range map[string]struct {
		code           []string
		takesObjdump   bool
		assemblyIsKept bool
	}{
		"longer":         {code: []string{add, add, use, wait}, assemblyIsKept: true},
		"reordered":      {code: []string{add, wait, use}, assemblyIsKept: true},
		"another opcode": {code: []string{root, use, wait}, takesObjdump: true},
		"with data":      {code: []string{add, use, wait, ".long 0xffffffff"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			testbuilt.Write(t, dir, "k.hsaco", testbuilt.Compile(t, "gfx900", withCode(c.code...), "-filetype=obj"))
			alone, aloneUndecoded := disassembled(t, dir)[0], rowsOf(t, Request{}, dir)[0]
			testbuilt.Write(t, dir, "k.s", old)
			rows := disassembled(t, dir)
			if rows[0] != alone || (len(rows) == 2) != c.assemblyIsKept {
				t.Errorf("got %v, want %v", rows, alone)
			}
			if row := rowsOf(t, Request{}, dir)[0]; !c.takesObjdump && row != aloneUndecoded {
				t.Errorf("without llvm-objdump: got %v, want %v", row, aloneUndecoded)
			}
		})
	}
}

func TestFreshAssemblyGivesAllButTheSize(t *testing.T) {
	// The compiler takes each line of inline assembly for the longest instruction.
	ir := withCode("v_add_f32 v1, v0, v0", "s_sleep 1")
	dir := t.TempDir()
	estimated := rowsOf(t, Request{}, testbuilt.Write(t, dir, "temps/k-gfx900.s", testbuilt.Compile(t, "gfx900", ir)))[0]
	testbuilt.Write(t, dir, "k.hsaco", testbuilt.Compile(t, "gfx900", ir, "-filetype=obj"))
	for _, rows := range [][]record.Row{rowsOf(t, Request{}, dir), disassembled(t, dir)} {
		wantRows(t, rows, "gfx900 k.hsaco k ok")
		if size := figure(rows[0], engine.CodeBytes); size != 12 || size == figure(estimated, engine.CodeBytes) {
			t.Errorf("code_bytes is %d, want 12", size)
		}
		if figure(rows[0], engine.Instructions) != 3 || !rows[0].Values.Knows(engine.ReportedOccupancy) {
			t.Errorf("the assembly's figures were not used: %v", rows[0])
		}
	}
}
