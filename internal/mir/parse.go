package mir

import (
	"strings"

	"github.com/occubench/occubench/internal/ir"
)

// Parse reads a MIR file; name is for errors, which are of type *Error. A BOM is
// dropped and CRLF becomes LF.
func Parse(name, text string) (file *File, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			file, err = nil, r
		default:
			panic(r)
		}
	}()
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	p := parser{cursor: cursor{file: name, text: text, line: 1}}
	if i := strings.IndexByte(text, 0); i >= 0 {
		p.failAt(i, "this is binary data, not MIR")
	}
	return p.parseFile(), nil
}

// EditIR rewrites the text of the embedded IR, which is indented as in the file.
func (file *File) EditIR(edit func(string) string) {
	p := parser{cursor: cursor{text: file.Preamble}}
	start, end := p.skipPreamble()
	text := edit(file.Preamble[start:end])
	file.Preamble, file.IR = file.Preamble[:start]+text+file.Preamble[end:], ir.Scan(text)
}

type parser struct {
	cursor
	fn       *Function
	numbered []Reg          // by the number in the text, plus one so that 0 is unseen
	named    map[string]Reg // the same for names and for sparse numbers
	instrs   []Instr        // slabs
	operands []Operand
	scratch  []Operand
}

func (p *parser) parseFile() *File {
	irStart, irEnd := p.skipPreamble()
	file := &File{Preamble: p.text[:p.pos], IR: ir.Scan(p.text[irStart:irEnd])}
	defined := map[string]bool{}
	for !p.atEnd() {
		start := p.pos
		f := p.parseFunction()
		if defined[f.Name] && f.Name != "" {
			p.failAt(start, "function %q is defined twice", f.Name)
		}
		defined[f.Name] = true
		file.Functions = append(file.Functions, f)
	}
	return file
}

// skipPreamble moves to the first function, and returns the bounds of the IR.
func (p *parser) skipPreamble() (start, end int) {
	p.skipBetweenDocuments()
	if !strings.HasPrefix(strings.TrimLeft(p.restOfLine(), "- \t"), "|") {
		return 0, 0
	}
	p.nextLine()
	for start = p.pos; !p.atEnd() && !p.atDocumentMarker(); {
		p.nextLine()
	}
	end = p.pos
	p.skipBetweenDocuments()
	return start, end
}

func (p *parser) atDocumentMarker() bool {
	if !p.at("---") && !p.at("...") {
		return false
	}
	rest := p.restOfLine()[3:]
	return rest == "" || spaceBytes[rest[0]]
}

func (p *parser) skipBetweenDocuments() {
	for !p.atEnd() {
		line := p.restOfLine()
		if p.atDocumentMarker() {
			line = line[3:]
		}
		if !isBlankYAML(line) {
			return
		}
		p.nextLine()
	}
}

func isBlankYAML(line string) bool {
	i := spanOf(line, 0, &spaceBytes)
	return i == len(line) || line[i] == '#'
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func (p *parser) parseFunction() *Function {
	f := &Function{Line: p.line}
	p.fn, p.numbered, p.named = f, p.numbered[:0], map[string]Reg{}
	start, indent := p.pos, indentOf(p.restOfLine())
	for !p.atEnd() && !p.atDocumentMarker() {
		p.parseField(indent)
	}
	if f.Field("name") == nil {
		p.failAt(start, "this function has no 'name'")
	}
	end := p.pos
	p.skipBetweenDocuments()
	f.trailer = p.text[end:p.pos]
	return f
}

// parseField reads one key of the function's mapping, and all that belongs to it.
func (p *parser) parseField(indent int) {
	start, field := p.pos, Field{Line: p.line}
	p.skipSpaces()
	keyStart := p.pos
	field.Key = p.takeSpan(&wordBytes)
	if field.Key == "" || !p.take(":") {
		p.pos = keyStart
		p.expected("a key such as 'name:' or 'body:'")
	}
	if p.fn.Field(field.Key) != nil {
		p.failAt(keyStart, "the key '%s' is given twice; is a '---' missing?", field.Key)
	}
	if len(p.fn.Fields) >= maxFields {
		p.failAt(keyStart, "a function has more than %d keys", maxFields)
	}
	if field.Key == "body" && p.peek() == '|' {
		p.nextLine()
		field.Text = p.text[start:p.pos]
		p.parseBody(indent)
	} else {
		p.skipValue(indent)
		field.Text = p.text[start:p.pos]
		if err := p.interpret(&field); err != nil {
			p.failAt(keyStart, "%v", err)
		}
	}
	p.fn.Fields = append(p.fn.Fields, field)
}

// skipValue moves to the next key at the given indentation.
func (p *parser) skipValue(indent int) {
	p.nextLine()
	for line := ""; !p.atEnd() && !p.atDocumentMarker(); p.pos, p.line = min(p.pos+len(line)+1, len(p.text)), p.line+1 {
		line = p.restOfLine()
		if at := spanOf(line, 0, &spaceBytes); at <= indent && !isBlankYAML(line) && !strings.ContainsRune("-]}", rune(line[at])) {
			return
		}
	}
}

// maxDenseNumber keeps a hostile register number from sizing a table.
const maxDenseNumber = 1 << 20

// register returns the index of the virtual register with the given name.
func (p *parser) register(name string) Reg {
	add := func() Reg {
		p.fn.Regs = append(p.fn.Regs, VirtualReg{Name: name})
		return Reg(len(p.fn.Regs))
	}
	if n, ok := leadingNumber(name); ok && n < maxDenseNumber {
		if n >= len(p.numbered) {
			p.numbered = append(p.numbered, make([]Reg, n+1-len(p.numbered))...)
		}
		if p.numbered[n] == 0 {
			p.numbered[n] = add()
		}
		return p.numbered[n] - 1
	}
	if p.named[name] == 0 {
		p.named[name] = add()
	}
	return p.named[name] - 1
}
