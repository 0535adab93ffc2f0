package reports

import (
	"errors"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// reportOfText puts s wherever a report takes text from users.
func reportOfText(t testing.TB, s string) Report {
	failure := badRow(s, "fails", engine.Failed)
	failure.Reason = s
	base := runOf(waves(s, s, 8), waves(s, "fails", 8), waves(s, "accepted", 8), waves(s, "outgrown", 8), waves(s, "ignored", 8))
	head := runOf(waves(s, s, 4), failure, waves(s, "accepted", 4), waves(s, "outgrown", 2), waves(s, "ignored", 4),
		badRow("new", s, engine.Failed))
	base.Corpus, head.Corpus, head.Name, head.Source = s, s, s, record.Source{Commit: s, Subject: s}
	opts := verdict.Options{Rules: verdict.Rules{Ignore: []verdict.Ignore{{Function: "ignored", Reason: s}}}}
	opts.Span = verdict.Span{From: 1, To: 2}
	for _, name := range []string{"accepted", "outgrown"} {
		opts.Accepted = append(opts.Accepted, verdict.Acceptance{Target: "gfx906", File: s, Function: name, Metric: "occupancy", Base: 8, Head: 4,
			BaseRun: &base.Run, HeadRun: &head.Run, Place: verdict.Place{Span: opts.Span}, Reason: s, Author: s})
	}
	c, err := verdict.Compare(base, head, opts)
	if err != nil {
		t.Fatal(err)
	}
	return Report{
		Title: s, Comparisons: []*verdict.Comparison{c, c}, Problem: errors.New(s), NotChecked: []string{s}, Reproduce: []string{s},
		Examples:   []Example{{s, s, s, s, s, s}},
		Violations: []record.Violation{{Rule: s, Target: s, File: s, Function: s, Detail: s, Reproducer: s}},
	}
}

func renderGFM(t testing.TB, markdown string) string {
	var out strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	htmlTag      = regexp.MustCompile(`<[^\s>]*`)
	preformatted = regexp.MustCompile(`(?s)<pre>.*?</pre>`)
	notification = regexp.MustCompile(`(?i)@\w|#\d|gh-\d|://|www\.`)
)

// tagsOf lists a page's elements, but not the lines inside a block of code.
func tagsOf(page string) string {
	return strings.Join(htmlTag.FindAllString(strings.NewReplacer("<span", "", "</span", "").Replace(page), -1), "")
}

func FuzzReportTextStaysText(f *testing.F) {
	for _, s := range []string{
		"@everyone", "#12 GH-12 a/b#12", "https://example.com www.example.com a@example.com", "[x](y) ![x](y) [^1]", "[x]: y",
		"<img src=x onerror=y>", "</details></summary></code></pre></style></title>", "<!-- x", `"><script>x</script>`, "&#64;x &commat;x",
		"```\n# x\n```", "x\n````\n@x", "~~~", "`x`", "a|b", `a\|b`, `x\`, "**x** _x_ ~~x~~ $x$", "__x__", "# x", "x #", "> x", "- x", "+ x", "1. x", "1) x", "---", "===",
		"    x", "[ ] x", "x\r\n\r\n| a |\n|---|", "\x1b[2J\u202e\xff",
	} {
		f.Add(s)
	}
	plain := reportOfText(f, "x")
	wantMarkdown, wantHTML := tagsOf(renderGFM(f, plain.Markdown(1<<20))), tagsOf(printReport(f, HTML, plain))
	f.Fuzz(func(t *testing.T, s string) {
		if strings.TrimSpace(s) == "" || strings.Contains("fails accepted outgrown ignored", s) {
			t.Skip("this changes what there is to report")
		}
		r := reportOfText(t, s)
		page := renderGFM(t, r.Markdown(1<<20))
		if tagsOf(page) != wantMarkdown {
			t.Errorf("the Markdown has other elements:\n%s", page)
		}
		// GitHub looks for these in the rendered text, except in code.
		if found := notification.FindString(html.UnescapeString(preformatted.ReplaceAllString(page, ""))); found != "" {
			t.Errorf("%q gets through:\n%s", found, page)
		}
		if page := printReport(t, HTML, r); tagsOf(page) != wantHTML {
			t.Errorf("the HTML has other elements:\n%s", page)
		}
		if got := printReport(t, Table, r); strings.ContainsAny(got, "\x1b\r\u202e") {
			t.Errorf("the terminal gets controls:\n%q", got)
		}
	})
}

func TestReportLinksOnlyToWebPages(t *testing.T) {
	for link, want := range map[string]string{
		"https://user:secret@ci.example/a?b=c) @d": `<a href="https://ci.example/a?b=c%29%20@d"`,
		"javascript:alert(1)":                      "",
		"":                                         "",
	} {
		r := Report{Link: link}
		for _, page := range []string{renderGFM(t, r.Markdown(1000)), printReport(t, HTML, r)} {
			if got := regexp.MustCompile(`<a href="[^"]*"`).FindString(page); got != want {
				t.Errorf("%q gives %q, want %q", link, got, want)
			}
		}
	}
}

func TestHTMLLoadsNothing(t *testing.T) {
	page := printReport(t, HTML, reportOfText(t, "x"))
	wantText(t, page, "default-src 'none'", "prefers-color-scheme: dark")
	if found := regexp.MustCompile(`src=|href=|url\(|@import|<script`).FindString(page); found != "" {
		t.Errorf("the page has %q", found)
	}
}
