package sheet

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Some spreadsheets take the full-width signs too.
const formulaStarts = "=+-@＝＋－＠"

// Guard keeps text from being run as a formula or trimmed as padding, by putting
// an apostrophe at the end in danger. Text that already looks guarded gets one
// more, so that [Unguard] always restores it. Bytes that a cell cannot hold are escaped.
func Guard(s string) string {
	s = escape(s)
	if startsUnsafely(s) {
		s = "'" + s
	}
	if endsInSpace(s) {
		s += "'"
	}
	return s
}

// Unguard undoes [Guard].
func Unguard(s string) string {
	if endsInSpace(s) {
		s = strings.TrimSuffix(s, "'")
	}
	if startsUnsafely(s) {
		s = strings.TrimPrefix(s, "'")
	}
	return unescape(s)
}

func startsUnsafely(s string) bool {
	r, _ := utf8.DecodeRuneInString(strings.TrimLeft(s, "'"))
	return strings.ContainsRune(formulaStarts, r) || unicode.IsSpace(r)
}

func endsInSpace(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, "'"))
	return unicode.IsSpace(r)
}
