package reports

import (
	"strings"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/reports/internal/text"
)

// NameFit says how well what a user typed fits a symbol. Higher is better.
type NameFit int

const (
	NoFit     NameFit = iota
	BareName          // a C++ name without its parameters, or its template arguments too
	ShownName         // the demangled name, or the shortened one with its tag
	SameSymbol
)

// FitFunction compares what a user typed with the ways in which reports show a symbol.
func FitFunction(typed, symbol string) NameFit {
	if typed == symbol {
		return SameSymbol
	}
	whole := text.Function(symbol, 1<<20)
	if typed == whole || hasTagOf(typed, symbol) {
		return ShownName
	}
	if whole == symbol || typed == "" {
		return NoFit
	}
	for _, end := range []string{"(", "<"} {
		before, _, found := strings.Cut(whole, typed+end)
		outside := strings.Count(before, "<") == strings.Count(before, ">") && strings.Count(before, "(") == strings.Count(before, ")")
		if found && outside && (before == "" || strings.HasSuffix(before, " ") || strings.HasSuffix(before, "::")) {
			return BareName
		}
	}
	return NoFit
}

// FitsFile reports whether what a user typed is a file's path, its end, a glob that
// matches it, or its shortened form.
func FitsFile(typed, file string) bool {
	return typed == file || strings.HasSuffix(file, "/"+typed) || hasTagOf(typed, file) || inputfile.Match(typed, file)
}

// hasTagOf relies on a name that is cut to nearly nothing still ending in its tag.
func hasTagOf(typed, name string) bool {
	const tooNarrow = 8
	at := strings.LastIndexByte(typed, '~')
	return at >= 0 && strings.HasSuffix(text.Path(name, tooNarrow), typed[at:]) && len(typed[at:]) > 1
}
