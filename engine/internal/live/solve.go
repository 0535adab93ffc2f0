package live

import (
	"math/bits"
	"slices"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// blockState holds the lanes of several registers side by side.
type blockState struct {
	killed, written mir.Lanes
	in, out         mir.Lanes // will be read
	defined         mir.Lanes // of in, those that some path has written
	seen            bool
}

type solver struct {
	blocks       []*program.Block
	preds, first []int32 // of all blocks in turn, and where each block's start
	allReachable bool
	state        []blockState
	touched      []int32
	work         worklist
	changes      []change

	used    int        // the bits of the word that registers have been given
	members [64]member // by bit
}

// member is a register's part of the word.
type member struct {
	reg   program.Reg
	shift int
	mask  mir.Lanes
}

func (s *solver) link(f *program.Func) {
	s.blocks, s.allReachable = f.Blocks, true
	for i, block := range f.Blocks {
		// A block with an earlier predecessor is reachable if all earlier ones are.
		reached := i == 0
		for _, pred := range block.Preds {
			s.preds, reached = append(s.preds, int32(pred.Index)), reached || pred.Index < i
		}
		s.first[i+1] = int32(len(s.preds))
		s.allReachable = s.allReachable && (reached || isReachable(block, i))
	}
}

// isReachable reports whether a short way leads back from a block to one before an index.
func isReachable(block *program.Block, index int) bool {
	const mostVisits = 256
	work := []*program.Block{block}
	for i := 0; i < len(work) && len(work) < mostVisits; i++ {
		for _, pred := range work[i].Preds {
			if pred.Index < index {
				return true
			}
			if !slices.Contains(work, pred) {
				work = append(work, pred)
			}
		}
	}
	return false
}

func (s *solver) at(block int32) *blockState {
	state := &s.state[block]
	if !state.seen {
		state.seen, s.touched = true, append(s.touched, block)
	}
	return state
}

// add gives a register a part of the word, after solving for the others if there is no room.
func (s *solver) add(r program.Reg, lanes mir.Lanes, uses []blockUse, head int32) {
	width := bits.Len64(uint64(lanes))
	if s.used+width > len(s.members) {
		s.solve()
	}
	shift := s.used
	for range width {
		s.members[s.used] = member{r, shift, lanes << shift}
		s.used++
	}
	for i := head; i != 0; i = uses[i-1].next {
		u := &uses[i-1]
		state := s.at(u.block)
		state.killed, state.written = state.killed|(u.killed&lanes)<<shift, state.written|u.written<<shift
		state.in, state.out = state.in|u.exposed<<shift, state.out|u.forPHI<<shift
	}
}

func (s *solver) solve() {
	for _, block := range s.touched {
		state := &s.state[block]
		state.in |= state.out &^ state.killed
		if state.in != 0 {
			s.work.add(block)
		}
	}
	s.propagateReads()
	s.propagateWrites()
	s.noteChanges()
	for _, block := range s.touched {
		s.state[block] = blockState{}
	}
	s.touched, s.used = s.touched[:0], 0
}

func (s *solver) propagateReads() {
	for s.work.count > 0 {
		block := s.work.takeLast()
		needed := s.state[block].in
		for _, pred := range s.preds[s.first[block]:s.first[block+1]] {
			state := s.at(pred)
			state.out |= needed
			if more := needed &^ state.killed &^ state.in; more != 0 {
				state.in |= more
				s.work.add(pred)
			}
		}
	}
}

func (state *blockState) definedOut() mir.Lanes {
	return (state.written | state.defined&^state.killed) & state.out
}

func (s *solver) propagateWrites() {
	// Where every way back from a read ends at a write, all that is read is defined.
	unwritten := func(block int32) bool { return s.state[block].out&s.state[block].killed&^s.state[block].written != 0 }
	if s.allReachable && len(s.touched) > 0 && s.state[0].in == 0 && !slices.ContainsFunc(s.touched, unwritten) {
		for _, block := range s.touched {
			s.state[block].defined = s.state[block].in
		}
		return
	}
	for _, block := range s.touched {
		if s.state[block].definedOut() != 0 {
			s.work.add(block)
		}
	}
	for s.work.count > 0 {
		block := s.work.takeFirst()
		defined := s.state[block].definedOut()
		for _, next := range s.blocks[block].Succs {
			state := &s.state[next.Index]
			if more := defined & state.in &^ state.defined; more != 0 {
				state.defined |= more
				s.work.add(int32(next.Index))
			}
		}
	}
}
