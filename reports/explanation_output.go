package reports

import (
	"fmt"
	"html"
	"strings"

	"github.com/occubench/occubench/internal/chart"
	"github.com/occubench/occubench/internal/text"
)

// explanationOutput is a medium for explanations. It escapes all that it is given.
type explanationOutput interface {
	heading(format string, args ...any)
	line(format string, args ...any)
	table(table)
	spacedTable(table)                // one that follows a line
	after(format string, args ...any) // a line that follows a table
	code(language string, lines []string)
	chart(draw func(points int) chart.Chart)
}

// explanationText is for a terminal or Markdown.
type explanationText struct{ *page }

func (p explanationText) spacedTable(t table) {
	p.content.WriteByte('\n')
	p.table(t)
}

func (p explanationText) after(format string, args ...any) {
	if p.markdown {
		p.content.WriteByte('\n')
	}
	p.line(format, args...)
}

func (p explanationText) code(language string, lines []string) {
	printable := make([]string, len(lines))
	for i, line := range lines {
		printable[i] = text.Printable(line)
	}
	if p.markdown {
		p.content.WriteString(text.Fence(language, printable))
		return
	}
	for _, line := range printable {
		fmt.Fprintln(&p.content, line)
	}
}

func (p explanationText) chart(draw func(points int) chart.Chart) {
	const width, height, margin = 90, 14, 6
	p.code("text", strings.Split(strings.TrimSuffix(draw(width-margin).Text(width, height), "\n"), "\n"))
}

// HTML returns the explanation as one escaped element of the class "explanation". It needs
// no script or style sheet, and has no style attribute. A diff's lines are del and ins elements.
func (e Explanation) HTML(all bool) string {
	out := &explanationHTML{}
	explainer{&e, out, all}.write()
	return "<section class=\"explanation\">\n" + out.String() + "</section>\n"
}

type explanationHTML struct{ strings.Builder }

func (h *explanationHTML) element(tag, attributes, content string) {
	fmt.Fprintf(h, "<%s%s>%s</%[1]s>", tag, attributes, html.EscapeString(text.Printable(content)))
}

func (h *explanationHTML) heading(format string, args ...any) {
	tag := "h4"
	if h.Len() == 0 {
		tag = "h3"
	}
	h.element(tag, "", fmt.Sprintf(format, args...))
	h.WriteByte('\n')
}

func (h *explanationHTML) line(format string, args ...any) {
	h.element("p", "", fmt.Sprintf(format, args...))
	h.WriteByte('\n')
}

func (h *explanationHTML) after(format string, args ...any) { h.line(format, args...) }
func (h *explanationHTML) spacedTable(t table)              { h.table(t) }

func (h *explanationHTML) table(t table) {
	row := func(tag string, cell func(i int) string) {
		h.WriteString("<tr>")
		for i, c := range t.columns {
			align := ` align="left"`
			if c.numeric {
				align = ` align="right" class="number"`
			}
			h.element(tag, align, cell(i))
		}
		h.WriteString("</tr>\n")
	}
	h.WriteString(`<table cellpadding="4">` + "\n")
	row("th", func(i int) string { return t.columns[i].title })
	for _, cells := range t.rows {
		row("td", func(i int) string { return cells[i] })
	}
	h.WriteString("</table>\n")
}

func (h *explanationHTML) code(language string, lines []string) {
	fmt.Fprintf(h, `<pre class="%s">`, language)
	for _, line := range lines {
		tag := "span"
		if language == "diff" && line[0] == '-' {
			tag = "del"
		} else if language == "diff" && line[0] == '+' {
			tag = "ins"
		}
		h.element(tag, "", line)
		h.WriteByte('\n')
	}
	h.WriteString("</pre>\n")
}

func (h *explanationHTML) chart(draw func(points int) chart.Chart) {
	const width, height = 760, 300
	h.WriteString(draw(width/2).SVG(width, height))
}
