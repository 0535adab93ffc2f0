package experiment

// Two engines need not run the same passes: a flag takes one out, and a release adds or moves some.
// So their lists are aligned as a diff would, and a cut lies between any two lines of that diff:
//
//	base  machine-cse  machine-sink  peephole-opt
//	head  machine-cse                peephole-opt
//	cuts  0,0          1,1           2,1           3,2
//
// A pass that has moved shows as two lines, so that between them it runs twice or not at all.

import (
	"slices"

	"github.com/occubench/occubench/engine/llc"
)

// The two sides, as indexes.
const (
	base = iota
	head
)

// cut is a point in each side's pipeline, where one engine can take over from the other.
type cut [2]int

const rewriterPass = "virtregrewriter"

func isAllocator(pass string) bool { return pass == "greedy" || pass == "regallocbasic" }

// kinship is how much it is worth to align two passes; 0 if they do not correspond. Where a lesser
// pass has moved across the scheduler or an allocator, it is that one which counts as moved.
func kinship(a, b string) int {
	const major = 10
	switch {
	case isAllocator(a) && isAllocator(b), a == b && a == llc.SchedulerPass:
		return major
	case a == b:
		return 1
	}
	return 0
}

// cutsOf returns the cuts in order, from the start of both pipelines to their end.
func cutsOf(passes [2][]string) []cut {
	a, b := passes[base], passes[head]
	// worth[i][j] is that of the best alignment of a[i:] with b[j:].
	worth := make([][]int, len(a)+1)
	for i := range worth {
		worth[i] = make([]int, len(b)+1)
	}
	for i := range slices.Backward(a) {
		for j := range slices.Backward(b) {
			worth[i][j] = max(worth[i+1][j], worth[i][j+1], worth[i+1][j+1]+kinship(a[i], b[j]))
		}
	}
	cuts := []cut{{}}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		both := i < len(a) && j < len(b)
		switch {
		case both && kinship(a[i], b[j]) > 0 && worth[i][j] == worth[i+1][j+1]+kinship(a[i], b[j]):
			i, j = i+1, j+1
		case j == len(b) || both && worth[i][j] == worth[i+1][j]:
			i++
		default:
			j++
		}
		if allocationAgrees(allocationAt(a, i), allocationAt(b, j)) {
			cuts = append(cuts, cut{i, j})
		}
	}
	return cuts
}

// allocation is how far register allocation has come at a point. AMDGPU runs an allocator for each kind of register.
type allocation struct {
	done, toCome int
	// pending is set between an allocator and its rewriter. The assignment is then only in llc's memory, and not in MIR.
	pending bool
}

func allocationAt(passes []string, point int) (a allocation) {
	for i, pass := range passes {
		switch {
		case isAllocator(pass) && i >= point:
			a.toCome++
		case isAllocator(pass):
			a.done++
			a.pending = slices.Contains(passes[i:], rewriterPass)
		case pass == rewriterPass && i < point:
			a.pending = false
		}
	}
	return a
}

func allocationAgrees(a, b allocation) bool {
	if a.pending || b.pending {
		return false
	}
	return a == b || a.done+b.done == 0 || a.toCome+b.toCome == 0
}
