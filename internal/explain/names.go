package explain

import (
	"strings"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/reports"
)

// nameFit says how well what a user typed fits a symbol. Higher is better.
type nameFit int

const (
	noFit     nameFit = iota
	bareName          // a C++ name without its parameters, or its template arguments too
	shownName         // the demangled name, or the shortened one with its tag
	sameSymbol
)

// NamesFunction reports whether what a user typed is a symbol, in one of the ways in which reports show it.
func NamesFunction(typed, symbol string) bool { return fitFunction(typed, symbol) > noFit }

func fitFunction(typed, symbol string) nameFit {
	if typed == symbol {
		return sameSymbol
	}
	whole := reports.ShortenFunction(symbol, 1<<20)
	if typed == whole || hasTagOf(typed, symbol) {
		return shownName
	}
	if whole == symbol || typed == "" {
		return noFit
	}
	for _, end := range []string{"(", "<"} {
		before, _, found := strings.Cut(whole, typed+end)
		outsideBrackets := strings.Count(before, "<") == strings.Count(before, ">") && strings.Count(before, "(") == strings.Count(before, ")")
		startsName := before == "" || strings.HasSuffix(before, " ") || strings.HasSuffix(before, "::")
		if found && outsideBrackets && startsName {
			return bareName
		}
	}
	return noFit
}

// fitsFile reports whether what a user typed is a file's path, its end, a glob that
// matches it, or its shortened form.
func fitsFile(typed, file string) bool {
	return typed == file || strings.HasSuffix(file, "/"+typed) || hasTagOf(typed, file) || inputfile.Match(typed, file)
}

// hasTagOf relies on a name that is cut to nearly nothing still ending in its tag.
func hasTagOf(typed, name string) bool {
	const tooNarrow = 8
	at := strings.LastIndexByte(typed, '~')
	return at >= 0 && strings.HasSuffix(reports.ShortenPath(name, tooNarrow), typed[at:]) && len(typed[at:]) > 1
}
