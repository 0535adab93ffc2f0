package mir

import (
	"strings"

	"github.com/occubench/occubench/internal/ir"
)

// Parse reads a MIR file; name is for errors, which are of type *Error. The text is
// as package corpus leaves it: UTF-8 with LF line ends and no byte order mark.
func Parse(name, text string) (*File, error) {
	r := NewReader(name, text)
	return r.File.Fill(r)
}

// FunctionSource is a [Reader], or something that checks what one reads.
type FunctionSource interface {
	More() bool
	Next() (*Function, error)
}

// Fill gives a file all functions of a source, and returns it unless there is an error.
func (file *File) Fill(source FunctionSource) (*File, error) {
	for source.More() {
		f, err := source.Next()
		if err != nil {
			return nil, err
		}
		file.Functions = append(file.Functions, f)
	}
	return file, nil
}

// Reader is [Parse] for callers that need not hold all functions at once.
type Reader struct {
	File *File // without functions

	parser  parser
	nul     int // where the text has its first such byte, or -1
	defined map[string]bool
}

// NewReader reads a file up to its first function.
func NewReader(name, text string) *Reader {
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	r := &Reader{nul: strings.IndexByte(text, 0), defined: map[string]bool{}}
	r.parser = parser{cursor: cursor{file: name, text: text, line: 1}, kinds: map[string]*RegKind{}}
	irStart, irEnd := r.parser.skipPreamble()
	r.File = &File{Preamble: text[:r.parser.pos], IR: ir.Scan(text[irStart:irEnd]), EmbedsIR: irStart > 0}
	return r
}

// More reports whether there is another function, or an error.
func (r *Reader) More() bool { return !r.parser.atEnd() || r.nul >= 0 }

// Next reads a function. After an error the reader is of no more use.
func (r *Reader) Next() (f *Function, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			f, err = nil, cause
		default:
			panic(cause)
		}
	}()
	p, start := &r.parser, r.parser.pos
	if r.nul >= 0 {
		p.failAt(r.nul, "this is binary data, not MIR")
	}
	f = p.parseFunction()
	if r.defined[f.Name] && f.Name != "" {
		p.failAt(start, "function %q is defined twice", f.Name)
	}
	r.defined[f.Name] = true
	return f, nil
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
	numbered []Reg               // by the number in the text, plus one so that 0 is unseen
	kinds    map[string]*RegKind // by class, for registers without a type
	inFunction
}

// inFunction is dropped with each function, so that the parser keeps none alive.
type inFunction struct {
	fn        *Function
	named     map[string]Reg // as parser.numbered, for names and for sparse numbers
	linesLeft int            // of the body, less those that instructions have been allocated for
	pointers  []*Instr       // to the instructions of all blocks in turn
	instrs    []Instr        // slabs
	operands  []Operand
	scratch   []Operand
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
	p.numbered, p.inFunction = p.numbered[:0], inFunction{fn: f, named: map[string]Reg{}}
	start, indent := p.pos, indentOf(p.restOfLine())
	for !p.atEnd() && !p.atDocumentMarker() {
		p.parseField(indent)
	}
	if f.Field("name") == nil {
		p.failAt(start, "this function has no 'name'")
	}
	end := p.pos
	p.skipBetweenDocuments()
	f.trailer, p.inFunction = p.text[end:p.pos], inFunction{}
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
		p.fn.Regs = append(p.fn.Regs, VirtualReg{name, unclassed})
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

var unclassed = &RegKind{}

// classify gives a register a class.
func (p *parser) classify(r Reg, class string) {
	reg := &p.fn.Regs[r]
	switch {
	case reg.Class == class:
	case reg.Type != "":
		reg.RegKind = &RegKind{class, reg.Type, ClassFacts(class)}
	case r > 0 && p.fn.Regs[r-1].Class == class && p.fn.Regs[r-1].Type == "":
		reg.RegKind = p.fn.Regs[r-1].RegKind
	default:
		reg.RegKind = p.kinds[class]
		if reg.RegKind == nil {
			reg.RegKind = &RegKind{strings.Clone(class), "", ClassFacts(class)}
			p.kinds[class] = reg.RegKind
		}
	}
}
