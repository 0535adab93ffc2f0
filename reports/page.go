package reports

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/occubench/occubench/internal/text"
)

const (
	screenWidth = 100
	columnGap   = "  "
	// roomyWidth bounds a name or reason where the width of a screen does not.
	roomyWidth = 120
)

// Printable makes text from users safe to print on one line of a terminal.
func Printable(s string) string { return text.Printable(s) }

// page builds a report for people, as plain text or Markdown. It escapes all
// that it is given, so its callers need not.
type page struct {
	markdown bool
	content  strings.Builder
	err      error
}

func newPage(f Format) *page { return &page{markdown: f == Markdown} }

func (p *page) escape(s string) string {
	if p.markdown {
		return text.Markdown(s)
	}
	return text.Printable(s)
}

// heading starts a section.
func (p *page) heading(format string, args ...any) {
	if p.content.Len() > 0 {
		p.content.WriteByte('\n')
	}
	s := p.escape(fmt.Sprintf(format, args...))
	if p.markdown {
		fmt.Fprintf(&p.content, "**%s**\n\n", s)
	} else {
		fmt.Fprintln(&p.content, text.Wrap(s, screenWidth))
	}
}

// line adds one statement.
func (p *page) line(format string, args ...any) {
	s := p.escape(fmt.Sprintf(format, args...))
	if p.markdown {
		fmt.Fprintln(&p.content, "-", s)
	} else {
		fmt.Fprintln(&p.content, text.Wrap(s, screenWidth))
	}
}

func (p *page) table(t table) {
	if !p.markdown {
		p.terminalTable(t)
		return
	}
	header := make([]string, len(t.columns))
	alignment := make(tw.Alignment, len(t.columns))
	for i, c := range t.columns {
		header[i], alignment[i] = p.escape(c.title), tw.AlignLeft
		if c.numeric {
			alignment[i] = tw.AlignRight
		}
	}
	rows := make([][]string, len(t.rows))
	for i, row := range t.rows {
		rows[i] = make([]string, len(row))
		for j, cell := range row {
			rows[i][j] = p.escape(cell)
		}
	}
	options := []tablewriter.Option{
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithAlignment(alignment),
		tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithRenderer(renderer.NewMarkdown()),
	}
	var rendered strings.Builder
	writer := tablewriter.NewTable(&rendered, options...)
	writer.Header(header)
	err := writer.Bulk(rows)
	if err == nil {
		err = writer.Render()
	}
	p.err = cmp.Or(p.err, err)
	for line := range strings.Lines(rendered.String()) {
		fmt.Fprintln(&p.content, strings.TrimRight(line, " \n"))
	}
}

func (p *page) writeTo(w io.Writer) error {
	if p.err != nil {
		return p.err
	}
	_, err := io.WriteString(w, p.content.String())
	return err
}
