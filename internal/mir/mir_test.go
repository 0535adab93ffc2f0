package mir

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

func mustParse(t testing.TB, text string) *File {
	t.Helper()
	file, err := Parse("test.mir", text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestStructure(t *testing.T) {
	text := testenv.ReadFile(t, "testdata/features.mir")
	file := mustParse(t, text)
	equal(t, "printed", string(file.Append(nil)), text)

	f := file.Functions[0]
	waves, _ := file.IR.Function(f.Name).Attribute("amdgpu-waves-per-eu")
	equal(t, "attribute", waves, "2,4")
	info, _ := f.Info()
	equal(t, "info", info, Info{IsEntryFunction: true, LDSSize: 4})
	equal(t, "registers", f.Regs, []VirtualReg{{"7", &RegKind{"vgpr_32", "", Class{VGPR, 32}}}, {"pair", &RegKind{"vreg_64", "", Class{VGPR, 64}}}})

	entry := f.Blocks[0]
	equal(t, "successors", entry.Successors, []int{1, 2})
	equal(t, "live-ins", entry.LiveIns, []string{"$vgpr0", "$sgpr0_sgpr1"})
	equal(t, "operands", entry.Instrs[1].Operands, []Operand{
		{"%pair.sub0:vreg_64", 1, Def | Undef, Virtual}, {"-1", 0, 0, Immediate}, {"$exec", 0, Implicit, Physical},
	})
	equal(t, "subregister", entry.Instrs[1].Operands[0].SubReg(), "sub0")
	equal(t, "line", entry.Instrs[1].Line, 27)
	equal(t, "flags", entry.Instrs[2].Flags, "nnan nofpexcept")
	equal(t, "inline asm operands", len(entry.Instrs[3].Operands), 2)
	equal(t, "bundled", entry.Instrs[4].Bundled()[1].String(), "S_NOP 0, implicit internal $vgpr1")
	equal(t, "branch", entry.Instrs[5].Operands[0].Block(), 2)
	equal(t, "memory", f.Blocks[1].Instrs[0].MemoryOperands(), []MemoryOperand{
		{Store: true, Volatile: true, Ordered: true, Bits: 32, Pointer: "%ir.p", Offset: 8, AddressSpace: 1},
	})
	equal(t, "generic register", file.Functions[1].Regs[0], VirtualReg{"0", &RegKind{Class: "_", Type: "<2 x s16>"}})
}

func TestEditsArePrinted(t *testing.T) {
	file := mustParse(t, "name: f\nbody: |\n  bb.0:  %0:vgpr_32=COPY   killed $vgpr0\n   BUNDLE { S_NOP 0 }\n")
	instrs := file.Functions[0].Blocks[0].Instrs
	instrs[0].Operands[1].Flags &^= Killed
	instrs[0], instrs[1] = instrs[1], instrs[0]
	equal(t, "printed", string(file.Append(nil)), "name: f\nbody: |\n  bb.0:\n    BUNDLE {\n      S_NOP 0\n    }\n    %0:vgpr_32 = COPY $vgpr0\n")
}

func TestErrors(t *testing.T) {
	const head = "---\nname: f\nbody: |\n  bb.0:\n"
	for text, want := range map[string]string{
		"\x7fELF\x00":                             "1:5: this is binary data, not MIR",
		"define void @f() {\n":                    `1:1: expected a key such as 'name:' or 'body:', found "define void @f() {"`,
		"---\nalignment: 1\n":                     "2:1: this function has no 'name'",
		"name: f\nname: g\n":                      "2:1: the key 'name' is given twice; is a '---' missing?",
		"name: f\n---\nname: f\n":                 `3:1: function "f" is defined twice`,
		"name: f\nregisters:\n  - { id: 0":        "2:1: 'registers' is malformed: did not find expected ',' or '}'",
		"name: f\nbody: |\n  S_NOP 0\n":           `3:3: expected a basic block such as 'bb.0:', found "S_NOP 0"`,
		head + "  bb.0:\n":                        "5:3: bb.0 is defined twice",
		head + "    %0 COPY %1\n":                 `5:8: expected '=', found "COPY %1"`,
		head + "    %0 =":                         "5:9: expected an opcode, found the end of the line",
		head + "    S_NOP implicit 0\n":           `5:20: expected a register, found "0"`,
		head + "    S_NOP %0 %1\n":                `5:14: expected ',' or the end of the line, found "%1"`,
		head + "    S_NOP 0 :: (load (s32)\n":     "5:16: the closing ')' is missing",
		head + "    INLINEASM &\"a\n":             `5:16: the closing " is missing`,
		head + "    BUNDLE {\n    S_NOP 0\n":      "5:12: this bundle is not closed",
		head + "    S_BRANCH %bb.3\n":             "5:5: %bb.3 is not defined; is the file cut short?",
		head + "    A " + strings.Repeat("(", 99): "5:71: brackets are nested more than 64 deep",
	} {
		if _, err := Parse("a.mir", text); err == nil || err.Error() != "a.mir:"+want {
			t.Errorf("%q:\n got %v\nwant a.mir:%s", text, err, want)
		}
	}
}

// FuzzParse requires a located error, or text that is stable once printed.
func FuzzParse(f *testing.F) {
	f.Add(testenv.ReadFile(f, "testdata/features.mir"))
	f.Add("name: f\nbody: |\n  bb.0: A { B } ; c\n   _ = C $a.b:c(d) :: (load on custom \"x\" - 4), (x)\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("fuzz.mir", text)
		if err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || e.Line < 1 || e.Column < 1 {
				t.Fatalf("error without a place: %v", err)
			}
			return
		}
		for _, fn := range file.Functions {
			for _, block := range fn.Blocks {
				for _, in := range block.Instrs {
					in.MemoryOperands()
				}
			}
		}
		printed := string(file.Append(nil))
		if !strings.Contains(printed, "\r") {
			equal(t, "printed again", string(mustParse(t, printed).Append(nil)), printed)
		}
	})
}
