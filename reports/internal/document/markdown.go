package document

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/occubench/occubench/internal/text"
)

// longestLine bounds a sentence, so that no single one can crowd out the rest.
const longestLine = 1000

var marks = map[Tone]string{Bad: "❌ ", Good: "✅ ", Caution: "⚠️ "}

// Markdown sets the document for GitHub.
func (d Document) Markdown() string {
	blocks := []string{d.heading(), d.grounds(), list("", d.Coverage) + list("", d.Facts) + list("**Warning:** ", d.Warnings)}
	for _, s := range d.Sections {
		blocks = append(blocks, s.markdown())
	}
	for _, step := range d.Steps {
		blocks = append(blocks, step.markdown())
	}
	return join(append(blocks, d.link())...)
}

// Essentials sets as much of the verdict, the coverage and the first step as fits in limit bytes.
func (d Document) Essentials(limit int) string {
	d.Title = ""
	blocks := []string{d.heading(), d.grounds(), list("", d.Coverage), "", "_The rest was left out for lack of room._\n", d.link()}
	const heading, grounds, coverage, step, notice, link = 0, 1, 2, 3, 4, 5
	if len(d.Steps) > 0 {
		blocks[step] = d.Steps[0].markdown()
	}
	// Blocks are taken in order of importance, and keep their places.
	kept := make([]string, len(blocks))
	for _, i := range []int{heading, step, coverage, notice, grounds, link} {
		kept[i] = blocks[i]
		if len(join(kept...)) <= limit {
			continue
		}
		kept[i] = ""
		if i == heading {
			break
		}
	}
	return join(kept...)
}

// join puts a blank line between blocks, each of which is empty or ends its last line.
func join(blocks ...string) string {
	var b strings.Builder
	for _, block := range blocks {
		if block != "" && b.Len() > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(block)
	}
	return b.String()
}

// blockMarker is what would start a list, a rule or an underline at the start of a line.
var blockMarker = regexp.MustCompile(`^(\d*)([-+=]|\b[.)])`)

func sentence(s string) string {
	return blockMarker.ReplaceAllString(text.Markdown(strings.TrimSpace(text.Clip(s, longestLine))), `$1\$2`)
}

func list(prefix string, items []string) string {
	var b strings.Builder
	for _, item := range items {
		b.WriteString("- " + prefix + sentence(item) + "\n")
	}
	return b.String()
}

func (d Document) heading() string {
	title := ""
	if d.Title != "" {
		title = sentence(d.Title) + " · "
	}
	return "### " + marks[d.Tone] + title + sentence(d.Verdict) + "\n"
}

func (d Document) grounds() string { return sentence(d.Grounds) + "\n" }

func (d Document) link() string {
	if address := d.address(); address != "" {
		return "[Full report](" + address + ")\n"
	}
	return ""
}

func fold(summary, body string) string {
	return join("<details><summary>"+summary+"</summary>\n", body, "</details>\n")
}

func (s Section) markdown() string {
	top, rest := s.Table.top(), s.Table.rest()
	blocks := []string{top.markdown()}
	if len(rest.Rows) > 0 {
		blocks = append(blocks, fold(fmt.Sprint(len(rest.Rows), " more"), rest.markdown()))
	}
	blocks = append(blocks, list("", s.Notes))
	if len(s.Notes) == 1 {
		blocks[len(blocks)-1] = sentence(s.Notes[0]) + "\n"
	}
	for _, code := range s.Code {
		blocks = append(blocks, code.markdown())
	}
	if s.LeftOut > 0 {
		blocks = append(blocks, fmt.Sprintf("_%d more left out._\n", s.LeftOut))
	}
	subject := text.Clip(s.Subject, longestLine)
	if !s.Folded {
		return join(strings.TrimSpace("#### "+sentence(s.Title)+" "+text.MarkdownCode(subject))+"\n", join(blocks...))
	}
	// A summary is HTML, where Markdown's escapes would show.
	summary := text.GitHubHTML(s.Title)
	if subject != "" {
		summary += " <code>" + text.GitHubHTML(subject) + "</code>"
	}
	return fold(summary, join(blocks...))
}

func (t Table) markdown() string {
	if len(t.Rows) == 0 {
		return ""
	}
	var b strings.Builder
	rule := "|"
	for _, column := range t.Columns {
		b.WriteString("| " + text.Markdown(column.Title) + " ")
		if column.Kind == Number {
			rule += "--:|"
		} else {
			rule += ":--|"
		}
	}
	b.WriteString("|\n" + rule + "\n")
	for _, row := range t.Rows {
		for i, cell := range row {
			b.WriteString("| " + cell.markdown(t.Columns[i].Kind) + " ")
		}
		b.WriteString("|\n")
	}
	return b.String()
}

func (c Cell) markdown(kind Kind) string {
	switch {
	case kind == Name && c.Tone != Muted:
		return text.MarkdownCode(c.Text)
	case c.Text != "" && (c.Tone == Bad || c.Tone == Good):
		return "**" + text.Markdown(c.Text) + "**"
	}
	return text.Markdown(c.Text)
}

func (c Code) markdown() string {
	var names []string
	for _, name := range c.Names {
		names = append(names, text.MarkdownCode(name))
	}
	var about, caption, body string
	if len(names) > 0 {
		about = "Function " + strings.Join(names, " · ") + "\n"
	}
	if c.Caption != "" {
		caption = sentence(c.Caption) + "\n"
	}
	switch {
	case len(c.Lines) == 0:
	case c.IsDiff:
		body = fold("Diff", text.Fence("diff", c.Lines))
	default:
		body = text.Fence("sh", c.Lines)
	}
	return join(about, caption, body)
}
