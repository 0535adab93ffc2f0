package reports

import "testing"

func TestLongTableIsLikeAnyOther(t *testing.T) {
	tab := table{columns: append(textColumns("kernel"), append(numberColumns("waves"), textColumns("next")...)...), captions: map[int]string{1: "lib\x1b.so"}}
	tab.add("  核", "≤8", "vgprs 72→64")
	tab.add(`  a\b`+"\n", "1000000")
	long, usual := newPage(Table), newPage(Table)
	long.longTable(tab)
	usual.table(tab)
	if long.content.String() != usual.content.String() {
		t.Errorf("got\n%swant\n%s", long.content.String(), usual.content.String())
	}
}
