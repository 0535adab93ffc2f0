package mir

import (
	"fmt"
	"strings"
)

// maxNesting bounds brackets within an operand or a header field. Real files reach 4.
const maxNesting = 64

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

var (
	digitBytes    = byteSet("0123456789")
	registerBytes = byteSet(alphanumerics + "_-$")
	wordBytes     = byteSet(alphanumerics + "_-$.")
	spaceBytes    = byteSet(" \t")
	plainBytes    = byteSet(alphanumerics + "_-$.%, ") // they open and close nothing
)

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// spanOf returns where the run of the set's bytes that starts at from ends.
func spanOf(s string, from int, set *[256]bool) int {
	for from < len(s) && set[s[from]] {
		from++
	}
	return from
}

// leadingNumber reads the digits at the start of s, if there are from one to nine.
func leadingNumber(s string) (n int, ok bool) {
	end := spanOf(s, 0, &digitBytes)
	if end == 0 || end > 9 {
		return 0, false
	}
	for i := range end {
		n = n*10 + int(s[i]-'0')
	}
	return n, true
}

// cursor is a position in the text of a file. It reports an error by panicking with
// an *Error, which Parse recovers.
type cursor struct {
	file string
	text string // from the start of the file to the end of the part being read
	pos  int
	line int
}

func (c *cursor) failAt(pos int, format string, args ...any) {
	before := c.text[:pos]
	panic(&Error{
		File: c.file, Line: strings.Count(before, "\n") + 1, Column: pos - strings.LastIndexByte(before, '\n'),
		Cause: fmt.Sprintf(format, args...),
	})
}

func (c *cursor) expected(what string) {
	found := "the end of the line"
	if rest := c.restOfLine(); rest != "" {
		found = fmt.Sprintf("%.24q", rest)
	}
	c.failAt(c.pos, "expected %s, found %s", what, found)
}

func (c *cursor) atEnd() bool { return c.pos >= len(c.text) }

// peek returns the next byte. The end of the text reads as the end of a line.
func (c *cursor) peek() byte {
	if c.atEnd() {
		return '\n'
	}
	return c.text[c.pos]
}

func (c *cursor) at(prefix string) bool { return strings.HasPrefix(c.text[c.pos:], prefix) }

// take moves past the prefix and the spaces after it, if it is there.
func (c *cursor) take(prefix string) bool {
	if !c.at(prefix) {
		return false
	}
	c.pos += len(prefix)
	c.skipSpaces()
	return true
}

func (c *cursor) takeComma() bool {
	if c.peek() != ',' {
		return false
	}
	c.pos = spanOf(c.text, c.pos+1, &spaceBytes)
	return true
}

func (c *cursor) skipSpaces() { c.pos = spanOf(c.text, c.pos, &spaceBytes) }

func (c *cursor) peekSpan(set *[256]bool) string { return c.text[c.pos:spanOf(c.text, c.pos, set)] }

func (c *cursor) takeSpan(set *[256]bool) string {
	span := c.peekSpan(set)
	c.pos = spanOf(c.text, c.pos+len(span), &spaceBytes)
	return span
}

func (c *cursor) restOfLine() string {
	rest := c.text[c.pos:]
	if end := strings.IndexByte(rest, '\n'); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (c *cursor) nextLine() {
	c.pos = min(c.pos+len(c.restOfLine())+1, len(c.text))
	c.line++
}

// since returns the text from start to here, without trailing spaces.
func (c *cursor) since(start int) string {
	end := c.pos
	for end > start && spaceBytes[c.text[end-1]] {
		end--
	}
	return c.text[start:end]
}

// skipItem moves past one byte, or past all of a string, a C comment or a bracket.
func (c *cursor) skipItem(depth int) {
	start := c.pos
	c.pos++
	switch first := c.text[start]; {
	case first == '"':
		c.skipUntil(`"`, start)
	case first == '`':
		c.skipUntil("`", start)
	case first == '/' && c.peek() == '*':
		c.skipUntil("*/", start)
	case first == '(':
		c.skipBracket(')', start, depth)
	case first == '!' && c.peek() == '{':
		c.pos++
		c.skipBracket('}', start, depth)
	case first == ')':
		c.failAt(start, "this ')' closes nothing")
	}
}

func (c *cursor) skipUntil(end string, start int) {
	for !c.at(end) {
		if c.peek() == '\n' {
			c.failAt(start, "the closing %s is missing", end)
		}
		c.pos++
	}
	c.pos += len(end)
}

func (c *cursor) skipBracket(end byte, start, depth int) {
	if depth >= maxNesting {
		c.failAt(start, "brackets are nested more than %d deep", maxNesting)
	}
	for c.pos = spanOf(c.text, c.pos, &plainBytes); c.peek() != end; c.pos = spanOf(c.text, c.pos, &plainBytes) {
		if c.peek() == '\n' {
			c.failAt(start, "the closing '%c' is missing", end)
		}
		c.skipItem(depth + 1)
	}
	c.pos++
}
