package corpus

import (
	"bytes"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
)

// checkNesting refuses text that would exhaust the stack or the memory of a parser, ours or llc's.
// It judges nothing else: what is merely malformed gets a better message from those parsers.
func checkNesting(format engine.Format, content []byte) error {
	switch {
	case ir.IsBitcode(content):
		return nil
	case format == engine.IR, format == engine.Bitcode:
		return checkIR(content, 1)
	case bytes.IndexByte(content, 0) >= 0:
		return nil // The MIR parser says at once that this is binary data.
	}
	return checkMIR(content)
}

var irMarks = byteSet(`([{<>}])";/`)

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// checkIR counts the open brackets outside strings and comments.
func checkIR(text []byte, firstLine int) error {
	depth := 0
	for i := 0; i < len(text); i++ {
		for i < len(text)-1 && !irMarks[text[i]] {
			i++
		}
		switch text[i] {
		case '"':
			i = endOf(text, i+1, `"`)
		case ';':
			i = endOf(text, i+1, "\n")
		case '/':
			if bytes.HasPrefix(text[i:], []byte("/*")) {
				i = endOf(text, i+2, "*/")
			}
		case ')', ']', '}', '>':
			depth = max(depth-1, 0)
		case '(', '[', '{', '<':
			depth++
			if depth > maxIRNesting {
				return limitAt(firstLine+bytes.Count(text[:i], []byte("\n")), "brackets nest deeper than the limit of %d", maxIRNesting)
			}
		}
	}
	return nil
}

// endOf returns the index of the last byte of the next closer, or the text's length.
func endOf(text []byte, from int, closer string) int {
	if i := bytes.Index(text[from:], []byte(closer)); i >= 0 {
		return from + i + len(closer) - 1
	}
	return len(text)
}

// checkMIR checks the IR of a file, and the YAML around each body. Bodies are left
// to the MIR parser, which bounds their nesting itself.
func checkMIR(text []byte) error {
	var header yamlShape
	for number := 1; len(text) > 0; number++ {
		var line []byte
		line, text, _ = bytes.Cut(text, []byte("\n"))
		if isDocumentMarker(line) {
			header, line = yamlShape{}, line[3:]
		}
		if header.addRegisterEntry(line) {
			continue
		}
		if err := header.addLine(line, number); err != nil {
			return err
		}
		trimmed := bytes.TrimLeft(line, " \t")
		value, isBody := bytes.CutPrefix(trimmed, []byte("body:"))
		if !bytes.HasPrefix(bytes.TrimLeft(value, " \t"), []byte("|")) {
			continue
		}
		var block []byte
		if isBody {
			block = literalBlock(text, len(line)-len(trimmed))
		} else {
			block = literalBlock(text, -1)
			if err := checkIR(block, number+1); err != nil {
				return err
			}
		}
		number, text = number+bytes.Count(block, []byte("\n")), text[len(block):]
	}
	return nil
}

func isDocumentMarker(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) && (len(line) == 3 || line[3] <= ' ')
}

// literalBlock returns the lines at the start of text that lie deeper than indent, within one document.
func literalBlock(text []byte, indent int) []byte {
	end := 0
	for line := range bytes.Lines(text) {
		start := 0
		for start < len(line) && start <= indent && line[start] <= ' ' {
			start++
		}
		if start <= indent && start < len(line) && line[start] != '#' || isDocumentMarker(line) {
			break
		}
		end += len(line)
	}
	return text[:end]
}
