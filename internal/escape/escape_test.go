package escape

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

var awkward = []string{
	"", "plain", "=1+1", "+a", "-a", "@a", "\t=a", "'=a", "''", "'a", " a ", "a '", " ", "' '", "\xe9\x00", "a\r\nb",
	"␛", "␛41", "\ufffd", "\ufffd41", "a;=b", "a\t\"@b", "＝a", ";＝a",
}

var unsafeCell = regexp.MustCompile(`^[\t\r]|(^|[;\t\r\n]"*)[=+@＝-]|\r\n|\x00`)

func FuzzCell(f *testing.F) {
	for _, s := range awkward {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		cell := Cell(s)
		if unsafeCell.MatchString(cell) || !utf8.ValidString(cell) || FromCell(strings.TrimSpace(cell)) != s {
			t.Errorf("Cell(%q) = %q", s, cell)
		}
	})
}

func FuzzColumn(f *testing.F) {
	for _, s := range awkward {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		column := Column(s)
		if strings.Contains(column, "\x00") || !utf8.ValidString(column) || FromColumn(column) != s {
			t.Errorf("Column(%q) = %q", s, column)
		}
	})
}

// Databases and exports hold these spellings.
func TestSpellingsStay(t *testing.T) {
	for _, c := range [][2]string{
		{Column("é\x00\xe9\ufffd"), "é\ufffd00\ufffde9\ufffdef\ufffdbf\ufffdbd"},
		{Cell("=é\x00␛\ufffd;\"=\r\n"), "'=é␛00␛e2␛90␛9b\ufffd;\"␛3d␛0d\n'"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
