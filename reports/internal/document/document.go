// Package document sets one outline of a report as Markdown or as HTML.
// All text in an outline is taken literally, wherever it came from.
package document

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Tone says whether something is good or bad news. It is a class of the stylesheet.
type Tone string

const (
	Plain   Tone = ""
	Bad     Tone = "bad"
	Good    Tone = "good"
	Caution Tone = "caution"
	Muted   Tone = "muted"
)

// Document is a report in outline.
type Document struct {
	Title    string
	Verdict  string
	Grounds  string
	Tone     Tone
	Coverage []string
	Facts    []string
	Warnings []string
	Sections []Section
	Steps    []Code // what to do next, most important first
	Link     string
}

// Section is a titled part of a document.
type Section struct {
	Title   string
	Subject string // a name that follows the title
	Folded  bool   // it is secondary
	Notes   []string
	Table   Table
	Code    []Code
	LeftOut int // rows, notes or blocks of code
}

// Table has rows as long as its columns.
type Table struct {
	Columns []Column
	Rows    [][]Cell
	Visible int // if not 0, the rows after these are folded away
}

// Column heads cells of one kind.
type Column struct {
	Title string
	Kind  Kind
}

// Kind says how the cells of a column are set. It is a class of the stylesheet.
type Kind string

const (
	Words  Kind = "words"
	Name   Kind = "name"
	Number Kind = "number"
)

// Cell is one value.
type Cell struct {
	Text  string
	Whole string // what Text is short for, if anything
	Tone  Tone
}

// Code is a diff, or commands.
type Code struct {
	Names   []string // what it is about
	Caption string
	IsDiff  bool
	Lines   []string // printable
}

// Columns makes columns of one kind.
func Columns(kind Kind, titles ...string) []Column {
	columns := make([]Column, len(titles))
	for i, title := range titles {
		columns[i] = Column{title, kind}
	}
	return columns
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// part returns some of the rows, without the columns in which none of them has text.
func (t Table) part(rows [][]Cell) Table {
	part := Table{Rows: make([][]Cell, len(rows))}
	for i, column := range t.Columns {
		if slices.ContainsFunc(rows, func(row []Cell) bool { return row[i].Text != "" }) {
			part.Columns = append(part.Columns, column)
			for j, row := range rows {
				part.Rows[j] = append(part.Rows[j], row[i])
			}
		}
	}
	return part
}

func (t Table) shown() int { return min(cmp.Or(t.Visible, len(t.Rows)), len(t.Rows)) }

// top is what is shown at once, and rest what is folded away.
func (t Table) top() Table  { return t.part(t.Rows[:t.shown()]) }
func (t Table) rest() Table { return t.part(t.Rows[t.shown():]) }

// address returns the link if it is to a web page, with nothing in it that could end it.
func (d Document) address() string {
	u, err := url.Parse(d.Link)
	isWebPage := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
	if !isWebPage {
		return ""
	}
	u.User = nil
	var b strings.Builder
	for _, c := range []byte(u.String()) {
		if c <= ' ' || strings.IndexByte("<>()\"'\\`", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
