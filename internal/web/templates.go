package web

import (
	"bytes"
	"cmp"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

// templates are parsed at first use, so that other commands do not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text":      reports.Printable,
		"demangled": demangled,
		"function":  func(name string) string { return cmp.Or(reports.ShortenFunction(name, 56), "(whole file)") },
		"path":      func(path string) string { return reports.ShortenPath(path, 44) },
		"file":      func(path string) string { return reports.ShortenPath(path, widestFile) },
		"breakable": breakable,
		"gap":       reports.DescribeGap,
		"revision":  reports.RevisionLabel,
		"loss":      reports.WordRegression,
		"day":       func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
		"minute":    func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") },
		"words":     func(name string) string { return strings.ReplaceAll(name, "_", " ") },
		"list":      func(items []string) string { return reports.Printable(strings.Join(items, ", ")) },
		"lines":     func(s string) []string { return strings.Split(strings.TrimSpace(s), "\n") },
		"count":     count,
		"figure":    reports.Figure,
		"underived": func() string { return underived },

		"runAt":         runAddress,
		"comparisonAt":  comparisonAddress,
		"functionAt":    functionAddress,
		"between":       func(base, head int64, a address) address { return a.between(base, head) },
		"in":            func(line record.Line, a address) address { return a.in(line) },
		"seriesAt":      func(line record.Line) address { return at("/series").in(line) },
		"regressionsAt": func(line record.Line) address { return at("/regressions").in(line) },
	}).ParseFS(files, "templates/*.html"))
})

// widestFile leaves a Triton entry whole. Its file spells out the options and tile shapes that tell it from its siblings.
const widestFile = 160

// lineBreaks lets a line end between the parts of a path or of a list of options, and before an arrow.
var lineBreaks = strings.NewReplacer("/", "/<wbr>", ",", ",<wbr>", "→", "<wbr>→")

func breakable(text string) template.HTML {
	return template.HTML(lineBreaks.Replace(template.HTMLEscapeString(text)))
}

func demangled(name string) string { return reports.ShortenFunction(name, 1<<20) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// toneOf is the class for a change of a metric.
func toneOf(m engine.Metric, difference float64) string {
	switch gain := difference * float64(m.Info().Direction); {
	case gain > 0:
		return "good"
	case gain < 0:
		return "bad"
	}
	return ""
}

// printed returns what a command prints, so that the page's JSON has the same fields.
func printed(write func(io.Writer) error) ([]byte, error) {
	var out bytes.Buffer
	err := write(&out)
	return out.Bytes(), err
}

// runList is encoded as by bench runs.
type runList []record.RunSummary

func (l runList) MarshalJSON() ([]byte, error) {
	return printed(func(w io.Writer) error { return reports.WriteRuns(w, reports.JSON, l) })
}

// oneRun is encoded as an item of a runList.
type oneRun struct{ record.RunSummary }

func (r oneRun) MarshalJSON() ([]byte, error) {
	list, err := runList{r.RunSummary}.MarshalJSON()
	return bytes.Trim(list, "[] \n"), err
}

// lineName is a line with the field names of bench trend.
type lineName struct {
	Series string       `json:"series"`
	Corpus string       `json:"corpus"`
	Depth  engine.Depth `json:"depth"`
}

// Line converts it back.
func (l lineName) Line() record.Line { return record.Line(l) }
