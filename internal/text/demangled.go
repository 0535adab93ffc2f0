package text

// Demangled is a symbol's whole C++ name, or the symbol if it has none.
func Demangled(symbol string) string {
	if name, ok := demangled(symbol); ok {
		return name
	}
	return symbol
}
