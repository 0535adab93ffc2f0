package exchange

import (
	"io"
	"strings"
	"testing"
)

func TestParseCount(t *testing.T) {
	for cell, want := range map[string]int64{"0": 0, "007": 7, "8.0": 8, "8,00": 8, "0.000": 0, "1024.000": 1024, "5E+00": 5, "1.2800e+02": 128} {
		if got, err := parseCount(cell); got != want || err != nil {
			t.Errorf("parseCount(%q) = %d, %v", cell, got, err)
		}
	}
	for cell, want := range map[string]string{
		"1.000": "ambiguous", "1,024": "ambiguous", "1 024": "ambiguous", "1,024.00": "ambiguous",
		"-1": "negative", "8.5": "whole", "1.05E+06": "whole", "1.25E+01": "whole", "0x10": "whole", "8%": "whole",
		"99999999999999999999": "too large",
	} {
		if _, err := parseCount(cell); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("parseCount(%q): got %v, want %q", cell, err, want)
		}
	}
}

// endless repeats a text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e)+1)), nil
}

func TestLimits(t *testing.T) {
	for want, rows := range map[string]io.Reader{
		"larger than the limit of 4 MiB":                    endless(strings.Repeat("x", 99) + "\n"),
		"limit of 100000 lines":                             endless("x\r"),
		"line 3: the row is longer than the limit of 1 MiB": endless("\x00"),
		"line 3: the row is longer than the limit of 1 MiB; is a closing quote": io.MultiReader(
			strings.NewReader(`"`), io.LimitReader(endless(strings.Repeat("x", 99)+"\n"), 2<<20)),
		"EOF": strings.NewReader(strings.Repeat(strings.Repeat("x", longestRow-1)+"\n", 3)),
	} {
		r, err := openSheet(io.MultiReader(strings.NewReader("a\n1\n"), rows), limits{bytes: 4 << 20, lines: 100_000}, []string{"a"})
		for err == nil {
			_, err = r.next()
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
