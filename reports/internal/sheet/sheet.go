// Package sheet makes text fit for a cell of a CSV file.
package sheet

import "github.com/occubench/occubench/internal/escape"

// Guard is [escape.Cell].
func Guard(s string) string { return escape.Cell(s) }
