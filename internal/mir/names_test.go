package mir

import (
	"strings"
	"testing"
)

func TestEveryLineOfTheTableIsFound(t *testing.T) {
	_, lines, _ := strings.Cut(factsText, "\n")
	for line := range strings.Lines(lines) {
		at := strings.LastIndexByte(line, '\t') + 1
		if rest, found := searchLines(factsText, line[:at]); !found || rest+"\n" != line[at:] {
			t.Fatalf("%q gives %q", line, rest)
		}
	}
	for _, prefix := range []string{"!", "opcode\tV_ADD\t", "opcode\t\t", "~"} {
		if rest, found := searchLines(factsText, prefix); found {
			t.Errorf("%q gives %q", prefix, rest)
		}
	}
}
