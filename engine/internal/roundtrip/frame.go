package roundtrip

// Where stack objects lie too far out for an instruction's offset, llc lays them out early, as one
// block, and reaches several through the address of one. MIR does not record that it did. Read
// back, the objects are placed anew in the same order, but not from an aligned start, so the gaps
// between them change and an access through another object's address goes astray. Giving the first
// object the alignment of the block restores the layout.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// localObject finds the alignment of each stack object that has a place in the block.
var localObject = regexp.MustCompile(`\balignment: (\d+),[^{}]*\blocal-offset:`)

// alignedFrame returns a function's list of stack objects with the first one aligned as the
// block is, or nothing if it is already.
func alignedFrame(f *mir.Function) string {
	stack := f.Field("stack")
	if stack == nil {
		return ""
	}
	objects := localObject.FindAllStringSubmatchIndex(stack.Text, -1)
	var alignments []int
	for _, at := range objects {
		alignment, _ := strconv.Atoi(stack.Text[at[2]:at[3]]) // it is digits
		alignments = append(alignments, alignment)
	}
	if len(objects) == 0 || alignments[0] == slices.Max(alignments) {
		return ""
	}
	return stack.Text[:objects[0][2]] + strconv.Itoa(slices.Max(alignments)) + stack.Text[objects[0][3]:]
}

// FramesAtRisk names the functions whose stack would be laid out wrongly if it was a block.
func FramesAtRisk(file *mir.File) (names []string) {
	for _, f := range file.Functions {
		if alignedFrame(f) != "" {
			names = append(names, f.Name)
		}
	}
	return names
}

// PlainFrames takes llc's dumps from before and after its pass localstackalloc. It returns the
// functions to which that added no instruction, and whose objects are therefore no block.
func PlainFrames(dumps string) map[string]bool {
	lines := map[string][]int{}
	for _, dump := range strings.Split(dumps, "# Machine code for function ")[1:] {
		code, rest, whole := strings.Cut(dump, "# End machine code for function ")
		if whole {
			name, _, _ := strings.Cut(rest, ".\n")
			lines[name] = append(lines[name], strings.Count(code, "\n"))
		}
	}
	plain := map[string]bool{}
	for name, counts := range lines {
		plain[name] = len(counts) == 2 && counts[0] == counts[1]
	}
	return plain
}

// alignFrames costs a function that had no block some bytes of scratch, and does no other harm.
func alignFrames(file *mir.File, r Reader) (changed bool) {
	for _, f := range file.Functions {
		if aligned := alignedFrame(f); aligned != "" && !r.PlainFrames[f.Name] {
			f.Field("stack").Text = aligned
			changed = true
		}
	}
	return changed
}
