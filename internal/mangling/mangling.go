// Package mangling reads the symbols of C++. It knows nothing of the product.
package mangling

import (
	"strings"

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
	name, err := demangle.ToString(symbol, append(options, demangle.MaxLength(demangledLog2))...)
	if err != nil {
		return symbol
	}
	return name
}
