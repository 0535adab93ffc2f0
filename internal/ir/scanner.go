package ir

import "strings"

// scanner splits IR into words, strings and single marks, and drops comments.
// A word keeps its sigil, so that %define is never taken for the keyword.
type scanner struct {
	text string
	pos  int
}

var wordBytes = func() (is [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$-@%!#" {
		is[c] = true
	}
	return is
}()

// next returns the next token, or "" at the end.
func (s *scanner) next() string {
	for s.pos < len(s.text) {
		start, c := s.pos, s.text[s.pos]
		s.pos++
		switch {
		case c <= ' ':
		case c == ';':
			for s.pos < len(s.text) && s.text[s.pos] != '\n' && s.text[s.pos] != '\r' {
				s.pos++
			}
		case c == '/' && strings.HasPrefix(s.text[s.pos:], "*"):
			s.skipPast("*/")
		case c == '"':
			s.skipPast(`"`)
			return s.text[start:s.pos]
		case wordBytes[c]:
			for s.pos < len(s.text) && wordBytes[s.text[s.pos]] && s.text[s.pos] != '@' && s.text[s.pos] != '#' {
				s.pos++
			}
			if s.pos == start+1 && strings.HasPrefix(s.text[s.pos:], `"`) {
				s.pos++
				s.skipPast(`"`)
			}
			return s.text[start:s.pos]
		default:
			return s.text[start:s.pos]
		}
	}
	return ""
}

func (s *scanner) skipPast(end string) {
	if i := strings.Index(s.text[s.pos:], end); i >= 0 {
		s.pos += i + len(end)
	} else {
		s.pos = len(s.text)
	}
}

var nestingMarks = [256]bool{'(': true, ')': true, '{': true, '}': true, '"': true, ';': true, '/': true}

// skipNested moves past the bracket that closes one just read.
func (s *scanner) skipNested(open, close string) {
	for depth := 1; depth > 0; {
		// Bodies are most of a module, and their words need not be told apart.
		text, pos := s.text, s.pos
		for pos < len(text) && !nestingMarks[text[pos]] {
			pos++
		}
		s.pos = pos
		switch s.next() {
		case open:
			depth++
		case close, "":
			depth--
		}
	}
}
