package reports

import (
	"bytes"
	"strings"

	"github.com/occubench/occubench/internal/text"
)

// terminalTable pads the cells itself, since for the 80,000 kernels of a library, package tablewriter takes longer than all the rest of the work.
func (p *page) terminalTable(t table) {
	header := make([]string, len(t.columns))
	widths := make([]int, len(t.columns))
	for i, c := range t.columns {
		header[i], widths[i] = c.title, text.Width(c.title)
	}
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], text.Width(text.Printable(cell)))
		}
	}
	var line []byte
	write := func(row []string) {
		line = line[:0]
		for i, cell := range row {
			shown := text.Printable(cell)
			padding := strings.Repeat(" ", widths[i]-text.Width(shown))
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
