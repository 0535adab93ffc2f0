package escape

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	cellMark = "␛"
	// formulaStarts has the full-width signs too, which some spreadsheets take.
	formulaStarts = "=+-@＝＋－＠"
	// otherSeparators are where a spreadsheet that is not set to commas starts a new cell.
	otherSeparators = ";\t\r\n"
)

// Cell keeps text in a CSV file from being run as a formula or trimmed as padding, by putting
// an apostrophe at the end in danger. Text that already has one there gets one more, so that
// [FromCell] always restores it.
func Cell(s string) string {
	s = encodeCell(s)
	if startsUnsafely(s) {
		s = "'" + s
	}
	if endsInSpace(s) {
		s += "'"
	}
	return s
}

// FromCell undoes [Cell].
func FromCell(s string) string {
	if endsInSpace(s) {
		s = strings.TrimSuffix(s, "'")
	}
	if startsUnsafely(s) {
		s = strings.TrimPrefix(s, "'")
	}
	return decode(s, cellMark)
}

// encodeCell also escapes what a terminal would act on, the CR among it, which CSV readers drop, and a formula's first
// sign where a spreadsheet that is set to another separator would see it start a cell.
func encodeCell(s string) string {
	if utf8.ValidString(s) && !strings.ContainsAny(s, otherSeparators+cellMark) && !strings.ContainsFunc(s, drivesTerminals) {
		return s
	}
	return encode(s, cellMark, func(at int) bool {
		r, _ := utf8.DecodeRuneInString(s[at:])
		if !strings.ContainsRune(formulaStarts, r) {
			return drivesTerminals(r)
		}
		previous, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s[:at], `"`))
		return strings.ContainsRune(otherSeparators, previous)
	})
}

func drivesTerminals(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }

func startsUnsafely(s string) bool {
	r, _ := utf8.DecodeRuneInString(strings.TrimLeft(s, "'"))
	return strings.ContainsRune(formulaStarts, r) || unicode.IsSpace(r)
}

func endsInSpace(s string) bool {
	r, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, "'"))
	return unicode.IsSpace(r)
}
