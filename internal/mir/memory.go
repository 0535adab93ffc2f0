package mir

import (
	"strconv"
	"strings"
)

// MemoryOperand describes one access of an instruction.
type MemoryOperand struct {
	Load, Store     bool
	Volatile        bool
	Invariant       bool
	Dereferenceable bool
	Ordered         bool   // atomic, and stronger than unordered
	Bits            int    // 0 if unknown
	Pointer         string // such as "%ir.p" or "%stack.0"; empty if unknown
	Offset          int64
	AddressSpace    int
}

// MemoryOperands decodes the instruction's memory operands.
func (in *Instr) MemoryOperands() []MemoryOperand {
	return in.appendMemoryOperands(make([]MemoryOperand, 0, 1))
}

// appendMemoryOperands is apart so that the list can be on the caller's stack.
func (in *Instr) appendMemoryOperands(list []MemoryOperand) []MemoryOperand {
	c := cursor{text: in.Memory}
	for c.take("(") {
		list = append(list, c.memoryOperand())
		c.take(")")
		c.take(",")
	}
	return list
}

var wordEnds = byteSet(" \t,)\n")

// memoryOperand reads up to the closing parenthesis, which the parser has seen.
func (c *cursor) memoryOperand() (m MemoryOperand) {
	word := func() string {
		start := c.pos
		c.skipItem(1)
		for c.text[start] != ',' {
			c.pos = spanOf(c.text, c.pos, &wordBytes)
			if wordEnds[c.peek()] {
				break
			}
			c.skipItem(1)
		}
		text := c.text[start:c.pos]
		c.skipSpaces()
		return text
	}
	previous := ""
	for c.peek() != ')' && !c.atEnd() {
		w := word()
		switch previous {
		case "from", "into", "on":
			m.Pointer = w
		case "+", "-":
			m.Offset, _ = strconv.ParseInt(previous+w, 10, 64)
		case "addrspace":
			m.AddressSpace, _ = leadingNumber(w)
		case "custom", "call-entry":
			m.Pointer += " " + w
		default:
			m.describe(w)
		}
		previous = w
	}
	return m
}

func (m *MemoryOperand) describe(word string) {
	switch word {
	case "load":
		m.Load = true
	case "store":
		m.Store = true
	case "volatile":
		m.Volatile = true
	case "invariant":
		m.Invariant = true
	case "dereferenceable":
		m.Dereferenceable = true
	case "monotonic", "acquire", "release", "acq_rel", "seq_cst":
		m.Ordered = true
	}
	if word[0] == '(' && m.Bits == 0 {
		m.Bits = typeBits(strings.Trim(word, "()"))
	}
}

// typeBits is the size of a low-level type such as s32 or <4 x s16>. That of a
// pointer depends on the data layout, so it is unknown.
func typeBits(text string) int {
	count := 1
	if elements, element, isVector := strings.Cut(strings.Trim(text, "<>"), " x "); isVector {
		count, _ = leadingNumber(elements)
		text = element
	}
	bits, _ := leadingNumber(strings.TrimPrefix(text, "s"))
	return count * bits
}
