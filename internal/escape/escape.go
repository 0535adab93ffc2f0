// Package escape writes any bytes in places that hold only some text, a column of PostgreSQL
// and a cell of a spreadsheet, in such a way that they can be read back exactly.
//
// A byte that the place cannot hold becomes a mark and two hex digits. The first byte of the
// mark is escaped too, which leaves its others invalid and so escaped in turn. Distinct
// strings therefore stay distinct, and all other text stays readable.
package escape

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"
)

// columnMark is part of what databases hold, and of their digests. It cannot change.
const columnMark = string(utf8.RuneError)

// Column makes s fit for PostgreSQL's text, which holds neither NUL nor invalid UTF-8.
func Column(s string) string {
	if utf8.ValidString(s) && !strings.Contains(s, "\x00") && !strings.Contains(s, columnMark) {
		return s
	}
	return encode(s, columnMark, func(int) bool { return false })
}

// FromColumn undoes [Column].
func FromColumn(s string) string { return decode(s, columnMark) }

// encode escapes NUL, invalid UTF-8, the mark, and the characters at the offsets where also is true.
func encode(s, mark string, also func(offset int) bool) string {
	var out strings.Builder
	for at := 0; at < len(s); {
		r, size := utf8.DecodeRuneInString(s[at:])
		invalid := r == utf8.RuneError && size == 1
		if r == 0 || invalid || strings.HasPrefix(s[at:], mark) || also(at) {
			fmt.Fprintf(&out, "%s%02x", mark, s[at])
			at++
			continue
		}
		out.WriteString(s[at : at+size])
		at += size
	}
	return out.String()
}

// decode leaves a mark as it is unless two hex digits follow.
func decode(s, mark string) string {
	if !strings.Contains(s, mark) {
		return s
	}
	parts := strings.Split(s, mark)
	for i := 1; i < len(parts); i++ {
		part := parts[i]
		decoded, _ := hex.DecodeString(part[:min(2, len(part))])
		if len(decoded) == 1 {
			parts[i] = string(decoded) + part[2:]
		} else {
			parts[i] = mark + part
		}
	}
	return strings.Join(parts, "")
}
