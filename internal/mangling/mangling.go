// Package mangling reads the symbols of C++. It knows nothing of the product.
package mangling

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/ianlancetaylor/demangle"
)

// A mangled name can expand exponentially, so both ends of demangling are bounded.
const (
	Longest       = 2048 // bytes of a symbol
	demangledLog2 = 12
)

// Demangled returns a C++ symbol as its source has it, and any other as it is.
func Demangled(symbol string) string { return demangled(symbol) }

// WithoutParameters is [Demangled] without the parameters, and without the suffix that a compiler gives to a clone.
func WithoutParameters(symbol string) string {
	return demangled(symbol, demangle.NoParams, demangle.NoClones)
}

// Bare is [WithoutParameters] without template arguments and namespaces too.
func Bare(symbol string) string {
	name := demangled(symbol, demangle.NoParams, demangle.NoClones, demangle.NoTemplateParams)
	if name == symbol {
		return symbol
	}
	return name[strings.LastIndex(name, ":")+1:]
}

// Matches reports whether a glob selects a symbol. A C++ symbol is taken as it is, and as its source
// has it: with its parameters, without them, and without its template arguments too.
func Matches(glob, symbol string) bool {
	if matchGlob(glob, symbol) {
		return true
	}
	// Demangling is slow. A name's first word stands in its symbol too, so most symbols need none.
	firstWord := glob[:strings.IndexAny(glob+"*", `*?[{\<(: `)]
	cannotMatch := firstWord != "void" && !strings.Contains(symbol, firstWord)
	if !strings.HasPrefix(symbol, "_Z") || strings.HasPrefix(glob, "_Z") || cannotMatch {
		return false
	}
	name := WithoutParameters(symbol)
	template, _, _ := strings.Cut(name, "<")
	return matchGlob(glob, name) || matchGlob(glob, template) || strings.Contains(glob, "(") && matchGlob(glob, Demangled(symbol))
}

// matchGlob lets a star pass a slash, which separates nothing in a name.
func matchGlob(glob, name string) bool {
	return glob == name || doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

func demangled(symbol string, options ...demangle.Option) (name string) {
	if !strings.HasPrefix(symbol, "_Z") || len(symbol) > Longest {
		return symbol
	}
	// The demangler panics on a few malformed names.
	defer func() {
		if recover() != nil {
			name = symbol
		}
	}()
	// HIP ends the name of a static kernel in a hash, which the demangler takes only if it starts with a letter.
	plain, _, _ := strings.Cut(symbol, ".intern.")
	name, err := demangle.ToString(plain, append(options, demangle.MaxLength(demangledLog2))...)
	if err != nil {
		return symbol
	}
	return name
}
