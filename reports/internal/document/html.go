package document

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/occubench/occubench/internal/text"
)

//go:embed document.html
var source string

// CSS is a stylesheet for light and dark screens. It loads nothing else.
//
//go:embed style.css
var CSS string

var page = template.Must(template.New("document").Funcs(template.FuncMap{
	"stylesheet": func() template.CSS { return template.CSS(CSS) },
	"address":    Document.address,
	"printable":  text.Printable,
	"top":        Table.top,
	"rest":       Table.rest,
	"diffTone":   diffTone,
}).Parse(source))

// WriteHTML sets the document as one page that loads nothing else.
func (d Document) WriteHTML(w io.Writer) error { return page.Execute(w, d) }

func diffTone(line string) string {
	switch {
	case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "+++"), strings.HasPrefix(line, "---"), strings.HasPrefix(line, "…"):
		return string(Muted)
	case strings.HasPrefix(line, "+"):
		return "added"
	case strings.HasPrefix(line, "-"):
		return "removed"
	}
	return ""
}
