package verify

// This file holds a schedule to its scheduling barriers, as LLVM 22 does.
//
// The mask of a SCHED_BARRIER lists the kinds of instruction that may cross it. So a V_ADD
// may cross "SCHED_BARRIER 2", and a DS_READ may not. What has no kind, such as a COPY or a
// scalar load, may cross any mask but 0. SCHED_GROUP_BARRIER and IGLP_OPT ask for a pipeline
// and forbid nothing, so they and their neighbours move freely.
//
// A barrier orders its own block only. LLVM too sinks and rematerializes from block to block
// without regard to it.

import (
	"slices"

	"github.com/occubench/occubench/internal/mir"
)

// kinds is a set of the kinds of instruction, with the bits of a SCHED_BARRIER's mask.
type kinds uint16

const (
	kindALU kinds = 1 << iota
	kindVALU
	kindSALU
	kindMatrix
	kindVMEM
	kindVMEMRead
	kindVMEMWrite
	kindDS
	kindDSRead
	kindDSWrite
	kindTranscendental
)

// families lists the kinds that stand for several others.
var families = [...]struct{ whole, parts kinds }{
	{kindALU, kindVALU | kindSALU | kindMatrix | kindTranscendental},
	{kindVMEM, kindVMEMRead | kindVMEMWrite},
	{kindDS, kindDSRead | kindDSWrite},
}

// kindsOf returns an instruction's kinds, without their families. An atomic has two.
func kindsOf(in *mir.Instr) kinds {
	accesses := func(read, write kinds) (k kinds) {
		if in.Has(mir.MayLoad) {
			k |= read
		}
		if in.Has(mir.MayStore) {
			k |= write
		}
		return k
	}
	switch {
	case in.Has(mir.Meta):
		return 0
	case in.Has(mir.MayLoad|mir.MayStore) && in.Has(mir.VMEM):
		return accesses(kindVMEMRead, kindVMEMWrite)
	case in.Has(mir.MayLoad|mir.MayStore) && in.Has(mir.LDS):
		return accesses(kindDSRead, kindDSWrite)
	case in.Has(mir.MayLoad | mir.MayStore):
		return 0
	case in.Has(mir.VMEM):
		return kindVMEM
	case in.Has(mir.LDS):
		return kindDS
	case hasAnyPrefix(in.Opcode, "V_MFMA", "V_SMFMAC", "V_WMMA", "V_SWMMAC"):
		return kindMatrix
	case in.Has(mir.Transcendental):
		return kindTranscendental
	case in.Has(mir.VALU):
		return kindVALU
	case in.Has(mir.SALU):
		return kindSALU
	}
	return 0
}

// barredBy returns the kinds that a mask other than 0 keeps from crossing.
func barredBy(mask kinds) kinds {
	allowed := mask
	for _, family := range families {
		if mask&family.whole != 0 {
			allowed |= family.parts
		}
		if mask&family.parts != 0 {
			allowed |= family.whole
		}
	}
	return ^allowed
}

// bars reports whether a SCHED_BARRIER keeps an instruction on its side. A bundle is kept
// only if all that it holds are.
func bars(barrier, in *mir.Instr) bool {
	mask, _ := immediate(barrier, 0)
	if mask == 0 {
		return true
	}
	for member := range members(in) {
		if member.Opcode != "BUNDLE" && kindsOf(member)&barredBy(kinds(mask)) == 0 {
			return false
		}
	}
	return true
}

// checkSchedulingBarriers requires that an instruction which is still in its block has as
// many of the barriers that bar it ahead of it as it had. Like barriers cannot be told
// apart, so they are counted, one mask at a time.
func (p *proof) checkSchedulingBarriers() {
	if !p.after.hasSchedulingBarriers {
		return
	}
	for b := range p.after.blocks {
		old, now := schedulingBarriers(p.before.blocks[b].nodes), schedulingBarriers(p.after.blocks[b].nodes)
		for _, barriers := range now {
			was := slices.IndexFunc(old, func(list []*node) bool { return sameMask(list[0], barriers[0]) })
			if was >= 0 { // otherwise the barrier has been rejected as new
				p.checkBarriersOfOneMask(p.after.blocks[b].nodes, old[was], barriers)
			}
		}
	}
}

func (p *proof) checkBarriersOfOneMask(block []node, old, now []*node) {
	for i := range block {
		y := &block[i]
		if y.origin == nil || y.origin.block != y.block || y.role != ordinary {
			continue
		}
		if crossed := crossing(y, old, now); crossed != nil && bars(crossed.in, y.in) {
			kind := Wrong
			if y.moved() {
				kind = harmless // LLVM's own remats take no notice of a barrier
			}
			p.rejectAs(kind, y, "it has crossed the scheduling barrier at line %d, whose mask does not let it", crossed.line())
		}
	}
}

// schedulingBarriers returns the barriers of a block, with a list for each mask.
func schedulingBarriers(block []node) (lists [][]*node) {
	for i := range block {
		n := &block[i]
		if n.in.Opcode != "SCHED_BARRIER" {
			continue
		}
		at := slices.IndexFunc(lists, func(list []*node) bool { return sameMask(list[0], n) })
		if at < 0 {
			at, lists = len(lists), append(lists, nil)
		}
		lists[at] = append(lists[at], n)
	}
	return lists
}

func sameMask(a, b *node) bool {
	x, _ := immediate(a.in, 0)
	y, _ := immediate(b.in, 0)
	return x == y
}

// crossing returns the nearest of some instructions that y has crossed, or nil. They are
// listed in order, as they stand in before and in after.
func crossing(y *node, old, now []*node) *node {
	switch was, is := countAhead(old, y.origin), countAhead(now, y); {
	case len(old) != len(now): // one is lost or new, which is a fault of its own
		return nil
	case is < was:
		return now[is]
	case is > was:
		return now[is-1]
	}
	return nil
}

// countAhead counts the nodes of a list in order that precede n in the text.
func countAhead(list []*node, n *node) int {
	count, _ := slices.BinarySearchFunc(list, n.index, func(other *node, index int32) int { return int(other.index - index) })
	return count
}
