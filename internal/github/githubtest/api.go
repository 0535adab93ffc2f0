package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	bodyLimit       = 65536
	defaultPageSize = 30
	maxPageSize     = 100
)

type problem struct {
	Message string    `json:"message"`
	Errors  []problem `json:"errors,omitempty"`
}

type user struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type wireComment struct {
	ID      int64  `json:"id"`
	Body    string `json:"body"`
	User    user   `json:"user"`
	HTMLURL string `json:"html_url"`
}

var (
	notFound      = problem{Message: "Not Found"}
	notAccessible = problem{Message: "Resource not accessible by integration"}
)

func (s *Server) routes() http.Handler {
	thread := fmt.Sprintf("/repos/%s/issues/%d/comments", Repo, PR)
	comment := "/repos/" + Repo + "/issues/comments/{id}"
	mux := http.NewServeMux()
	mux.HandleFunc("GET /user", serveUser)
	mux.HandleFunc("GET "+thread, s.serveList)
	mux.HandleFunc("POST "+thread, s.serveCreate)
	mux.HandleFunc("PATCH "+comment, s.serveEdit)
	mux.HandleFunc("DELETE "+comment, s.serveDelete)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusNotFound, notFound) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch token := tokenOf(r); {
		case logins[token] == "":
			reply(w, http.StatusUnauthorized, problem{Message: "Bad credentials"})
		case token == ReadOnlyToken && r.Method != http.MethodGet:
			reply(w, http.StatusForbidden, notAccessible)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

func tokenOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func userOf(login string) user {
	if strings.HasSuffix(login, "[bot]") {
		return user{login, "Bot"}
	}
	return user{login, "User"}
}

func serveUser(w http.ResponseWriter, r *http.Request) {
	if u := userOf(logins[tokenOf(r)]); u.Type == "User" {
		reply(w, http.StatusOK, u)
		return
	}
	reply(w, http.StatusForbidden, notAccessible)
}

func (s *Server) serveList(w http.ResponseWriter, r *http.Request) {
	size, page := min(queryNumber(r, "per_page", defaultPageSize), maxPageSize), queryNumber(r, "page", 1)
	all := s.Comments()
	listed := []wireComment{}
	for _, c := range all[min((page-1)*size, len(all)):min(page*size, len(all))] {
		listed = append(listed, s.wire(c))
	}
	if last := (len(all) + size - 1) / size; page < last {
		link := fmt.Sprintf("%s%s?per_page=%d&page=", s.URL, r.URL.Path, size)
		w.Header().Set("Link", fmt.Sprintf(`<%s%d>; rel="next", <%s%d>; rel="last"`, link, page+1, link, last))
	}
	reply(w, http.StatusOK, listed)
}

func queryNumber(r *http.Request, name string, otherwise int) int {
	if n, err := strconv.Atoi(r.URL.Query().Get(name)); err == nil && n > 0 {
		return n
	}
	return otherwise
}

func (s *Server) serveCreate(w http.ResponseWriter, r *http.Request) {
	if body, ok := readBody(w, r); ok {
		author := logins[tokenOf(r)]
		reply(w, http.StatusCreated, s.wire(Comment{ID: s.Add(author, body), Author: author, Body: body}))
	}
}

func (s *Server) serveEdit(w http.ResponseWriter, r *http.Request) {
	body, ok := readBody(w, r)
	if !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.comments, func(c Comment) bool { return c.ID == idOf(r) })
	if i < 0 {
		reply(w, http.StatusNotFound, notFound)
		return
	}
	s.comments[i].Body = body
	reply(w, http.StatusOK, s.wire(s.comments[i]))
}

func (s *Server) serveDelete(w http.ResponseWriter, r *http.Request) {
	if !s.Delete(idOf(r)) {
		reply(w, http.StatusNotFound, notFound)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

// idOf returns 0, which no comment has, for what is not a number.
func idOf(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

// readBody answers the request itself if the body will not do.
func readBody(w http.ResponseWriter, r *http.Request) (string, bool) {
	var sent wireComment
	invalid := func(cause string) {
		reply(w, http.StatusUnprocessableEntity, problem{Message: "Validation Failed", Errors: []problem{{Message: cause}}})
	}
	switch err := json.NewDecoder(r.Body).Decode(&sent); {
	case err != nil:
		reply(w, http.StatusBadRequest, problem{Message: "Problems parsing JSON"})
	case strings.TrimSpace(sent.Body) == "":
		invalid("Body cannot be blank")
	case utf8.RuneCountInString(sent.Body) > bodyLimit:
		invalid("Body is too long (maximum is 65536 characters)")
	default:
		return sent.Body, true
	}
	return "", false
}

func (s *Server) wire(c Comment) wireComment {
	return wireComment{c.ID, c.Body, userOf(c.Author), fmt.Sprintf("%s/%s/pull/%d#issuecomment-%d", s.URL, Repo, PR, c.ID)}
}

func reply[T problem | user | wireComment | []wireComment](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // Only a client that has gone makes this fail.
}
