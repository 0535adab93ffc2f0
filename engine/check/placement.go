package check

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/debuginfo"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/mir"
)

// debugPlacement holds the scheduler to leaving each debug instruction after the
// instruction that it followed, which for an order that was reverted is exactly where it was.
func debugPlacement(u *unit, function string) (*fault, error) {
	p := u.debugPair(function)
	if p.err != nil {
		return nil, cmp.Or(u.has(u.at(stage.Unscheduled), function), p.err)
	}
	c, err := p.with.across(stage.Unscheduled, stage.Scheduled, function)
	if asRunFailure(err) != nil {
		for _, s := range []stage.Stage{stage.Unscheduled, stage.Scheduled} {
			if f := p.oneSidedFailure(s, function); f != nil {
				return f, nil
			}
		}
	}
	if err == nil {
		err = p.usable(c.from, function)
	}
	if err != nil {
		return nil, p.excuseMalformed(err)
	}
	had, has := debuginfo.Count(c.before), debuginfo.Count(c.after)
	if had == 0 {
		return nil, input.Failure("no debug instruction reaches the scheduler")
	}
	if u.native {
		c.pass = "schedule"
	}
	if had != has {
		return c.fault("the scheduler was given %d debug instructions and left %d", had, has), nil
	}
	for i := range min(len(c.before.Blocks), len(c.after.Blocks)) {
		if f := c.misplaced(c.before.Blocks[i], c.after.Blocks[i]); f != nil {
			return f, nil
		}
	}
	return nil, nil
}

// anchored is a debug instruction with the instruction that it follows.
type anchored struct {
	debug, anchor *mir.Instr // the anchor is nil at the start of the block
	position      int        // how many other instructions come before it
	key           anchorKey
}

type anchorKey struct {
	debug, anchor string
	rank          int // among the debug instructions that follow the anchor
}

// layout splits a block into its code and its debug instructions.
func layout(block *mir.Block) (code []string, debug []anchored) {
	var anchor *mir.Instr
	var key anchorKey
	for _, in := range block.Instrs {
		if in.IsDebug() {
			key.debug = identity(in, true)
			debug = append(debug, anchored{in, anchor, len(code), key})
			key.rank++
		} else {
			anchor, key = in, anchorKey{anchor: identity(in, true)}
			code = append(code, key.anchor)
		}
	}
	return code, debug
}

func (a anchored) place() string {
	if a.anchor == nil {
		return "at the start"
	}
	return "after " + show(a.anchor)
}

func (c change) misplaced(before, after *mir.Block) *fault {
	oldCode, oldDebug := layout(before)
	newCode, newDebug := layout(after)
	if !slices.Equal(slices.Sorted(slices.Values(oldCode)), slices.Sorted(slices.Values(newCode))) {
		return nil // a remat came or went, and engines differ on whether debug instructions go with it
	}
	reordered, state := !slices.Equal(oldCode, newCode), "whose order did not change"
	if reordered {
		state = "which was reordered"
	}
	left := map[anchorKey]int{}
	for _, now := range newDebug {
		left[now.key]++
	}
	for i, was := range oldDebug {
		left[was.key]--
		followsItsAnchor := left[was.key] >= 0
		unmoved := i < len(newDebug) && newDebug[i].key == was.key && newDebug[i].position == was.position
		if unmoved || reordered && followsItsAnchor {
			continue
		}
		at := slices.IndexFunc(newDebug[min(i, len(newDebug)):], func(now anchored) bool { return now.key.debug == was.key.debug }) + i
		if at < i {
			at = slices.IndexFunc(newDebug, func(now anchored) bool { return now.key.debug == was.key.debug })
		}
		switch {
		case at < 0:
			return c.fault("%s is no longer in bb.%d, %s", show(was.debug), before.Number, state)
		case newDebug[at].key.anchor == was.key.anchor:
			return c.fault("in bb.%d, %s, %s changed places with its neighbours %s", before.Number, state, show(was.debug), was.place())
		}
		return c.fault("in bb.%d, %s, %s was %s and is now %s", before.Number, state, show(was.debug), was.place(), newDebug[at].place())
	}
	return nil
}
