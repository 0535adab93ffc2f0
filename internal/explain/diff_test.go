package explain

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
)

// reschedule makes code of few distinct shapes, and a copy with some lines moved a little.
func reschedule(r *rand.Rand, lines, kinds, moves int) (base, head []line) {
	for range lines {
		shape := fmt.Sprint(r.IntN(kinds))
		base = append(base, line{text: shape, shape: shape})
	}
	head = slices.Clone(base)
	for range moves {
		from := r.IntN(lines)
		for to := min(lines-1, from+r.IntN(20)); from < to; from++ {
			head[from], head[from+1] = head[from+1], head[from]
		}
	}
	return base, head
}

func TestDiffIsTrueAndSmall(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		lines := 1 + r.IntN(3000)
		moves := r.IntN(lines/10 + 2)
		base, head := reschedule(r, lines, 2+r.IntN(40), moves)
		head = head[r.IntN(2):]
		var rebuilt []string
		next, went := 0, 0
		for _, l := range diff(base, head).Lines {
			switch l.Mark {
			case '@':
				rebuilt, next = append(rebuilt, shapes(base[next:l.Base-1])...), l.Base-1
			case '-':
				next, went = next+1, went+1
			case ' ':
				rebuilt, next = append(rebuilt, base[next].shape), next+1
			case '+':
				rebuilt = append(rebuilt, l.Text)
			}
		}
		if !slices.Equal(append(rebuilt, shapes(base[next:])...), shapes(head)) {
			t.Fatalf("the diff of %d lines does not lead to the head", lines)
		}
		if went > 2*moves+5 {
			t.Errorf("%d of %d lines moved, but the diff drops %d", moves, lines, went)
		}
	}
}

func TestDiffIgnoresRenaming(t *testing.T) {
	const code = ".LBB%d_1:\nv_add_f32 v%[1]d, |v1|, s%[1]d\nglobal_load_dwordx2 v[%[1]d:%d], off\nscratch_store_b32 off, v0, off offset:%[1]d ; 4-byte Folded Spill\ns_branch .LBB%[1]d_1\n"
	base := assemblyLines(fmt.Sprintf(code, 4, 5), false)
	if d := diff(base, assemblyLines(fmt.Sprintf(code, 10, 11), false)); len(d.Lines) != 0 {
		t.Errorf("renaming gave %v", d.Lines)
	}
	if d := diff(base, assemblyLines(fmt.Sprintf(code, 10, 13), false)); len(d.Lines) == 0 {
		t.Error("a wider tuple gave no difference")
	}
}

func TestSpillCode(t *testing.T) {
	const code = `v_writelane_b32 v9, s0, 0
v_readlane_b32 s0, v1, 0
; loop depth 2
v_readlane_b32 s0, v9, 0
buffer_load_dword v1, off, s[0:3], 0 ; 4-byte Folded Reload
v_accvgpr_write_b32 a0, v1 ; Reload Reuse
v_accvgpr_write_b32 a1, v1
`
	var got []string
	for _, s := range spillCode(assemblyLines(code, false), assemblyLines(code, true), engine.Full) {
		got = append(got, fmt.Sprint(s.Kind, " ", *s.LoopDepth, s.Base, s.Head))
	}
	want := []string{"reloads from scratch 2 1 1", "spills to AGPRs 2 1 1", "SGPR spills to VGPR lanes 0 0 1", "SGPR reloads from VGPR lanes 2 0 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestExcerptShowsTheTellingLine(t *testing.T) {
	base, head := reschedule(rand.New(rand.NewPCG(3, 4)), 500, 30, 100)
	head[400] = line{text: "here", shape: "here", telling: true}
	_, excerpt := reports.Explanation{Diff: diff(base, head)}.Digest()
	if lines := strings.Split(excerpt, "\n"); len(lines) > 16 || !slices.Contains(lines, "+here") {
		t.Errorf("got %q", lines)
	}
}

func BenchmarkDiff(b *testing.B) {
	for _, lines := range []int{10_000, 100_000} {
		base, head := reschedule(rand.New(rand.NewPCG(1, 2)), lines, 8, lines)
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			for b.Loop() {
				diff(base, head)
			}
		})
	}
}
