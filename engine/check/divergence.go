package check

import (
	"slices"

	"github.com/occubench/occubench/engine/internal/flow"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/mir"
)

// temporalDivergence forbids moving a vector instruction out of a loop that lanes leave at
// different times, if it reads a scalar that changes in the loop. Sinking and remats both could.
func temporalDivergence(u *unit, function string) (*fault, error) {
	spans := [][2]stage.Stage{{stage.Unsunk, stage.Sunk}, {stage.Unscheduled, stage.Scheduled}}
	if u.isMIR() {
		if isSSA(u.at(stage.Source).file) {
			spans = spans[:1]
		} else {
			spans = spans[1:]
		}
	}
	for _, span := range spans {
		start := u.at(span[0])
		if err := u.has(start, function); err != nil {
			return nil, err
		}
		before := program.Build(start.byName[function])
		graph := flow.Analyse(before)
		if !slices.ContainsFunc(before.Blocks, func(b *program.Block) bool { return graph.Loop(b) != nil && graph.Loop(b).Divergent }) {
			continue
		}
		c, err := u.across(span[0], span[1], function)
		if err != nil {
			return nil, err
		}
		if f := c.leavesLoop(before); f != nil {
			return f, nil
		}
	}
	return nil, nil
}

func (c change) leavesLoop(before *program.Func) *fault {
	// Sinking can split edges, so only the later graph has both ends of every move.
	after := program.Build(c.after)
	graph, mentions := flow.Analyse(after), before.Mentions()
	blocks := map[int]*program.Block{}
	for _, block := range after.Blocks {
		blocks[block.Number] = block
	}
	for _, m := range findMoves(before, after) {
		node, from := m.from.Node(), blocks[m.from.Block.Number]
		if ref, _ := result(node); from == nil || !node.Has(mir.VALU|mir.VMEM|mir.LDS) && !isVector(before, ref.Reg) {
			continue
		}
		for loop := graph.Loop(from); loop != nil && !graph.Contains(loop, m.to.Block); loop = loop.Parent {
			v := variance{before, mentions, map[program.Reg]bool{}, func(p program.Place) bool {
				return blocks[p.Block.Number] != nil && graph.Contains(loop, blocks[p.Block.Number])
			}}
			for _, ref := range node.Refs {
				if loop.Divergent && !ref.Write && ref.Lanes != 0 && before.Regs[ref.Reg].Bank == mir.SGPR && v.varies(ref.Reg) {
					return c.fault("%s moved %s from bb.%d to bb.%d, out of the loop at bb.%d. Lanes leave that loop in different iterations, and the scalar %s then holds only its last value",
						c.pass, show(node.Instr), from.Number, m.to.Block.Number, loop.Header.Number, before.Name(ref.Reg))
				}
			}
		}
	}
	return nil
}

func isVector(f *program.Func, r program.Reg) bool {
	return f.IsVector(r) && f.Regs[r].Bank != mir.NoBank
}

// variance tells values that change from one iteration to the next from those that are
// merely computed inside the loop.
type variance struct {
	*program.Func
	mentions []program.Mentions
	known    map[program.Reg]bool
	inside   func(program.Place) bool
}

func (v variance) varies(r program.Reg) bool {
	writes := v.mentions[r].Writes
	if !slices.ContainsFunc(writes, v.inside) {
		return false
	}
	if varies, known := v.known[r]; known {
		return varies
	}
	v.known[r] = true // if it depends on itself
	node := writes[0].Node()
	if _, pure := v.Result(node); pure && len(writes) == 1 {
		v.known[r] = slices.ContainsFunc(node.Refs, func(ref program.Ref) bool { return !ref.Write && v.varies(ref.Reg) })
	}
	return v.known[r]
}
