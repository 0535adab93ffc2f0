package document

import (
	"html/template"
	"strings"
)

// SectionsHTML sets the sections and the next steps alone, as cards for a page that has the stylesheet.
func (d Document) SectionsHTML() (string, error) {
	var b strings.Builder
	err := fragment.Execute(&b, d)
	return b.String(), err
}

var fragment = template.Must(page.New("fragment").Parse(`
{{- range .Sections}}<details class="card"{{if not .Folded}} open{{end}}><summary>{{template "title" .}}</summary>{{template "section" .}}</details>
{{end}}
{{- with .Steps}}<details class="card"><summary>Commands</summary>{{range .}}{{template "code" .}}{{end}}</details>{{end}}`))
