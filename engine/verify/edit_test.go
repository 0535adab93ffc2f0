package verify_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/mirgen"
	"github.com/occubench/occubench/targets"
)

// An edit is not read back, so it must not mean one thing and print another.
func TestEditsInMemory(t *testing.T) {
	file, err := mir.Parse("", `name: f
body: |
  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    S_ENDPGM 0, implicit %0, implicit %1
`)
	if err != nil {
		t.Fatal(err)
	}
	target, _ := targets.Lookup("gfx906")
	for cause, edit := range map[string]func(*mir.Function){
		"":                            func(f *mir.Function) { slices.Reverse(f.Blocks[0].Instrs[:2]) },
		"holds no defined value":      func(f *mir.Function) { f.Blocks[0].Instrs = f.Blocks[0].Instrs[1:] },
		"differs in the operand 2":    func(f *mir.Function) { f.Blocks[0].Instrs[1].Operands[1].Text = "2" },
		"stands for another register": func(f *mir.Function) { f.Blocks[0].Instrs[2].Operands[1].Text = "%1" },
		"%1 is declared anew":         func(f *mir.Function) { f.Regs = append(f.Regs, f.Regs[1]) },
		"%0 is declared anew":         func(f *mir.Function) { f.Regs[0].RegKind = &mir.RegKind{Class: "sreg_32"} },
	} {
		edited := file.Functions[0].Clone()
		edit(edited)
		if fault := verify.Edit(file, file.Functions[0], edited, target); (fault == nil) != (cause == "") || fault != nil && !strings.Contains(fault.Cause, cause) {
			t.Errorf("want %q, got %+v", cause, fault)
		}
	}
}

// An edit takes short cuts for the instructions that it leaves alone, which must change no verdict.
func TestEditsGetTheVerdictOfTheirText(t *testing.T) {
	target, _ := targets.Lookup("gfx906")
	verdicts := map[bool]int{}
	for seed := range uint64(60) {
		text := mirgen.Generate(seed, mirgen.Some(seed))
		file, err := mir.Parse("", text)
		if err != nil {
			t.Fatal(err)
		}
		random := rand.New(rand.NewPCG(seed, 1))
		for range 10 {
			edited := file.Functions[0].Clone()
			instrs := edited.Blocks[random.IntN(len(edited.Blocks))].Instrs
			if len(instrs) < 2 {
				continue
			}
			i := random.IntN(len(instrs) - 1)
			slices.Reverse(instrs[i:min(i+2+random.IntN(2), len(instrs))])
			inMemory := verify.Edit(file, file.Functions[0], edited, target)
			// Like instructions that change places are the same text, but not the same edit.
			if printed := string(edited.Append([]byte(file.Preamble))); printed != text {
				if inText := check(t, text, printed); (inMemory == nil) != (inText == nil) {
					t.Errorf("seed %d: %+v in memory, but %+v in the text", seed, inMemory, inText)
				}
				verdicts[inMemory == nil]++
			}
		}
	}
	if verdicts[true] < 50 || verdicts[false] < 50 {
		t.Errorf("too few of one verdict: %v", verdicts)
	}
}
