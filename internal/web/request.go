package web

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/targets"
)

// request reads parameters. A bad one yields its default and sets err, which then replaces the answer.
type request struct {
	address
	raw       *http.Request
	wantsJSON bool
	err       error
}

func newRequest(raw *http.Request) *request {
	query, err := url.ParseQuery(raw.URL.RawQuery)
	r := &request{address: address{path: raw.URL.EscapedPath(), query: query}, raw: raw}
	if err != nil {
		r.err = invalid("The query is malformed: %v.", err)
	}
	r.wantsJSON = r.oneOf("format", "html", "json") == "json"
	return r
}

func (r *request) Context() context.Context { return r.raw.Context() }

func (r *request) refuse(key, rule string) {
	r.err = cmp.Or(r.err, invalid("%s cannot be %.100q; it is %s.", key, r.Get(key), rule))
}

// oneOf has the first choice as its default.
func (r *request) oneOf(key string, choices ...string) string {
	value := cmp.Or(r.Get(key), choices[0])
	if !slices.Contains(choices, value) {
		r.refuse(key, "one of "+strings.Trim(strings.Join(choices, ", "), ", "))
		return choices[0]
	}
	return value
}

func (r *request) positive(key string, otherwise int) int {
	if r.Get(key) == "" {
		return otherwise
	}
	n, err := strconv.ParseInt(r.Get(key), 10, 32)
	if err != nil || n < 1 {
		r.refuse(key, "a whole number from 1 to "+strconv.Itoa(math.MaxInt32))
		return otherwise
	}
	return int(n)
}

// usualWindow is how many runs a history shows by default, so that its cost does not grow with the years.
const usualWindow = 50

// window is the number of runs to show, or 0 for all.
func (r *request) window() (last int, choices []choice) {
	choices = r.choices("last", cmp.Or(r.Get("last"), strconv.Itoa(usualWindow)), strconv.Itoa(usualWindow), "200", "all")
	if r.Get("last") == "all" {
		return 0, choices
	}
	return r.positive("last", usualWindow), choices
}

func (r *request) line() record.Line {
	return record.Line{Series: r.Get("series"), Corpus: r.Get("corpus"), Depth: engine.Depth(r.oneOf("depth", "", string(engine.Full), string(engine.Sched)))}
}

func (r *request) menu() (menu []choice) {
	for _, v := range views {
		if path := strings.TrimSuffix(v.pattern, "{$}"); v.menu != "" {
			menu = append(menu, choice{Label: v.menu, Link: path, Chosen: r.path == path || strings.HasPrefix(r.path, path+"/")})
		}
	}
	return menu
}

// address is a view's URL. Names go into its query, where any bytes survive; a path would be cleaned.
type address struct {
	path   string
	query  url.Values
	anchor string // with its #
}

func at(path string, pairs ...string) address { return address{path: path}.and(pairs...) }

// and sets parameters, given as keys and values, and drops those that are empty.
func (a address) and(pairs ...string) address {
	query := url.Values{}
	maps.Copy(query, a.query)
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
		if pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return address{a.path, query, a.anchor}
}

func (a address) in(line record.Line) address {
	return a.and("series", line.Series, "corpus", line.Corpus, "depth", string(line.Depth))
}

func (a address) String() string {
	if len(a.query) == 0 {
		return a.path + a.anchor
	}
	return a.path + "?" + a.query.Encode() + a.anchor
}

// Get returns a parameter.
func (a address) Get(key string) string { return a.query.Get(key) }

// With is the URL of the first page of the same view, with other parameters.
func (a address) With(pairs ...string) string { return a.and("page", "").and(pairs...).String() }

// Twin is the URL of the same data as JSON.
func (a address) Twin() string {
	return address{path: a.path, query: a.query}.and("format", "json").String()
}

// Kept returns the parameters that a filter's form must carry along.
func (a address) Kept() url.Values { return a.and("q", "", "page", "", "before", "").query }

// choice is a link among several.
type choice struct {
	Label, Link string
	Count       *int
	Chosen      bool
}

func (a address) choices(key, chosen string, values ...string) []choice {
	list := make([]choice, len(values))
	for i, value := range values {
		list[i] = choice{Label: cmp.Or(value, "all"), Link: a.With(key, value), Chosen: value == chosen}
	}
	return list
}

// targetChoices offers all targets and each one, if there are several.
func (a address) targetChoices(all []string) []choice {
	if len(all) < 2 && a.Get("target") == "" {
		return nil
	}
	return a.choices("target", a.Get("target"), append([]string{""}, all...)...)
}

// selectedBy tests targets against a filter, which may be empty, or leave out features as in gfx90a for gfx90a:xnack-.
func selectedBy(filter string) func(target string) bool {
	return func(target string) bool { return filter == "" || targets.Selects(filter, target) }
}

func id(n int64) string { return strconv.FormatInt(n, 10) }

func runAddress(run int64) address { return at("/runs/" + id(run)) }

func comparisonAddress(base, head int64) address { return at("/compare/" + id(base) + "/" + id(head)) }

func functionAddress(target, file, name string) address {
	return at("/function", "target", target, "file", file, "name", name)
}

func (a address) between(base, head int64) address { return a.and("base", id(base), "head", id(head)) }
