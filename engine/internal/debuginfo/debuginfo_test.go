package debuginfo

import (
	"testing"

	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/mirgen"
)

func TestStripIR(t *testing.T) {
	const module = `@s = constant [8 x i8] c" !dbg !1", !dbg !2
define void @f() !dbg !3 {
  tail call void @llvm.dbg.value(metadata i32 0, metadata !4, metadata !DIExpression()), !dbg !5
    #dbg_value(i32 0, !4, !DIExpression(), !5)
  %dbg = load i32, ptr null, !dbg !5, !range !6
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(producer: "(", file: !8)
!8 = !DIFile(filename: "k.c")
!6 = !{!9}
!9 = !{}
!llvm.module.flags = !{!7}
!7 = !{i32 2, !"Debug Info Version", i32 3}
`
	const want = `@s = constant [8 x i8] c" !dbg !1", !dbg !2
define void @f() {
  %dbg = load i32, ptr null, !range !6
}
!6 = !{!9}
!9 = !{}
!llvm.module.flags = !{!7}
!7 = !{i32 2, !"Debug Info Version", i32 0}
`
	if got := StripIR(module); got != want || !InIR(module) || InIR(got) || !InIR(Enable(got)) {
		t.Errorf("got:\n%s", got)
	}
}

// Adding debug information and taking it away leaves the code as it was.
func FuzzAddToMIR(f *testing.F) {
	for seed := range uint64(4) {
		features := mirgen.Some(seed)
		features.Statements, features.SSA = 8, seed == 0
		f.Add(mirgen.Generate(seed, features))
	}
	f.Add("name: 'a \"b'\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n")
	code := func(file *mir.File) (text string) {
		StripMIR(file)
		for _, function := range file.Functions {
			text += stage.Body(function)
		}
		return text
	}
	f.Fuzz(func(t *testing.T, text string) {
		StripIR(text)
		file, err := mir.Parse("", text)
		if err != nil {
			return
		}
		want := code(file)
		AddToMIR(file)
		if got := code(file); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	})
}
