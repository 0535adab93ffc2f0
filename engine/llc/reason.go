package llc

import (
	"regexp"
	"strings"
)

// A reason is stored, exported and compared, so two runs of one engine on one input must give the
// same. llc's messages hold things that change with every process. Each is replaced by a fixed
// word, and the rest, which names the cause, is left as it is.
var changingParts = []struct {
	pattern *regexp.Regexp
	fixed   string
}{
	// Release builds name a node of the selection DAG by its address, and other builds by a number.
	{regexp.MustCompile(`(Cannot select: )(?:0x[0-9a-f]+|t\d+): `), "$1"},
	// Linux puts the heap, libraries and stacks at 11 or 12 digits, or 7 or 8 for the heap of a
	// program with a fixed address. Constants are as long as that, so the short ones count only
	// where a node or an operand stands. Floating-point constants have 16 digits in capitals.
	{regexp.MustCompile(`\b0x(?:0000)?[0-9a-f]{11,12}\b`), "<address>"},
	{regexp.MustCompile(`\b0x[0-9a-f]{7,8}(: \w+(?:,\w+)* = )`), "<address>$1"},
	{regexp.MustCompile(`==\d+==`), "==<pid>=="}, // a sanitizer's
	{regexp.MustCompile(`(?i)\b(pid|tid|process|thread|lwp)([ =:#]+)(?:0x[0-9a-f]+|T?\d+)\b`), "$1$2<id>"},
	{regexp.MustCompile(`(: line \d+:) +\d+ ([A-Z])`), "$1 <pid> $2"}, // a shell's, on a child that was killed
	// The names that mktemp(1) and LLVM's createTemporaryFile make up.
	{regexp.MustCompile(`\btmp\.[A-Za-z0-9]{10}\b`), "tmp.<random>"},
	{regexp.MustCompile(`(<tmp>/[^\s/]*-)[0-9a-f]{6}\b`), "$1<random>"},
}

var (
	selectionFailure = regexp.MustCompile(`Cannot select: .*`)
	shortAddress     = regexp.MustCompile(`( |, )0x[0-9a-f]{6,8}\b`)
)

// steady returns a line of llc's without what differs from run to run.
func steady(line string) string {
	for _, part := range changingParts {
		line = part.pattern.ReplaceAllString(line, part.fixed)
	}
	// A node prints its constants in decimal, so there every hexadecimal operand is an address.
	return selectionFailure.ReplaceAllStringFunc(line, func(node string) string {
		return shortAddress.ReplaceAllString(node, "$1<address>")
	})
}

// withoutScratchPaths replaces the job's own files, whose folder is new each time.
func (j *job) withoutScratchPaths(stderr string) string {
	stderr = strings.ReplaceAll(stderr, j.path, "<input>")
	return strings.ReplaceAll(stderr, j.dir, "<tmp>")
}

// stackDumpLine matches what LLVM's signal handler prints, which names no cause.
var stackDumpLine = regexp.MustCompile(`^(PLEASE |Stack dump|\d+\.\t|\d+ +\S+ +0x[0-9a-f]+|\S+\(\S*\+0x[0-9a-f]+\) ?\[0x|=+$)`)
