// Package text makes names and messages that come from users fit to be shown.
package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out, as Go escapes, whatever a terminal would act on or hide:
// control characters, line breaks, direction overrides and invalid UTF-8.
func Printable(s string) string {
	if isPlainASCII(s) || utf8.ValidString(s) && !strings.ContainsFunc(s, isHidden) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case isHidden(r):
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// isPlainASCII spares nearly all text the tables of Unicode.
func isPlainASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

func isHidden(r rune) bool { return !unicode.IsGraphic(r) }

// GitHub looks for mentions, references and links after it has decoded escapes,
// so only a character in between stops it.
const zeroWidthSpace = "&#8203;"

// Markdown makes s literal text in a line or table cell of GitHub's Markdown.
func Markdown(s string) string { return escapeForGitHub(s, "\\`*_[]~$") }

// GitHubHTML makes s literal text in a block of HTML within GitHub's Markdown.
func GitHubHTML(s string) string { return escapeForGitHub(s, "") }

func escapeForGitHub(s, backslashed string) string {
	s = Printable(s)
	var b strings.Builder
	for i := range len(s) {
		before, c, after := s[:i], s[i], s[i+1:]
		switch {
		case c == '<':
			b.WriteString("&lt;")
		case c == '>':
			b.WriteString("&gt;")
		case c == '&':
			b.WriteString("&amp;")
		case c == '|':
			b.WriteString("&#124;")
		case c == '_' && i > 0 && after != "" && isAlphanumeric(s[i-1]) && isAlphanumeric(after[0]):
			b.WriteByte(c) // within a word it has no meaning
		case strings.IndexByte(backslashed, c) >= 0:
			b.WriteByte('\\')
			b.WriteByte(c)
		case c == '@', c == '#',
			c == ':' && strings.HasPrefix(after, "//"),
			c == '-' && strings.EqualFold(before[max(0, i-2):], "gh"),
			c == '.' && strings.EqualFold(before[max(0, i-3):], "www"):
			b.WriteString(zeroWidthSpace + string(c) + zeroWidthSpace)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

var plainName = regexp.MustCompile(`^[\w./]([\w .,/~…+-]*[\w…])?$`)

// MarkdownCode is like [Markdown], but sets s as code.
func MarkdownCode(s string) string {
	switch {
	case s == "":
		return ""
	case plainName.MatchString(s):
		return "`" + s + "`"
	}
	// Nothing is escaped between backticks, and renderers disagree on where they end in a table.
	return "<code>" + Markdown(s) + "</code>"
}

// Lines splits text of several lines, and makes each printable.
func Lines(s string) []string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(s, "\r\n", "\n"), "\n"), "\n")
	for i, line := range lines {
		lines[i] = Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	return lines
}

// Fence sets lines as a block of code that none of them can end.
func Fence(language string, lines []string) string {
	body := strings.Join(lines, "\n")
	longest, run := 2, 0
	for i := range len(body) {
		run++
		if body[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + body + "\n" + fence + "\n"
}

func isAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
