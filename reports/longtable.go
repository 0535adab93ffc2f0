package reports

import (
	"bytes"
	"strings"

	"github.com/occubench/occubench/internal/text"
)

// longTable prints what [page.table] does. On a terminal it lays the table out itself, since for the
// 80,000 kernels of a library, package tablewriter takes longer than all the rest of the work.
func (p *page) longTable(t table) {
	if p.markdown {
		p.table(t)
		return
	}
	header := make([]string, len(t.columns))
	widths := make([]int, len(t.columns))
	for i, c := range t.columns {
		header[i], widths[i] = c.title, text.Width(c.title)
	}
	for _, row := range t.rows {
		for i, cell := range row {
			_, width := showCell(cell)
			widths[i] = max(widths[i], width)
		}
	}
	var line []byte
	write := func(row []string) {
		line = line[:0]
		for i, cell := range row {
			shown, width := showCell(cell)
			padding := strings.Repeat(" ", widths[i]-width)
			if t.columns[i].numeric {
				line = append(append(line, padding...), shown...)
			} else {
				line = append(append(line, shown...), padding...)
			}
			line = append(line, columnGap...)
		}
		p.content.Write(append(bytes.TrimRight(line, " "), '\n'))
	}
	write(header)
	for i, row := range t.rows {
		if caption, found := t.captions[i]; found {
			p.content.WriteString(p.escape(caption) + "\n")
		}
		write(row)
	}
}

// showCell makes a cell printable, and measures it. Nearly all cells are plain numbers.
func showCell(cell string) (shown string, width int) {
	if !strings.ContainsFunc(cell, func(r rune) bool { return r < ' ' || r > '~' }) {
		return cell, len(cell)
	}
	shown = text.Printable(cell)
	return shown, text.Width(shown)
}
