// Package reports turns finished values into tables, Markdown, HTML, CSV or JSON. It reads
// nothing and decides nothing. It serves bench alone, and is no promise to other programs.
package reports

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// Format is a way of printing results.
type Format string

const (
	Table    Format = "table" // for a terminal
	CSV      Format = "csv"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html" // for [WriteReport] alone
)

// ParseFormat returns the named format. Letter case is ignored.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(name)); f {
	case Table, CSV, JSON, Markdown:
		return f, nil
	}
	return "", fmt.Errorf("unknown format %q; use table, csv, json or markdown", name)
}

// ParseReportFormat is like [ParseFormat], for commands that can also write [HTML].
func ParseReportFormat(name string) (Format, error) {
	if Format(strings.ToLower(name)) == HTML {
		return HTML, nil
	}
	f, err := ParseFormat(name)
	if err != nil {
		return "", fmt.Errorf("unknown format %q; use table, csv, json, markdown or html", name)
	}
	return f, nil
}

func writeJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// nullIfZero makes an absent value null in JSON.
func nullIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// orEmpty makes an absent list [] in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
