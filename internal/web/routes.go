package web

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"time"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// view is one kind of page.
type view struct {
	pattern  string // as for http.ServeMux
	menu     string // its entry in the menu, if it has one
	template string // a file under templates
	load     func(*server, *request) (content, error)
}

// content is what a view shows. Its template gets it, and its JSON encoding is the view's twin.
type content interface{ Title() string }

// A new view takes a row here, a function that loads its content, and a template. Add a URL
// of it to storyPages, and the tests open it under a read-only role and in a browser.
var views = []view{
	{"/{$}", "Overview", "overview.html", (*server).overview},
	{"/series", "", "series.html", (*server).series},
	{"/regressions", "Regressions", "regressions.html", (*server).regressions},
	{"/runs", "Runs", "runs.html", (*server).runs},
	{"/runs/{run}", "", "run.html", (*server).run},
	{"/runs/{run}/headroom", "", "headroom.html", (*server).headroom},
	{"/compare", "Compare", "choose.html", (*server).choose},
	{"/compare/{base}/{head}", "", "comparison.html", (*server).comparison},
	{"/function", "", "function.html", (*server).function},
	{"/search", "", "search.html", (*server).search},
	{"/", "", "", func(*server, *request) (content, error) { return nil, missing("There is no such page.") }},
}

//go:embed static templates
var files embed.FS

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	for _, v := range views {
		mux.HandleFunc(v.pattern, func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, v) })
	}
	for _, name := range []string{"/static/page.css", "/static/page.js", "/static/icon.svg"} {
		mux.Handle(name, http.FileServerFS(files))
	}
	mux.HandleFunc("/static/style.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "style.css", time.Time{}, bytes.NewReader([]byte(reports.Stylesheet())))
	})
	return mux
}

func (s *server) answer(w http.ResponseWriter, raw *http.Request, v view) {
	r := newRequest(raw)
	status, name := http.StatusOK, v.template
	c, err := v.load(s, r)
	if r.err != nil {
		err = r.err
	}
	if to, ok := errors.AsType[redirect](err); ok {
		http.Redirect(w, raw, to.With("format", r.Get("format")), http.StatusSeeOther)
		return
	}
	var body []byte
	if err == nil {
		body, err = render(r, name, c)
	}
	if err != nil {
		p := s.describe(r, err)
		status = p.Status
		if body, err = render(r, "problem.html", p); err != nil {
			body = []byte(p.Message)
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if r.wantsJSON {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // the reader has left
}

// frame is what surrounds every view.
type frame struct {
	Title    string
	Searched string
	Here     address
	Menu     []choice
	Body     template.HTML
}

func render(r *request, name string, c content) ([]byte, error) {
	if r.wantsJSON {
		encoded, err := json.MarshalIndent(c, "", "  ")
		return append(encoded, '\n'), err
	}
	var body, page bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name, c); err != nil {
		return nil, err
	}
	f := frame{Title: c.Title(), Here: r.address, Menu: r.menu(), Body: template.HTML(body.String())}
	if search, ok := c.(searchPage); ok {
		f.Searched = search.Query
	}
	err := templates().ExecuteTemplate(&page, "frame.html", f)
	return page.Bytes(), err
}

// redirect is the error of a view that sends the reader to another.
type redirect struct{ address }

func (r redirect) Error() string { return "see " + r.String() }

// problem is an error whose message is fit for any reader.
type problem struct {
	Status  int    `json:"status"`
	Message string `json:"error"`
}

func (p problem) Error() string { return p.Message }
func (p problem) Title() string { return http.StatusText(p.Status) }

func missing(format string, args ...any) error {
	return problem{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return problem{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

const underived = "The history of this series has not been worked out yet, and this page never writes. Run bench db migrate once."

// describe shows only messages that are known to be harmless, since a driver's may name the database.
func (s *server) describe(r *request, err error) problem {
	if p, ok := errors.AsType[problem](err); ok {
		return p
	}
	p, logged := problem{http.StatusInternalServerError, "This page could not be made. The output of bench serve says why."}, err.Error()
	switch cause, outage := store.Outage(err); {
	case errors.Is(err, history.ErrNotFound):
		return problem{http.StatusNotFound, err.Error()}
	case errors.Is(err, store.ErrHistoryReadOnly):
		return problem{http.StatusServiceUnavailable, underived}
	case errors.Is(r.Context().Err(), context.Canceled):
		return problem{http.StatusServiceUnavailable, "The request was given up."}
	case r.Context().Err() != nil:
		p = problem{http.StatusServiceUnavailable, fmt.Sprintf("This page took more than %v. Try again, or use the command line.", requestTimeout)}
		logged = "it took too long"
	case outage:
		p = problem{http.StatusServiceUnavailable, "The database is out of reach: " + cause + "."}
		logged = p.Message
	}
	s.Log(reports.Printable(fmt.Sprintf("%.200s: %s", r.address, logged)))
	return p
}
