package verify

import (
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// masks decides whether the lanes of one EXEC are among those of another, by
// following how the first was computed. Each half of a mask is followed by itself.
type masks struct {
	*code
	graph *graph
	known map[[2]valueID]bool
	trail [][2]valueID // the entries of known that may rest on an open assumption
}

type maskOperation uint8

const (
	maskUnknown   maskOperation = iota
	maskCopy                    // a
	maskAnd                     // a & b
	maskAndNot                  // a & ~b
	maskOr                      // within a | b, as is a ^ b
	maskXor                     // likewise, but restores nothing
	maskAndSaving               // the result is the old EXEC; the new is within that and a
	maskOrSaving                // the result is the old EXEC; the new is EXEC | a
	maskXorSaving               // likewise, but restores nothing
	maskSaving                  // the result is the old EXEC; the new is anything
	maskNarrow                  // the result and the new EXEC are within the old
	maskBreak                   // within EXEC | b
	maskEndIf                   // EXEC | a
)

var maskOperations = func() map[string]maskOperation {
	table := map[string]maskOperation{
		"COPY": maskCopy, "EXIT_STRICT_WWM": maskCopy, "EXIT_STRICT_WQM": maskCopy,
		"ENTER_STRICT_WWM": maskSaving, "ENTER_STRICT_WQM": maskSaving,
		// The code of a block that ends in SI_ELSE runs with the lanes of both arms.
		"SI_IF": maskNarrow, "SI_ELSE": maskNarrow, "SI_LOOP": maskNarrow,
		"SI_KILL_I1_TERMINATOR": maskNarrow, "SI_KILL_F32_COND_IMM_TERMINATOR": maskNarrow, "SI_DEMOTE_I1": maskNarrow,
		"SI_IF_BREAK": maskBreak, "SI_END_CF": maskEndIf,
	}
	for name, operation := range map[string]maskOperation{
		"S_MOV": maskCopy, "S_AND": maskAnd, "S_ANDN2": maskAndNot, "S_OR": maskOr, "S_XOR": maskXor,
		"S_AND_SAVEEXEC": maskAndSaving, "S_OR_SAVEEXEC": maskOrSaving, "S_XOR_SAVEEXEC": maskXorSaving,
	} {
		for _, suffix := range []string{"_B32", "_B64", "_B32_term", "_B64_term"} {
			table[name+suffix] = operation
		}
	}
	return table
}()

// Masks that are no value of the code.
const (
	noLanes  valueID = -1
	anyLanes valueID = -2
)

// covers reports whether the lanes in demand were active when the region last ran.
// The region must dominate the one that they are demanded in.
func (m *masks) covers(r regionID, lanes demand) bool {
	for half, bound := range m.regions[r].exec {
		ok := m.within(m.regions[lanes].exec[half], m.source(bound))
		m.trail = m.trail[:0]
		if !ok {
			return false
		}
	}
	return true
}

// source looks through the instructions that only pass a mask on.
func (m *masks) source(id valueID) valueID {
	for id >= 0 && m.values[id].kind == result {
		v := m.values[id]
		n, def := m.writer(v)
		next := anyLanes
		switch operation := m.operation(n); {
		case n.isSpillCode():
			next = m.copied(n, int(v.part))
		case operation == maskCopy && v.index == 0:
			next = m.input(v, 0)
		case operation == maskCopy && n.in.Opcode == "COPY" && def.writes.isExec() && len(n.accesses) > 1 && n.accesses[1].reads.isExec():
			next = m.oldExec(v) // the copy that saves EXEC claims to write it, to stay in place
		case operation >= maskAndSaving && operation <= maskSaving && v.index == 0 && !def.writes.isExec():
			next = m.oldExec(v)
		}
		if next == anyLanes {
			break
		}
		id = next
	}
	return id
}

func (m *masks) operation(n *node) maskOperation {
	switch {
	case len(n.in.Bundled()) > 0:
		return maskUnknown
	case strings.HasPrefix(n.in.Opcode, "V_CMP"): // inactive lanes give 0
		return maskNarrow
	}
	return maskOperations[n.in.Opcode]
}

// half returns which 32 bits of its operand a result is.
func (m *masks) half(v value) int {
	if _, def := m.writer(v); def.op.Kind == mir.Virtual {
		return int(v.part) / m.grain
	}
	return int(v.part)
}

func (m *masks) oldExec(v value) valueID {
	n, def := m.writer(v)
	half := m.half(v)
	if def.writes.isExec() {
		half += int(def.writes.first - execSpan.first)
	}
	if half > 1 {
		return anyLanes
	}
	return m.regions[n.region].exec[half]
}

// input returns the half that a result takes from its instruction's ith input.
func (m *masks) input(v value, i int) valueID {
	n, _ := m.writer(v)
	i += int(n.in.Results)
	if i >= len(n.in.Operands) {
		return anyLanes
	}
	if number, ok := immediate(n.in, i); ok && number == 0 {
		return noLanes
	}
	for j := range n.accesses {
		if a := &n.accesses[j]; a.op == &n.in.Operands[i] {
			return m.halfRead(a, m.half(v))
		}
	}
	return anyLanes
}

func (m *masks) halfRead(a *access, half int) valueID {
	values, width := m.valuesRead(a), 1
	if a.op.Kind == mir.Virtual {
		width = m.grain
	}
	switch {
	case a.op.Is(mir.Undef):
		return m.undefinedValue()
	case half*width >= len(values): // a wave of 32 has no upper half
		return noLanes
	case width == 2 && (len(values) < half*2+2 || !m.writtenTogether(values[half*2], values[half*2+1])):
		return anyLanes
	}
	return values[half*width]
}

func (m *masks) writtenTogether(low, high valueID) bool {
	a, b := m.values[low], m.values[high]
	return a.kind == b.kind && a.block == b.block && a.node == b.node
}

// within reports whether a mask has no lane that the latest bound lacks. A mask that
// is met again around a loop is assumed to be within; if that fails, so does all
// that was concluded from it.
func (m *masks) within(mask, bound valueID) bool {
	mask = m.source(mask)
	if mask == bound || mask == noLanes {
		return true
	}
	if mask == anyLanes || bound < 0 {
		return false
	}
	key := [2]valueID{mask, bound}
	if answer, ok := m.known[key]; ok {
		return answer
	}
	mark := len(m.trail)
	m.known[key], m.trail = true, append(m.trail, key)
	if m.widens(bound, mask) || m.inputsWithin(m.values[mask], bound) {
		return true
	}
	for _, doubtful := range m.trail[mark:] {
		delete(m.known, doubtful)
	}
	m.known[key], m.trail = false, m.trail[:mark]
	return false
}

// widens reports whether bound was made by adding lanes to mask.
func (m *masks) widens(bound, mask valueID) bool {
	v := m.values[bound]
	if v.kind != result {
		return false
	}
	n, def := m.writer(v)
	switch m.operation(n) {
	case maskOr:
		return v.index == 0 && (m.source(m.input(v, 0)) == mask || m.source(m.input(v, 1)) == mask)
	case maskOrSaving, maskEndIf:
		return def.writes.isExec() && (m.source(m.oldExec(v)) == mask || m.source(m.input(v, 0)) == mask)
	}
	return false
}

func (m *masks) inputsWithin(v value, bound valueID) bool {
	// A merge that the bound does not dominate could carry lanes of an earlier bound.
	mergesLater := m.graph.strictlyDominates(m.values[bound].block, v.block)
	switch v.kind {
	case undefined:
		return true
	case initial:
		return false
	case merge:
		for edge := range m.graph.blocks[v.block].preds {
			if !mergesLater || !m.within(m.incoming[int(v.index)+edge], bound) {
				return false
			}
		}
		return true
	}
	n, def := m.writer(v)
	if isPhi(n.in) {
		for i := 1; i < len(n.accesses); i++ {
			if !mergesLater || !m.within(m.halfRead(&n.accesses[i], m.half(v)), bound) {
				return false
			}
		}
		return true
	}
	if def.vector || v.index != 0 && !def.writes.isExec() || def.writes.first == location(mir.SCCUnit) {
		return false
	}
	input := func(i int) bool { return m.within(m.input(v, i), bound) }
	exec := func() bool { return m.within(m.oldExec(v), bound) }
	switch m.operation(n) {
	case maskAnd:
		return v.index == 0 && (input(0) || input(1))
	case maskAndNot:
		return v.index == 0 && input(0)
	case maskOr, maskXor:
		return v.index == 0 && input(0) && input(1)
	case maskAndSaving, maskNarrow:
		return exec()
	case maskOrSaving, maskXorSaving, maskEndIf:
		return exec() && input(0)
	case maskBreak:
		return exec() && input(1)
	}
	return false
}
