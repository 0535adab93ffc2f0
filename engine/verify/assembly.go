package verify

// This file reads the text of inline assembly, to tell what it leaves in flight.
//
//	global_load_dword $0, $1, off    starts an access on the counter of vector loads
//	s_waitcnt vmcnt(0)               drains that counter, so the statement leaves nothing
//
// Only straight code of loads, arithmetic and waits for zero is followed. A label, a branch, a
// directive, a store or any other word makes the whole text opaque, and an opaque text drains nothing.

import (
	"regexp"
	"strings"
)

// counters is a set of the counters of accesses in flight.
type counters uint8

const (
	vectorLoads counters = 1 << iota
	ldsAccesses
	scalarLoads
	someCounter // of an opaque text; no wait is known to drain it
)

// assembly is what a statement of inline assembly does, taken as a whole.
type assembly struct {
	drains   counters // it waits until these are zero
	leaves   counters // it ends with accesses on these in flight
	computes bool     // it may do more than load and wait
}

// These match a whole line, in lower case, with single spaces and without its comment.
var (
	accessLines = []struct {
		pattern *regexp.Regexp
		counters
	}{
		{regexp.MustCompile(`^(global|scratch|t?buffer)_load_\w+ `), vectorLoads},
		{regexp.MustCompile(`^(global|buffer)_atomic_\w+ .* (glc|sc0|th:th_atomic_return)\b`), vectorLoads},
		{regexp.MustCompile(`^flat_load_\w+ `), vectorLoads | ldsAccesses},
		{regexp.MustCompile(`^ds_(read|load|b?permute|swizzle)\w+ `), ldsAccesses},
		{regexp.MustCompile(`^s_((buffer_)?load_\w+|mem(real)?time) `), scalarLoads},
	}
	waitLines = []struct {
		pattern *regexp.Regexp
		counters
	}{
		{regexp.MustCompile(`^s_waitcnt (0$|.*\bvmcnt\(0\))|^s_wait_loadcnt(_dscnt)? (0x)?0$`), vectorLoads},
		{regexp.MustCompile(`^s_waitcnt (0$|.*\blgkmcnt\(0\))|^s_wait_(loadcnt_)?dscnt (0x)?0$`), ldsAccesses},
		{regexp.MustCompile(`^s_waitcnt (0$|.*\blgkmcnt\(0\))|^s_wait_kmcnt (0x)?0$`), scalarLoads},
	}
	idleLine       = regexp.MustCompile(`^(s_wait\w+|[sv]_nop)( |$)`)
	arithmeticLine = regexp.MustCompile(`^(v_\w+|s_(mov|add|addc|sub|mul|and|or|xor|lshl|lshr)_\w+) `)

	unescape = strings.NewReplacer(`\0a`, "\n", `\0d`, "\n", `\09`, " ", "//", ";")
)

// readAssembly takes the result of assemblyText.
func readAssembly(text string) (a assembly) {
	if text == "" {
		return a
	}
	opaque := assembly{computes: true}
	if containsAny(text, "load", "store", "atomic", "ds_", "image_", "buffer_", "s_mem", "_rtn") {
		opaque.leaves = someCounter
	}
	for line := range strings.Lines(unescape.Replace(text)) {
		code, _, _ := strings.Cut(line, ";")
		if !a.follow(strings.Join(strings.Fields(code), " ")) {
			return opaque
		}
	}
	return a
}

// follow adds a line, and reports whether it is understood.
func (a *assembly) follow(line string) bool {
	switch {
	case line == "":
		return true
	case containsAny(line, "/*", "#", `\`, "lds"):
		return false
	case arithmeticLine.MatchString(line):
		a.computes = true
		return true
	}
	for _, access := range accessLines {
		if access.pattern.MatchString(line) {
			a.leaves |= access.counters
			return true
		}
	}
	for _, wait := range waitLines {
		if wait.pattern.MatchString(line) {
			a.drains, a.leaves = a.drains|wait.counters, a.leaves&^wait.counters
		}
	}
	return idleLine.MatchString(line)
}
