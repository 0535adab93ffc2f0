package mir

import "strings"

// parseBody reads the YAML literal block that holds the basic blocks.
func (p *parser) parseBody(keyIndent int) {
	start, line, whole := p.pos, p.line, p.text
	indent := p.skipLiteralBlock(keyIndent)
	p.fn.indent = strings.Repeat(" ", indent)
	p.linesLeft = p.line - line
	p.pointers = make([]*Instr, 0, min(p.linesLeft, 1<<16))
	p.text, p.pos, p.line = whole[:p.pos], start, line

	var block *Block
	numbers := map[int]bool{}
	for {
		lead := p.pos
		before := p.skipBlankLines()
		if p.atEnd() {
			start = lead
			break
		}
		switch at := p.pos; {
		case p.at("bb."):
			block = p.parseLabel()
			if numbers[block.Number] {
				p.failAt(at, "bb.%d is defined twice", block.Number)
			}
			numbers[block.Number] = true
			p.fn.Blocks = append(p.fn.Blocks, block)
			block.head = p.finishHeadLine(lead)
		case block == nil:
			p.expected("a basic block such as 'bb.0:'")
		case len(block.Instrs) == 0 && (p.at("successors") || p.at("liveins")):
			p.parseBlockList(block)
			block.head += p.finishHeadLine(lead)
		case len(block.Instrs) == 0:
			block.head += before // it stays at the top if the instruction moves
			p.addInstr(block, p.parseBundle(""))
		default:
			p.addInstr(block, p.parseBundle(before))
		}
	}
	p.checkBlockReferences(numbers)

	p.text = whole
	for !p.atEnd() && isBlankYAML(p.restOfLine()) {
		p.nextLine()
	}
	p.fn.tail = p.text[start:p.pos]
}

// addInstr adds to the last block, which has no room to grow into the next.
func (p *parser) addInstr(block *Block, in *Instr) {
	p.pointers = append(p.pointers, in)
	end := len(p.pointers)
	block.Instrs = p.pointers[end-len(block.Instrs)-1 : end : end]
}

// skipLiteralBlock moves past the lines that are indented like the first one.
func (p *parser) skipLiteralBlock(keyIndent int) (indent int) {
	for line := ""; !p.atEnd(); p.pos, p.line = min(p.pos+len(line)+1, len(p.text)), p.line+1 {
		line = p.restOfLine()
		at := indentOf(line)
		if spanOf(line, at, &spaceBytes) == len(line) {
			continue
		}
		if at <= keyIndent || at < indent {
			break
		}
		if indent == 0 {
			indent = at
		}
	}
	return indent
}

// skipBlankLines moves to the next token, and returns the whole lines that it passed.
func (p *parser) skipBlankLines() string {
	start, end := p.pos, p.pos
	for p.skipSpaces(); !p.atEnd() && p.atLineEnd(); p.skipSpaces() {
		p.nextLine()
		end = p.pos
	}
	return p.text[start:end]
}

func (p *parser) atLineEnd() bool { return p.peek() == '\n' || p.peek() == ';' }

// finishHeadLine returns the text since start as whole lines. An instruction may
// follow a label on its line; it is printed on the next.
func (p *parser) finishHeadLine(start int) string {
	if !p.atLineEnd() {
		return p.since(start) + "\n"
	}
	p.nextLine()
	return p.text[start:p.pos]
}

func (p *parser) parseLabel() *Block {
	p.pos += len("bb.")
	number, ok := leadingNumber(p.text[p.pos:])
	if !ok {
		p.expected("a block number")
	}
	p.takeSpan(&wordBytes)
	if p.peek() == '(' {
		p.skipItem(0)
		p.skipSpaces()
	}
	if !p.take(":") {
		p.expected("':' after the block's label")
	}
	return &Block{Number: number, Line: p.line}
}

// parseBlockList reads a line of successors or of live-in registers.
func (p *parser) parseBlockList(block *Block) {
	successors := p.take("successors")
	if !successors {
		p.take("liveins")
	}
	if !p.take(":") {
		p.expected("':'")
	}
	block.ListsSuccessors = block.ListsSuccessors || successors
	for more := !p.atLineEnd(); more; more = p.take(",") {
		if successors {
			number, ok := leadingNumber(strings.TrimPrefix(p.text[p.pos:], "%bb."))
			if !ok || !p.take("%") {
				p.expected("a block such as %bb.1")
			}
			block.Successors = append(block.Successors, number)
			p.takeSpan(&wordBytes)
		} else {
			if p.peek() != '$' {
				p.expected("a physical register")
			}
			block.LiveIns = append(block.LiveIns, p.takeSpan(&registerBytes))
		}
		if p.peek() == '(' { // a probability
			p.skipItem(0)
			p.skipSpaces()
		} else if p.take(":") { // a lane mask
			p.takeSpan(&wordBytes)
		}
	}
	if !p.atLineEnd() {
		p.expected("',' or the end of the line")
	}
}

// parseBundle reads an instruction, and those bundled with it.
func (p *parser) parseBundle(before string) *Instr {
	head := p.parseInstr(before)
	brace := p.pos
	if !p.take("{") {
		p.finishInstr(head, "")
		return head
	}
	extra := head.ensureExtra()
	extra.bundled = []*Instr{}
	if p.atLineEnd() {
		p.finishInstr(head, "")
	}
	for {
		before := p.skipBlankLines()
		if p.atEnd() || p.at("bb.") {
			p.failAt(brace, "this bundle is not closed")
		}
		if p.take("}") {
			extra.beforeBrace = before
			p.finishInstr(head, extra.comment)
			return head
		}
		in := p.parseInstr(before)
		extra.bundled = append(extra.bundled, in)
		if p.peek() != '}' {
			p.finishInstr(in, "")
		}
	}
}

// finishInstr reads the end of an instruction's line, and keeps its comment.
func (p *parser) finishInstr(in *Instr, earlierComment string) {
	if !p.atLineEnd() {
		p.expected("',' or the end of the line")
	}
	if comment := p.restOfLine(); comment != "" {
		in.ensureExtra().comment = earlierComment + " " + comment
	}
	p.nextLine()
}

// checkBlockReferences catches most files that were cut short between two lines.
func (p *parser) checkBlockReferences(defined map[int]bool) {
	check := func(number, line int) {
		if !defined[number] {
			lines := cursor{text: p.text, line: 1}
			for lines.line < line {
				lines.nextLine()
			}
			lines.skipSpaces()
			p.failAt(lines.pos, "%%bb.%d is not defined; is the file cut short?", number)
		}
	}
	for _, block := range p.fn.Blocks {
		for _, number := range block.Successors {
			check(number, block.Line)
		}
		for _, in := range block.Instrs {
			for i := range in.Operands {
				if op := &in.Operands[i]; op.Kind == BlockRef {
					check(op.Block(), int(in.Line))
				}
			}
		}
	}
}
