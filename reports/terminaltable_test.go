package reports

import "testing"

func TestTerminalTableAlignsWhatIsShown(t *testing.T) {
	tab := table{columns: append(textColumns("kernel"), append(numberColumns("waves"), textColumns("next")...)...), captions: map[int]string{1: "lib\x1b.so"}}
	tab.add("  核", "≤8", "vgprs 72→64")
	tab.add(`  a\b`+"\n", "1000000")
	p := newPage(Table)
	p.table(tab)
	const want = `kernel     waves  next
  核          ≤8  vgprs 72→64
lib\x1b.so
  a\b\n  1000000
`
	if got := p.content.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
