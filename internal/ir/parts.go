package ir

import "strings"

// Part is one top-level entity of a module: a function, a variable, a type, a group of
// attributes, a metadata node, or a line such as the triple.
type Part struct {
	// Keyword opens a part such as "define" or "target". It is empty for "NAME = ...".
	Keyword string
	// Name is what other parts call it, as [Key] spells it. It is empty if they cannot.
	Name string
	Text string // with the indentation of its first line, and without a line end
}

// Parts splits IR text. Comments between the parts are left out.
func Parts(text string) (parts []Part) {
	s := scanner{text: text}
	var start, end, depth int
	finish := func() {
		if len(parts) > 0 {
			parts[len(parts)-1].Text = text[start:end]
		}
	}
	for token := s.next(); token != ""; token = s.next() {
		if depth == 0 {
			if part, opens := s.opensPart(token); opens {
				finish()
				parts, start = append(parts, part), len(strings.TrimRight(text[:s.pos-len(token)], " "))
			} else if n := len(parts) - 1; n >= 0 && parts[n].Name == "" && parts[n].isNamedBy(token) {
				parts[n].Name = Key(token)
			}
		}
		switch token {
		case "{":
			s.skipNested("{", "}") // a body, whose words need not be told apart
		case "(", "[":
			depth++
		case ")", "]":
			depth = max(0, depth-1)
		}
		end = s.pos
	}
	finish()
	return parts
}

// opensPart looks ahead on a copy of the scanner.
func (s scanner) opensPart(token string) (Part, bool) {
	switch token {
	case "define", "declare", "attributes", "source_filename", "uselistorder", "uselistorder_bb", "^":
		return Part{Keyword: token}, true
	case "target": // target("name") is a type
		return Part{Keyword: token}, s.next() != "("
	case "module":
		return Part{Keyword: token}, s.next() == "asm"
	}
	return Part{Name: Key(token)}, isName(token) && token[0] != '#' && s.next() == "="
}

func (p Part) isNamedBy(token string) bool {
	return token[0] == '@' && (p.Keyword == "define" || p.Keyword == "declare") || token[0] == '#' && p.Keyword == "attributes"
}

func isName(token string) bool { return len(token) > 1 && strings.IndexByte("@%$!#", token[0]) >= 0 }

// Key spells a name one way, with its sigil and without quotes.
func Key(token string) string {
	if len(token) > 1 && token[1] == '"' {
		return token[:1] + Unquote(token[1:])
	}
	return token
}

// Mentions lists, once each, the names in a text that may be those of parts. It also
// reports whether the text calls through a pointer.
func Mentions(text string) (names []string, indirectCall bool) {
	s := scanner{text: text}
	seen := map[string]bool{}
	for token := s.next(); token != ""; token = s.next() {
		if !isName(token) {
			continue
		}
		indirectCall = indirectCall || token[0] == '%' && strings.HasPrefix(text[s.pos:], "(")
		if !seen[token] {
			seen[token], names = true, append(names, Key(token))
		}
	}
	return names, indirectCall
}
