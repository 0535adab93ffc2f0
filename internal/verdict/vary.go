package verdict

import (
	"cmp"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
)

// WhatVaries decides what is judged between two runs. What the command asks for wins over
// what the head was measured with, and that over the project's rules. If nobody says, then
// where the engine stands still the inputs are the only thing left to judge.
func (o Options) WhatVaries(base, head record.Run) record.Vary {
	if asked := cmp.Or(o.Vary, head.Vary, o.Rules.Vary); asked != "" {
		return asked
	}
	if OneEngine(base, head) {
		return record.VaryInputs
	}
	return record.VaryEngine
}

// OneEngine reports whether the engine is known to be no cause of a difference between two runs.
func OneEngine(base, head record.Run) bool {
	return base.Engine.Built() && head.Engine.Built() || record.SameEngine(base, head)
}

// HashOfInput says what counts as a function's input, given the hash of its file. For a compiler that
// is the file. A library changes with each of its kernels, so a built kernel's input is its own code.
// A Triton entry is one kernel, and its file's hash covers the launch as well.
func HashOfInput(run *record.Run, row *record.Row, fileHash string) string {
	if row == nil || !run.Engine.Built() || inputfile.TritonEntry(row.File) != "" {
		return fileHash
	}
	if row.Status != engine.OK {
		return ""
	}
	return row.CodeHash
}

// withInputs gives a pair the hashes of its inputs, and notes whether it is an edit that is judged.
func (c *Comparison) withInputs(p Pair) Pair {
	if c.built {
		p.baseHash, p.headHash = HashOfInput(&c.Base, p.Base, p.baseHash), HashOfInput(&c.Head, p.Head, p.headHash)
	}
	p.Edited = c.Vary.JudgesEdits() && p.Base != nil && p.Head != nil && !SameHash(p.baseHash, p.headHash)
	return p
}
