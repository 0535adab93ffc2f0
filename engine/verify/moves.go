package verify

// This file judges remats and sinks. An instruction may move, or be copied any number of times, to another
// region that its old place dominates, if:
//
//   - it has no side effect, cannot raise an exception, and loads nothing but invariant memory;
//   - it is not convergent, a vector compare or a bundle;
//   - it writes no physical register but a dead SCC or VCC, and reads none but EXEC, MODE and the apertures;
//   - its inputs have the same values there, perhaps from copies of their own;
//   - it lands neither ahead of a PHI or the block's leading EXEC restore, nor among the terminators, nor in
//     the region that S_SET_GPR_IDX_ON opens.
//
// A vector instruction must also meet these conditions:
//
//   - the EXEC of each reader is within its new EXEC, no reader works across lanes, and no scalar result such
//     as a carry is read;
//   - it does not leave a loop with a divergent exit while reading a scalar that the loop defines;
//   - if it loads, its new EXEC is within the old.
//
// One EXEC is shown to be within another by following copies, S_AND, S_ANDN2, S_OR, S_XOR, the common
// SAVEEXEC forms, vector compares and the control-flow pseudos.
//
// Some opcodes count as convergent although LLVM does not mark them: all DPP, V_PERMLANE, MFMA and WMMA
// forms, interpolation from registers, transposing loads, wave reductions, and image sampling with implicit
// derivatives.

import (
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// isVector reports whether the instruction works on active lanes only. COPY and its
// like do when a register of theirs is a vector, though they do not name EXEC.
func (n *node) isVector() bool {
	return n.in.Has(mir.VALU|mir.VMEM|mir.LDS) || slices.ContainsFunc(n.accesses, func(a access) bool { return a.vector })
}

// whyFixed says why an instruction may be neither repeated nor moved to another
// region. It is empty if the results depend on the operands alone.
func (c *code) whyFixed(n *node) string {
	switch in := n.in; {
	case len(in.Bundled()) > 0:
		return "it is a bundle"
	case n.effect == traps:
		return "it may raise a floating-point exception"
	case n.effect == loads:
		return "it loads from memory that may change"
	case n.effect != pure || in.Has(mir.SideEffects|mir.NotDuplicable|mir.Meta) || in.Opcode == "INLINEASM":
		return "it has effects beyond its results"
	case readsOtherLanes(in):
		return "it is convergent"
	case in.Has(mir.Compare) && n.isVector():
		return "a vector compare depends on EXEC"
	case hasAnyPrefix(in.Opcode, "G_", "SI_PS_LIVE") || in.Opcode == "S_GETPC_B64":
		return "its result may depend on where it is"
	}
	for _, a := range n.accesses {
		name := a.op.Name()
		switch {
		case a.op.Kind == mir.Virtual || a.reads.len()+a.writes.len() == 0:
		case a.op.Is(mir.Def):
			if !a.op.Is(mir.Dead) || !isCondition(a.writes) {
				return "it writes " + name
			}
		case !a.reads.isExec() && name != "$mode" && !hasAnyPrefix(name, "$src_shared_", "$src_private_"):
			return "it reads " + name
		}
	}
	return ""
}

// checkMove checks what can be told of a move without knowing the readers.
func (p *proof) checkMove(y *node) {
	x := y.origin
	if why := p.before.whyFixed(x); why != "" {
		p.rejectAs(p.gradeMove(y), y, "it left its region (line %d of the original), but %s", x.line(), why)
	}
	if !p.follows(y) {
		p.rejectAs(p.gradeHoist(y), y, "it can run where line %d of the original has not", x.line())
		return
	}
	if y.isVector() {
		p.checkTemporalDivergence(y)
		if y.in.Has(mir.MayLoad) && !p.masks.covers(x.region, demand(y.region)) {
			p.rejectAs(p.gradeByExec(y, harmless), y, "it may load in lanes in which line %d of the original does not", x.line())
		}
	}
	p.checkPlace(y)
}

// follows reports whether the old place of an instruction dominates its new one.
func (p *proof) follows(y *node) bool {
	x := y.origin
	return p.graph.strictlyDominates(x.block, y.block) || x.block == y.block && x.region <= y.region
}

// checkPlace rejects new code at the edges of a block, where EXEC is in transit, and where
// the hardware would add an index to its registers.
func (p *proof) checkPlace(n *node) {
	block, region := &p.before.blocks[n.block], &p.before.regions[n.region]
	ifVector := harmless
	if n.isVector() {
		ifVector = Unproved // and wrong if a reader lacks lanes for it, which is a fault of its own
	}
	switch {
	case n.region > block.body:
		p.reject(n, "it stands among the terminators")
	case p.before.isIndexed(n.block, n.region):
		p.rejectAs(ifVector, n, "it stands where vector registers are indexed")
	case region.boundary == nil:
	case isPhi(region.boundary.in):
		p.reject(n, "it stands ahead of a PHI")
	case p.before.endsInLeadingRestore(n.block, n.region):
		p.rejectAs(ifVector, n, "it stands ahead of the block's EXEC restore")
	}
}

// isIndexed reports whether a region opens by switching indexing on, or changing its mode.
func (c *code) isIndexed(b blockID, r regionID) bool {
	return r > c.blocks[b].first && hasAnyPrefix(c.regions[r-1].boundary.in.Opcode, "S_SET_GPR_IDX_ON", "S_SET_GPR_IDX_MODE")
}

// endsInLeadingRestore reports whether the region's boundary brings waiting lanes
// back, and only PHIs, copies and scalar instructions precede it in the block.
func (c *code) endsInLeadingRestore(b blockID, r regionID) bool {
	region := &c.regions[r]
	if r > c.blocks[b].first && !isPhi(c.regions[r-1].boundary.in) {
		return false
	}
	switch in := region.boundary.in; maskOperations[in.Opcode] {
	case maskOr, maskOrSaving, maskEndIf:
		return !slices.ContainsFunc(region.nodes, func(n node) bool { return n.in.Has(mir.VALU | mir.VMEM | mir.LDS) })
	case maskCopy: // as after a waterfall loop
		return len(region.nodes) == 0 && b > root+1 && !in.Has(mir.Terminator) &&
			len(in.Operands) > 1 && in.Operands[0].Kind == mir.Physical && in.Operands[1].Kind == mir.Virtual
	}
	return false
}
