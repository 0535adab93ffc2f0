package machinecode

import (
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/targets"
)

// markSpills finds the spill stores and reloads: of VGPRs in memory, and of SGPRs in the
// lanes of a VGPR. A spill to an AGPR is a move like any other, and counts as a copy.
func (f *Function) markSpills() {
	if f.uncommented {
		f.doubtStackAccesses()
	} else {
		f.markMemorySpills()
	}
	if f.knowsSpills {
		f.settleDoubts()
	}
	f.markLaneSpills()
}

// markLaneSpills marks v_writelane and v_readlane where they save and restore an SGPR.
// Reductions use the same two, but to carry a value from one lane to another. So a lane
// is a spill slot if the function both writes and reads it by number, or if llc says
// that its VGPR holds spills.
func (f *Function) markLaneSpills() {
	written, read := map[lane]bool{}, map[lane]bool{}
	lanes := map[*instruction]lane{}
	for i := range f.code {
		in := &f.code[i]
		switch in.Opcode {
		case "v_writelane_b32":
			if l, found := laneOf(in, 0); found {
				written[l] = true
				lanes[in] = l
			}
		case "v_readlane_b32":
			if l, found := laneOf(in, 1); found {
				read[l] = true
				lanes[in] = l
			}
		}
	}
	for in, l := range lanes {
		in.spill = written[l] && (read[l] || f.laneHosts[l.vgpr])
	}
}

// LaneSpills takes the code of a listing. It returns the numbers, from 0, of the lines that save or restore an SGPR in a lane.
func LaneSpills(text string) map[int]bool {
	f, lineOf := fromLines(strings.Split(text, "\n"), targets.Unknown(""))
	f.markLaneSpills()
	spills := map[int]bool{}
	for i := range f.code {
		if f.code[i].spill {
			spills[lineOf[i]] = true
		}
	}
	return spills
}

type lane struct{ vgpr, index int }

// laneOf returns the lane that an instruction names by number, given the position of its VGPR.
func laneOf(in *instruction, position int) (lane, bool) {
	vgpr, found := cycles.RegistersAt(operand(in.Instruction, position), 0)
	index, err := strconv.Atoi(operand(in.Instruction, 2))
	return lane{vgpr.First, index}, found && err == nil
}
