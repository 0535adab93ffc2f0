package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// manualPage is what one page of the manual links to, and the anchors that it offers.
type manualPage struct{ links, anchors []string }

// notInAnchor matches what GitHub drops from a heading to make its anchor.
var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

func parseManualPage(source []byte) manualPage {
	var page manualPage
	seen := map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // it fails only if this does
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			title := strings.ToLower(string(node.Lines().Value(source)))
			anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-")
			repeats := seen[anchor]
			seen[anchor]++
			if repeats > 0 {
				anchor += "-" + strconv.Itoa(repeats)
			}
			page.anchors = append(page.anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return page
}

// manual is the checkout, and its pages by their paths in it.
type manual struct {
	checkout fs.FS
	pages    map[string]manualPage
}

func readManual(t *testing.T) manual {
	m := manual{checkout: os.DirFS("../.."), pages: map[string]manualPage{}}
	names, err := fs.Glob(m.checkout, "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	for _, name := range append(names, "README.md", "CHANGELOG.md") {
		source, err := fs.ReadFile(m.checkout, name)
		if err != nil {
			t.Fatal(err)
		}
		m.pages[name] = parseManualPage(source)
	}
	return m
}

func (m manual) wantTarget(t *testing.T, from, file, anchor string) {
	t.Helper()
	if _, err := fs.Stat(m.checkout, file); err != nil {
		t.Errorf("%s refers to %s, which is not there", from, file)
		return
	}
	if anchor != "" && !slices.Contains(m.pages[file].anchors, anchor) {
		t.Errorf("%s refers to %s#%s, but there is no such heading", from, file, anchor)
	}
}

func TestManualLinks(t *testing.T) {
	m := readManual(t)
	for name, page := range m.pages {
		for _, link := range page.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			if file == "" {
				file = path.Base(name)
			}
			m.wantTarget(t, name, path.Join(path.Dir(name), file), anchor)
		}
		if name != "README.md" && !slices.Contains(m.pages["README.md"].links, name) {
			t.Errorf("the README does not lead to %s", name)
		}
	}
}

// TestManualMentions checks the pages that messages, comments, scripts and examples send a reader to.
func TestManualMentions(t *testing.T) {
	m := readManual(t)
	mention := regexp.MustCompile(`\b(docs/[\w-]+\.md)(?:#([\w-]+))?`)
	sources := []string{"", ".go", ".sh", ".sql", ".yml", ".yaml", ".html", ".service", ".timer"}
	found := 0
	err := fs.WalkDir(m.checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, name) {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || !slices.Contains(sources, path.Ext(name)) {
			return nil
		}
		source, err := fs.ReadFile(m.checkout, name)
		for _, match := range mention.FindAllSubmatch(source, -1) {
			found++
			m.wantTarget(t, name, string(match[1]), string(match[2]))
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d mentions: %v", found, err)
	}
}
