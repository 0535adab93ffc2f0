package web

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/explain"
)

const pageSize = 100

// pager is a place in a long list.
type pager struct {
	Page  int `json:"page"`
	Pages int `json:"pages"`
	Total int `json:"total"`

	here address
}

func (r *request) pager(total int) pager {
	return pager{Page: r.positive("page", 1), Pages: max(1, (total+pageSize-1)/pageSize), Total: total, here: r.address}
}

// First and Last number the page's rows from 1.
func (p pager) First() int { return min((p.Page-1)*pageSize, p.Total) + 1 }
func (p pager) Last() int  { return min(p.Page*pageSize, p.Total) }

// Links lead to the other pages that are worth offering.
func (p pager) Links() (links []choice) {
	for _, to := range []struct {
		label string
		page  int
	}{{"first", 1}, {"previous", p.Page - 1}, {"next", p.Page + 1}, {"last", p.Pages}} {
		if to.page != p.Page && 1 <= to.page && to.page <= p.Pages {
			links = append(links, choice{Label: to.label, Link: p.here.With("page", strconv.Itoa(to.page))})
		}
	}
	return links
}

// column is a way to sort rows.
type column[T any] struct {
	key        string
	compare    func(a, b *T) int
	known      func(*T) bool // nil for all; the other rows go last either way
	numeric    bool
	descending bool // at the first click
	hidden     bool
}

func textColumn[T any](key string, of func(*T) string) column[T] {
	return column[T]{key: key, compare: func(a, b *T) int { return strings.Compare(of(a), of(b)) }}
}

func numberColumn[T any](key string, descending bool, of func(*T) (int64, bool)) column[T] {
	return column[T]{
		key: key, numeric: true, descending: descending,
		known: func(row *T) bool { _, known := of(row); return known },
		compare: func(a, b *T) int {
			first, _ := of(a)
			second, _ := of(b)
			return cmp.Compare(first, second)
		},
	}
}

// heading is the link at the top of a column.
type heading struct {
	Label, Link string
	Order       string // "ascending" or "descending", if the rows are sorted by it
	Numeric     bool
}

// arrange sorts rows as the request says, and returns its page of them. Ties keep their order.
func arrange[T any](r *request, rows []*T, columns []column[T]) (page []T, headings []heading, p pager) {
	keys := []string{""}
	for _, c := range columns {
		keys = append(keys, c.key, "-"+c.key)
	}
	key, descending := strings.CutPrefix(r.oneOf("sort", keys...), "-")
	for _, c := range columns {
		h, next := heading{Label: strings.ReplaceAll(c.key, "_", " "), Numeric: c.numeric}, c.descending
		if c.key == key {
			h.Order, next = "ascending", !descending
			if descending {
				h.Order = "descending"
			}
			c.sort(rows, descending)
		}
		h.Link = r.With("sort", c.key)
		if next {
			h.Link = r.With("sort", "-"+c.key)
		}
		if !c.hidden {
			headings = append(headings, h)
		}
	}
	p, page = r.pager(len(rows)), []T{}
	for _, row := range rows[p.First()-1 : p.Last()] {
		page = append(page, *row)
	}
	return page, headings, p
}

func (c column[T]) sort(rows []*T, descending bool) {
	var known, unknown []*T
	for _, row := range rows {
		if c.known == nil || c.known(row) {
			known = append(known, row)
		} else {
			unknown = append(unknown, row)
		}
	}
	slices.SortStableFunc(known, func(a, b *T) int {
		if descending {
			a, b = b, a
		}
		return c.compare(a, b)
	})
	copy(rows[copy(rows, known):], unknown)
}

// phrase is what a reader typed to find functions.
type phrase struct {
	typed string
	words []string // in lower case
}

func (r *request) phrase() phrase {
	const mostWords = 64
	typed := strings.TrimSpace(r.Get("q"))
	words := strings.Fields(strings.ToLower(typed))
	return phrase{typed, words[:min(len(words), mostWords)]}
}

// searchText is all that a function can be found by.
func searchText(file, name string) string {
	text := file + ":" + name
	if strings.HasPrefix(name, "_Z") {
		text += " " + demangled(name)
	}
	return strings.ToLower(text)
}

func (p phrase) in(text string) bool {
	return !slices.ContainsFunc(p.words, func(word string) bool { return !strings.Contains(text, word) })
}

// isShortFor reports whether the phrase is a name as a report has cut it, with its ~tag.
func (p phrase) isShortFor(name string) bool {
	return strings.Contains(p.typed, "~") && explain.NamesFunction(p.typed, name)
}

// matches demangles only if it must.
func (p phrase) matches(file, name string) bool {
	return len(p.words) == 0 || p.in(strings.ToLower(file+":"+name)) || p.in(searchText(file, name)) || p.isShortFor(name)
}
