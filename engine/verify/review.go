package verify

// This file turns the proof into a review of a pass that is not ours.
//
// Our own passes must stay within what can be proved, so for them the first fault settles
// it. A pass of llc may do more, and be right. So a review goes on past each fault, and says
// whether the code is seen to be wrong or is only not seen to be right. A WMMA that is sunk
// under a divergent branch is wrong. One that is sunk under a uniform branch is harmless, and
// is left out. Where the masks cannot be followed far enough to tell, it is unproved.

import (
	"slices"

	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Kind says what a fault shows.
type Kind uint8

const (
	Unproved   Kind = iota // the code may be right
	Wrong                  // it is not
	Diverges               // it is wrong by temporal divergence
	MayDiverge             // it may be
	MayAlias               // two accesses changed order, which only alias analysis of the IR can justify
	MayOverlap             // likewise, but LLVM may also tell them apart in a way that is not repeated here
	Rewritten              // there is more than moves between the two sides, so nothing is proved
	harmless               // it is more than our passes may do, but changes no result
	otherValue             // an operand reads another value, which is Wrong unless the code is Rewritten
)

// Finding is a fault in a review.
type Finding struct {
	Fault
	Kind Kind
}

// Review returns all that cannot be proved of a function that a pass has changed, with
// what is wrong first. It allows for split edges and coalesced copies, as llc's sinking
// leaves them, and does not hold the header to anything but its spill slots.
func Review(file *mir.File, before, after *mir.Function, target targets.Target) []Finding {
	frame, _ := compareHeaders(before, after)
	before, after = withoutMetadata(before), withoutMetadata(after)
	coalesceCopies(before, after)
	before = withSplitEdges(before, after)
	if fault := compareBlocks(before, after); fault != nil {
		return []Finding{{*fault, Rewritten}}
	}
	p := &proof{reviewing: true, pointers: pointers{function: file.IR.Function(before.Name)}}
	p.run(file, before, after, frame, target)

	rewritten := slices.ContainsFunc(p.findings, func(f Finding) bool { return f.Kind == Rewritten })
	// We take an unknown opcode for a boundary, which it need not be to the pass.
	unknown := slices.ContainsFunc(p.before.nodes, func(n node) bool { return !n.in.Has(mir.Known) })
	var wrong, doubtful []Finding
	for _, f := range p.findings {
		if f.Kind == otherValue && !rewritten {
			f.Kind = Wrong
		}
		switch {
		case f.Kind == Diverges, f.Kind == Wrong && !unknown:
			wrong = append(wrong, f)
		case f.Kind == Wrong, f.Kind == otherValue:
			doubtful = append(doubtful, Finding{f.Fault, Unproved})
		default:
			doubtful = append(doubtful, f)
		}
	}
	return append(wrong, doubtful...)
}

// gradeUnpaired judges an instruction that only one side has.
func gradeUnpaired(n *node) Kind {
	if n.effect >= stores {
		return Wrong
	}
	return Rewritten
}

// gradeMove judges the move of an instruction that our passes must leave in its region.
func (p *proof) gradeMove(y *node) Kind {
	x := y.origin
	switch in := x.in; {
	case len(in.Bundled()) > 0, in.Has(mir.Meta):
		return Unproved
	case x.effect >= stores:
		return Wrong
	case x.effect != pure:
		return p.gradeMovedAccess(y)
	case readsOtherLanes(in):
		return p.gradeByExec(y, Wrong)
	case in.Has(mir.Compare) && x.isVector():
		return harmless // unless a reader sees the bits of other lanes, which gradeLaneBits judges
	}
	return Unproved
}

// gradeHoist judges a move against the flow of control. Above a restore of EXEC in its own
// block, a vector instruction misses the lanes that come back there.
func (p *proof) gradeHoist(y *node) Kind {
	x := y.origin
	for r := y.region; x.block == y.block && y.isVector() && r < x.region; r++ {
		switch maskOperations[p.before.regions[r].boundary.in.Opcode] {
		case maskOr, maskOrSaving, maskEndIf:
			return Wrong
		}
	}
	return Unproved
}

// gradeByExec is harmless if a moved instruction has the lanes that it had, and the given
// kind if it is seen to have fewer.
func (p *proof) gradeByExec(y *node, ifFewer Kind) Kind {
	switch p.masks.compare(y.region, y.origin.region) {
	case sameLanes:
		return harmless
	case fewerLanes:
		return ifFewer
	}
	return Unproved
}

// gradeMovedAccess judges a load, or an instruction that may trap, by what can run between
// its old place and its new one.
func (p *proof) gradeMovedAccess(y *node) Kind {
	x := y.origin
	if readsOtherLanes(x.in) && p.gradeByExec(y, Wrong) != harmless {
		return p.gradeByExec(y, Wrong)
	}
	if !p.reviewing || !p.follows(y) {
		return Unproved
	}
	kind := harmless
	for other := range p.between(x, y) {
		switch {
		case other.in.Has(mir.Call), other.effect == ordered:
			return Wrong
		case other.effect == stores && x.effect == loads && !p.before.disjoint(&touch{node: x}, &touch{node: other}):
			switch p.gradeOverlap(x, other) {
			case Wrong:
				return Wrong
			case MayAlias, MayOverlap: // sinking cannot be run without alias analysis
				kind = Unproved
			}
		}
	}
	return kind
}

// between yields the instructions of before that can run after x, and ahead of the place to
// which it has moved, without x running again.
func (p *proof) between(x, y *node) func(yield func(*node) bool) {
	return func(yield func(*node) bool) {
		blocks, seen := []blockID{y.block}, map[blockID]bool{}
		for i := 0; i < len(blocks); i++ {
			for _, pred := range p.graph.blocks[blocks[i]].preds {
				if blocks[i] != x.block && !seen[pred] {
					seen[pred], blocks = true, append(blocks, pred)
				}
			}
		}
		for i, b := range blocks {
			nodes := p.before.blocks[b].nodes
			if i == 0 { // the part of its new block that is ahead of it, in the new order
				nodes = p.after.blocks[b].nodes[:y.index-p.after.blocks[b].nodes[0].index]
			}
			for j := range nodes {
				n := &nodes[j]
				if i == 0 {
					n = n.origin
				}
				if n != nil && (n.block != x.block || n.index > x.index) && !yield(n) {
					return
				}
			}
		}
	}
}

// gradeLaneBits judges a moved compare or carry, whose result has no bit for the lanes
// that are off in its new place.
func (r *reading) gradeLaneBits(y *node) Kind {
	if r.gradeByExec(y, Wrong) == harmless {
		return harmless
	}
	// Arithmetic takes each lane's own bit, and S_AND with EXEC drops the others.
	in := r.reader.in
	ownBit := in.Has(mir.VALU) && hasAnyPrefix(in.Opcode, "V_CNDMASK", "V_ADDC", "V_SUBB", "V_DIV_FMAS")
	withExec := maskOperations[in.Opcode] == maskAnd && slices.ContainsFunc(r.reader.accesses, func(a access) bool { return a.reads.isExec() })
	if (ownBit || withExec || branchesOnExec(in) || maskOperations[in.Opcode] == maskAndSaving) && r.masks.covers(y.region, demand(r.reader.region)) {
		return harmless
	}
	return Unproved
}

// gradeLanes judges a moved vector instruction that may not serve a reader.
func (r *reading) gradeLanes(y *node) Kind {
	switch reader := r.reader; {
	case y.origin == nil: // spill code
		return Unproved
	case r.gradeByExec(y, Wrong) != Wrong:
		return r.gradeByExec(y, Wrong)
	case seesInactiveLanes(reader.in):
		return Wrong
	case readsOtherLanes(reader.in) && !reader.in.Has(mir.Known):
		return Unproved
	case r.access.from == root && r.masks.covers(y.region, demand(reader.region)):
		return harmless
	case r.access.from == root && r.masks.compare(reader.region, y.origin.region) == sameLanes:
		return Wrong
	}
	return Unproved
}

// seesInactiveLanes is for the instructions that take no notice of EXEC when they read.
// DPP, the permutes and V_READFIRSTLANE see active lanes only, unless they are told otherwise.
func seesInactiveLanes(in *mir.Instr) bool {
	return hasAnyPrefix(in.Opcode, "V_READLANE", "V_MFMA", "V_SMFMAC", "V_WMMA", "V_SWMMAC", "DS_BPERMUTE_FI")
}
