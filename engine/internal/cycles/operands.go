package cycles

import "strings"

// Registers is a run of 32-bit registers, as an operand such as v4 or s[0:3] names it.
type Registers struct {
	File        byte // 'v', 's' or 'a'
	First, Last int
}

const (
	files    = "vsa"
	fileSize = 256
)

// RegistersAt reads the numbered registers whose name starts at operands[i], if one does.
func RegistersAt(operands string, i int) (r Registers, found bool) {
	if i+1 >= len(operands) {
		return r, false
	}
	r.File = operands[i]
	if r.File != 'v' && r.File != 's' && r.File != 'a' || !startsWord(operands, i) {
		return r, false
	}
	digits := strings.TrimPrefix(operands[i+1:], "[")
	first, rest := number(digits)
	r.First, r.Last = first, first
	if strings.HasPrefix(rest, ":") {
		r.Last, _ = number(rest[1:])
	}
	return r, len(rest) < len(digits) && r.First <= r.Last && r.Last < fileSize
}

// startsWord reports whether a register's name could start at operands[i].
func startsWord(operands string, i int) bool {
	return i == 0 || strings.IndexByte(" ,-|([", operands[i-1]) >= 0
}

// number reads up to four leading digits.
func number(text string) (n int, rest string) {
	for digits := 0; digits < 4 && text != "" && '0' <= text[0] && text[0] <= '9'; digits++ {
		n, text = 10*n+int(text[0]-'0'), text[1:]
	}
	return n, text
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
