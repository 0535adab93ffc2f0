package verify

// After scheduling, llc's si-optimize-exec-masking-pre-ra folds the condition of a uniform branch:
//
//	%select = V_CNDMASK_B32 0, 1, %condition
//	%mask = V_CMP_NE_U32 1, %select
//	$vcc = S_AND_B64 $exec, %mask
//
// If the S_AND is the last to read the mask, it erases the compare, although there may be a
// reader in between. MIR of that shape is right, but what llc makes of it is not.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// checkBranchMasks rejects a reader that would lose its compare, unless it would in before too.
func (p *proof) checkBranchMasks() {
	for b := range p.after.blocks {
		reader := p.after.strandedReader(blockID(b))
		if reader != nil && p.before.strandedReader(blockID(b)) == nil {
			p.reject(reader, "llc will erase the compare that it reads, since the S_AND of the block's branch has become the last to read that")
		}
	}
}

func (c *code) strandedReader(b blockID) *node {
	nodes := c.blocks[b].nodes
	for i := len(nodes) - 1; i >= 0; i-- {
		and := &nodes[i]
		if !and.physical || !strings.HasPrefix(and.in.Opcode, "S_AND_B") || and.accesses[0].writes.first != location(mir.VCCUnit) {
			continue
		}
		at := slices.IndexFunc(and.accesses, func(a access) bool { return a.op.Kind == mir.Virtual && a.reads.len() > 0 })
		if at < 0 {
			return nil
		}
		mask := c.valuesRead(&and.accesses[at])[0]
		reads := func(n node) bool {
			return slices.ContainsFunc(n.accesses, func(a access) bool { return slices.Contains(c.valuesRead(&a), mask) })
		}
		between := slices.IndexFunc(nodes[:i], reads)
		if between < 0 || !c.isFoldedCompare(mask, b) || slices.ContainsFunc(nodes[i+1:], reads) || c.isReadElsewhere(and.accesses[at].reads.first) {
			return nil
		}
		return &nodes[between]
	}
	return nil
}

func (c *code) isFoldedCompare(mask valueID, b blockID) bool {
	if c.values[mask].kind != result || c.values[mask].block != b {
		return false
	}
	compare, _ := c.writer(c.values[mask])
	return strings.HasPrefix(compare.in.Opcode, "V_CMP_NE_U32") && slices.ContainsFunc(compare.accesses, func(a access) bool {
		if a.reads.len() == 0 || c.values[c.valuesRead(&a)[0]].kind != result {
			return false
		}
		input, _ := c.writer(c.values[c.valuesRead(&a)[0]])
		return input.in.Opcode == "V_CNDMASK_B32_e64"
	})
}

// isReadElsewhere reports whether some block reads a location that it has not written itself.
func (c *code) isReadElsewhere(at location) bool { return c.readers.newest(at) != root }
