package store

import escaping "github.com/occubench/occubench/internal/escape"

// escape and unescape take any bytes into a text column and out of it.
func escape(s string) string   { return escaping.Column(s) }
func unescape(s string) string { return escaping.FromColumn(s) }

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
