package ir

import (
	"regexp"
	"strings"
)

var (
	alloca       = regexp.MustCompile(`(?m)^[^;\n]*= alloca .*`)
	runTimeCount = regexp.MustCompile(`, i\d+ %`)
	branch       = regexp.MustCompile(`(?m)^\s*(br|switch) `)
)

// HasDynamicAlloca reports whether the function grows its stack as it runs: by an alloca whose
// count is not a constant, or that stands outside the entry block.
func (f *Function) HasDynamicAlloca() bool {
	if !strings.Contains(f.Body, "alloca ") {
		return false
	}
	entryEnd := len(f.Body)
	if at := branch.FindStringIndex(f.Body); at != nil {
		entryEnd = at[0]
	}
	for _, at := range alloca.FindAllStringIndex(f.Body, -1) {
		if at[0] > entryEnd || runTimeCount.MatchString(f.Body[at[0]:at[1]]) {
			return true
		}
	}
	return false
}
