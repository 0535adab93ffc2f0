package mir

import "strings"

// Slabs start small, since most hand-written files hold a few instructions.
const smallestSlab, largestSlab = 16, 1024

func (p *parser) newInstr() *Instr {
	if len(p.instrs) == cap(p.instrs) {
		// Not every line is an instruction, so the slabs shrink towards the end.
		p.instrs = make([]Instr, 0, min(max(p.linesLeft/2, smallestSlab), largestSlab))
		p.linesLeft -= cap(p.instrs)
	}
	p.instrs = p.instrs[:len(p.instrs)+1]
	in := &p.instrs[len(p.instrs)-1]
	in.Line = int32(p.line)
	return in
}

// keepOperands copies the operands into a slab, without room to grow into a neighbour.
func (p *parser) keepOperands(operands []Operand) []Operand {
	if len(p.operands)+len(operands) > cap(p.operands) {
		p.operands = make([]Operand, 0, max(len(operands), min(max(2*cap(p.operands), smallestSlab), largestSlab)))
	}
	start := len(p.operands)
	p.operands = append(p.operands, operands...)
	return p.operands[start:len(p.operands):len(p.operands)]
}

// parseInstr reads: results "=" flags OPCODE operands "::" memory operands.
func (p *parser) parseInstr(before string) *Instr {
	in := p.newInstr()
	if before != "" {
		in.ensureExtra().before = before
	}
	operands := p.scratch[:0]
	for more := true; more; more = p.takeComma() {
		result, ok := Operand{}, false
		if p.peek() == '%' {
			result, ok = p.quickRegister()
		}
		if !ok {
			if !p.atRegister() {
				break
			}
			result = p.parseRegister()
		}
		result.Flags |= Def
		operands = append(operands, result)
	}
	in.Results = int32(len(operands))
	if in.Results > 0 && !p.take("=") {
		p.expected("'='")
	}

	// Flags are the only words in lower case, so those of later versions are read too.
	start := p.pos
	for 'a' <= p.peek() && p.peek() <= 'z' {
		p.takeSpan(&wordBytes)
	}
	in.Flags = p.since(start)
	if p.peek() < 'A' || p.peek() > 'Z' {
		p.pos = start
		p.expected("an opcode")
	}
	in.Opcode = p.takeSpan(&wordBytes)
	in.Facts = OpcodeFacts(in.Opcode)

	for more := true; more && !p.atOperandsEnd(); more = p.takeComma() {
		op, ok := p.quickOperand()
		if !ok {
			op = p.parseOperand()
		}
		operands = append(operands, op)
	}
	in.Operands, p.scratch = p.keepOperands(operands), operands
	if p.take("::") {
		in.Memory = p.parseMemory()
	}
	return in
}

func (p *parser) atOperandsEnd() bool {
	switch p.peek() {
	case '\n', ';', '{', '}':
		return true
	case ':':
		return p.at("::")
	}
	return false
}

func (p *parser) parseMemory() string {
	start := p.pos
	for more := true; more; more = p.take(",") {
		if p.peek() != '(' {
			p.expected("a memory operand in parentheses")
		}
		p.skipItem(0)
		p.skipSpaces()
	}
	return p.since(start)
}

func (p *parser) parseOperand() Operand {
	if p.atRegister() {
		return p.parseRegister()
	}
	start := p.pos
	for p.peek() != ',' && !p.atOperandsEnd() {
		p.skipItem(0)
	}
	op := Operand{Text: p.since(start)}
	switch first := op.Text[:spanOf(op.Text, 0, &wordBytes)]; {
	case op.Text == "":
		p.expected("an operand")
	case first != "" && spanOf(first, 1, &digitBytes) == len(first) && (first[0] == '-' || digitBytes[first[0]]):
		op.Kind = Immediate
	case strings.HasPrefix(op.Text, "%bb."):
		if _, ok := leadingNumber(op.Text[len("%bb."):]); !ok {
			p.failAt(start, "expected a block number after %%bb.")
		}
		op.Kind = BlockRef
	case isAnnotation(first):
		op.Kind = Annotation
	}
	return op
}

func isAnnotation(word string) bool {
	switch word {
	case "debug-location", "debug-instr-number", "pre-instr-symbol", "post-instr-symbol",
		"heap-alloc-marker", "pcsections", "mmra", "cfi-type", "deactivation-symbol":
		return true
	}
	return false
}

// flagWords lists the register flags in the order in which llc prints them.
var flagWords = [...]struct {
	word  string
	flags RegFlags
}{
	{"implicit-def", Implicit | Def}, {"implicit", Implicit}, {"def", Def}, {"internal", Internal},
	{"dead", Dead}, {"killed", Killed}, {"undef", Undef}, {"early-clobber", EarlyClobber},
	{"renamable", Renamable}, {"debug-use", DebugUse},
}

// peekFlag returns the register flag that stands here, if any.
func (p *parser) peekFlag() (word string, flags RegFlags) {
	if c := p.peek(); c < 'a' || c > 'z' {
		return "", 0
	}
	word = p.peekSpan(&flagBytes)
	for _, f := range &flagWords {
		if f.word == word {
			return word, f.flags
		}
	}
	return "", 0
}

var flagBytes = byteSet(alphanumerics + "_-.")

func (p *parser) atRegister() bool {
	switch p.peek() {
	case '$':
		return true
	case '_':
		return p.peekSpan(&wordBytes) == "_"
	case '%':
		end := spanOf(p.text, p.pos+1, &registerBytes)
		switch p.text[p.pos+1 : end] {
		case "bb", "stack", "fixed-stack", "const", "jump-table", "ir", "ir-block", "subreg":
			return !strings.HasPrefix(p.text[end:], ".")
		}
		return true
	}
	_, flags := p.peekFlag()
	return flags != 0
}

// parseRegister reads: flags name "." subregister ":" class "(" type or tie ")".
func (p *parser) parseRegister() Operand {
	op := Operand{Kind: Physical}
	for word, flags := p.peekFlag(); flags != 0; word, flags = p.peekFlag() {
		op.Flags |= flags
		p.take(word)
	}
	start, sigil := p.pos, p.peek()
	if sigil != '$' && sigil != '%' && sigil != '_' {
		p.expected("a register")
	}
	p.pos++
	name := p.takeSpan(&registerBytes)
	if (name == "") != (sigil == '_') {
		p.failAt(start, "expected a register's name")
	}
	if sigil == '%' {
		op.Kind, op.Reg = Virtual, p.register(name)
	}
	if p.take(".") && p.takeSpan(&registerBytes) == "" {
		p.expected("a subregister index")
	}
	if !p.at("::") && p.take(":") {
		class := p.takeSpan(&registerBytes)
		if class == "" {
			p.expected("a register class or bank")
		}
		if op.Kind == Virtual {
			p.classify(op.Reg, class)
		}
	}
	for p.peek() == '(' {
		open := p.pos
		p.skipItem(0)
		if inside := p.text[open+1 : p.pos-1]; op.Kind == Virtual && !strings.Contains(inside, "tied-def") {
			if reg := &p.fn.Regs[op.Reg]; reg.Type != inside {
				reg.RegKind = &RegKind{reg.Class, inside, reg.Facts}
			}
		}
		p.skipSpaces()
	}
	op.Text = p.since(start)
	return op
}
