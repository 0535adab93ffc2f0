package mir

import "strings"

// The operands in this file are nine in ten of what llc writes. Reading them without the
// general parser's questions halves the time. Anything else is left to that parser.

// quickOperand reads a plain virtual register, a number or an implicit EXEC or MODE, if
// one stands here with nothing after it but a comma, "=" or the end of the line.
func (p *parser) quickOperand() (op Operand, ok bool) {
	text, start := p.text, p.pos
	if start+len(implicitExec) >= len(text) {
		return op, false
	}
	end := start + 1
	switch c := text[start]; {
	case c == '%':
		return p.quickRegister()
	case c == 'i':
		end = start + len(implicitExec)
		if word := text[start:end]; word != implicitExec && word != implicitMode {
			return op, false
		}
		op = Operand{Text: text[end-len("$exec") : end], Flags: Implicit, Kind: Physical}
	case digitBytes[c] || c == '-' && digitBytes[text[end]]:
		end = spanOf(text, end, &digitBytes)
		op = Operand{Text: text[start:end], Kind: Immediate}
	default:
		return op, false
	}
	if end == len(text) || text[end] != ',' && text[end] != '\n' {
		return op, false
	}
	p.pos = end
	return op, true
}

const implicitExec, implicitMode = "implicit $exec", "implicit $mode"

func (p *parser) quickRegister() (op Operand, ok bool) {
	text, start := p.text, p.pos
	end, number := start+1, 0
	for ; end < len(text) && digitBytes[text[end]] && number < maxDenseNumber; end++ {
		number = number*10 + int(text[end]-'0')
	}
	if end == start+1 || number >= len(p.numbered) || p.numbered[number] == 0 {
		return op, false
	}
	word := func(mark byte) (string, bool) {
		if end == len(text) || text[end] != mark {
			return "", true
		}
		from := end + 1
		end = spanOf(text, from, &registerBytes)
		return text[from:end], end > from
	}
	_, indexOK := word('.')
	class, classOK := word(':')
	if !indexOK || !classOK || end == len(text) {
		return op, false
	}
	switch {
	case text[end] == ',' || text[end] == '\n':
		p.pos = end
	case strings.HasPrefix(text[end:], " ="):
		p.pos = end + 1
	default:
		return op, false
	}
	op = Operand{Text: text[start:end], Reg: p.numbered[number] - 1, Kind: Virtual}
	if class != "" {
		p.classify(op.Reg, class)
	}
	return op, true
}
