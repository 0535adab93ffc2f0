package sheet

import (
	"strings"
	"testing"
)

func FuzzGuard(f *testing.F) {
	for _, s := range []string{"", "plain", "=1+1", "+a", "-a", "@a", "\t=a", "'=a", "''", "'a", " a ", "a '", " ", "' '"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		guarded := Guard(s)
		if strings.IndexAny(guarded, "=+-@\t\r") == 0 || Unguard(strings.TrimSpace(guarded)) != s {
			t.Errorf("Guard(%q) = %q", s, guarded)
		}
	})
}

func TestParseCount(t *testing.T) {
	for cell, want := range map[string]int64{"0": 0, "007": 7, "8.0": 8, "8,00": 8, "0.000": 0, "1024.000": 1024, "5E+00": 5, "1.2800e+02": 128} {
		if got, err := ParseCount(cell); got != want || err != nil {
			t.Errorf("ParseCount(%q) = %d, %v", cell, got, err)
		}
	}
	for cell, want := range map[string]string{
		"1.000": "ambiguous", "1,024": "ambiguous", "1 024": "ambiguous", "1,024.00": "ambiguous",
		"-1": "negative", "8.5": "whole", "1.05E+06": "whole", "1.25E+01": "whole", "0x10": "whole", "8%": "whole",
		"99999999999999999999": "too large",
	} {
		if _, err := ParseCount(cell); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseCount(%q): got %v, want %q", cell, err, want)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	_, err := NewReader(strings.NewReader(strings.Repeat("a\n", 1<<20)), 1<<20, []string{"a"})
	if err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v", err)
	}
}
