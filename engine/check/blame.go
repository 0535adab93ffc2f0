package check

import (
	"fmt"

	"github.com/occubench/occubench/engine/internal/stage"
)

// blame names the first pass after which the two sides differ for good. Differences
// that a later pass wipes out are not the cause.
//
// The names of registers do not count. If the code first differs in the register allocator, and an earlier
// pass left the same code with other slot indexes, that pass is named. Failing that, it is the first pass
// whose difference later ones hid.
func (p *debugPair) blame(f *fault, last stage.Stage, function string) error {
	first, err := p.findMismatch(last, function, stage.MachineCode)
	if err != nil {
		return err
	}
	if !first.found {
		f.detail += "; the engine's dumps do not show in which pass"
		return nil
	}
	// What the machine code first shows may have begun earlier.
	var slots mismatch
	var account string
	switch pass := first.dumps[0].Pass; {
	case !first.agreed:
		var inIR mismatch
		inIR, err = p.findMismatch(last, function, stage.IRCode)
		if inIR.found {
			first = inIR
		}
	case pass == "greedy" || pass == "virtregrewriter":
		// The allocator goes by the numbers of slots and registers, in which a difference can outlive itself.
		slots, err = p.findMismatch(last, function, stage.SlotIndexes)
		if passing := first.earliest[0]; !(slots.found && slots.agreed) && passing.Pass != pass {
			account = ", whose difference later passes hide until " + pass
			slots, first.dumps = mismatch{}, first.earliest
		}
	}

	blamed := first.dumps
	if slots.found {
		blamed, account = slots.dumps, ", which leaves the same code with other slot indexes; the code first differs after "+first.dumps[0].Pass
	} else if role := blamed[0].Role; role != "" {
		account = ", " + role
	}
	f.pass, f.sides[0].dump, f.sides[1].dump = blamed[0].Pass, blamed[0].Command, blamed[1].Command
	f.detail += "; the first pass that differs is " + f.pass + account
	if with, without, _ := firstDifference(first.dumps[0].Text, first.dumps[1].Text); f.sides[0].Assembly != nil {
		f.detail += fmt.Sprintf(": %s against %s", with, without)
	}
	return err
}

// mismatch is the place from which two traces differ to their end.
type mismatch struct {
	dumps    [2]stage.Dump
	earliest [2]stage.Dump // the first to differ at all
	found    bool
	agreed   bool // on some code before that
}

func (p *debugPair) findMismatch(last stage.Stage, function string, view stage.View) (at mismatch, err error) {
	var traces [2][]stage.Dump
	for i, u := range []*unit{p.with, p.without} {
		traces[i], err = u.compiler.Trace(u.ctx, u.in, u.opts, last, function, view)
		if err != nil {
			return at, fatal(err)
		}
	}
	a, b, differ := traces[0], traces[1], false
	for i := 0; i < min(len(a), len(b)) && a[i].Pass == b[i].Pass; i++ {
		if i == 0 || a[i].Text != a[i-1].Text || b[i].Text != b[i-1].Text {
			if len(listing(a[i].Text)) == 0 {
				continue // a pass over the module, which shows nothing of the function
			}
			_, _, differ = firstDifference(a[i].Text, b[i].Text)
		}
		if !differ {
			at.found, at.agreed = false, at.agreed || a[i].Text != ""
		} else if !at.found {
			at.dumps, at.found = [2]stage.Dump{a[i], b[i]}, true
			if at.earliest[0].Pass == "" {
				at.earliest = at.dumps
			}
		}
	}
	return at, nil
}
