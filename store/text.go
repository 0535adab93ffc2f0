package store

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"
)

// PostgreSQL's text holds neither NUL nor invalid UTF-8. Each such byte is stored
// as this mark and two hex digits. So are the bytes of the mark itself, which keeps
// distinct strings distinct and leaves all other text readable in SQL.
const escapeMark = string(utf8.RuneError)

func escape(s string) string {
	if utf8.ValidString(s) && !strings.Contains(s, "\x00") && !strings.Contains(s, escapeMark) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError {
			size = 1
			fmt.Fprintf(&out, "%s%02x", escapeMark, s[0])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func unescape(s string) string {
	if !strings.Contains(s, escapeMark) {
		return s
	}
	parts := strings.Split(s, escapeMark)
	for i := 1; i < len(parts); i++ {
		part := parts[i]
		if b, _ := hex.DecodeString(part[:min(2, len(part))]); len(b) == 1 {
			parts[i] = string(b) + part[2:]
		} else {
			parts[i] = escapeMark + part
		}
	}
	return strings.Join(parts, "")
}

// optional is the column value for a string that is empty when unknown.
func optional(s string) *string {
	if s == "" {
		return nil
	}
	return new(escape(s))
}

// textInto scans a text column, with NULL as the empty string.
type textInto struct{ target *string }

// Scan implements sql.Scanner.
func (t textInto) Scan(column any) error {
	s, _ := column.(string)
	*t.target = unescape(s)
	return nil
}

// mapped returns f of each item. It is never nil, which would be stored as NULL.
func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
