package sheet

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"
)

// escapeMark and two hex digits stand for a byte that cannot safely be written in a cell.
const escapeMark = "␛"

// escape spells out what is not UTF-8 text, the CR of a CRLF, which CSV readers drop, and the
// start of a formula after a character at which a spreadsheet set to another separator splits cells.
func escape(s string) string {
	if utf8.ValidString(s) && !strings.ContainsAny(s, "\x00\r\n\t;"+escapeMark) {
		return s
	}
	var out strings.Builder
	startsCell := false
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 || strings.HasPrefix(s, "\r\n") || strings.HasPrefix(s, escapeMark) ||
			startsCell && strings.ContainsRune(formulaStarts, r) {
			size = 1
			fmt.Fprintf(&out, "%s%02x", escapeMark, s[0])
		} else {
			out.WriteString(s[:size])
		}
		startsCell = strings.ContainsRune(";\t\r\n", r) || startsCell && r == '"'
		s = s[size:]
	}
	return out.String()
}

func unescape(s string) string {
	if !strings.Contains(s, escapeMark) {
		return s
	}
	parts := strings.Split(s, escapeMark)
	for i, part := range parts[1:] {
		parts[i+1] = escapeMark + part
		if b, _ := hex.DecodeString(part[:min(2, len(part))]); len(b) == 1 {
			parts[i+1] = string(b) + part[2:]
		}
	}
	return strings.Join(parts, "")
}
