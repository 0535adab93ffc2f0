package web

import (
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

func TestEmptyDatabaseSaysWhatToDo(t *testing.T) {
	db, _ := testdb.Open(t)
	s := serve(t, db)
	for _, path := range []string{"/", "/runs", "/compare", "/series"} {
		s.expect(path, http.StatusOK, "bench demo")
	}
	s.expect("/regressions", http.StatusOK, "--series")
	s.expect("/search?q=x", http.StatusOK, "Nothing matches")
	s.expect("/?format=json", http.StatusOK, `"series": []`, `"latest_runs": []`)
}

func TestGuards(t *testing.T) {
	db, _ := testdb.Open(t)
	s := serve(t, db)
	for _, c := range []struct {
		method, host string
		status       int
	}{
		{"GET", "", 200}, {"HEAD", "", 200}, {"GET", "LOCALHOST:9000", 200}, {"GET", "[::1]:9000", 200},
		{"GET", "bench.example", 403}, {"GET", "localhost.example:80", 403}, {"GET", "127.0.0.1.example", 403},
		{"POST", "", 405}, {"PUT", "", 405}, {"DELETE", "", 405},
	} {
		response, _ := s.send(c.method, "/", c.host)
		if policy := response.Header.Get("Content-Security-Policy"); response.StatusCode != c.status || !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%v: status %d, policy %q", c, response.StatusCode, policy)
		}
	}
	if _, err := Listen(strings.TrimPrefix(s.root, "http://")); err == nil || !strings.Contains(err.Error(), "is in use") {
		t.Errorf("listening twice: %v", err)
	}
	if everywhere := (&net.TCPAddr{IP: net.IPv6unspecified, Port: 80}); IsLoopback(everywhere) || URL(everywhere) != "http://localhost:80/" {
		t.Errorf("%v counts as loopback, or has the URL %s", everywhere, URL(everywhere))
	}
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	db, _ := story(t)
	s := serve(t, db)
	for _, c := range []struct {
		path    string
		status  int
		message string
	}{
		{"/nothing", 404, "no such page"},
		{"/templates/frame.html", 404, "no such page"},
		{"/runs/99999999999", 404, "No run has the id"},
		{"/runs/night-1", 404, "No run has the id"},
		{"/runs/1?sort=colour", 400, "sort cannot be"},
		{"/runs/1?page=0", 400, "page cannot be"},
		{"/runs?q=%zz", 400, "malformed"},
		{"/compare/1/3", 409, "does not build"},
		{"/compare/1/7", 409, "depth"},
		{"/compare?base=1", 400, "Choose a head"},
		{"/compare?base=1&head=nope", 404, "there is no run"},
		{"/compare?head=7", 404, "baseline"},
		{"/series?series=nope", 404, "no history"},
		{"/series?series=main&target=gfx942", 404, "only for gfx906, gfx90a"},
		{"/series?series=main&metric=speed", 400, "occupancy"},
		{"/regressions?state=shut", 400, "closed"},
		{"/regressions?target=gfx942", 404, "gfx942"},
		{"/function", 400, "needs a file"},
		{gemmPage.With("name", "nope"), 404, "has no function"},
		{gemmPage.between(1, 2).With("name", "nope"), 404, "Neither run"},
	} {
		s.expect(c.path, c.status, c.message, "<html")
		s.expect(twinOf(c.path), c.status, c.message, `"error":`)
	}
	s.expect("/runs/1?page=2147483647", http.StatusOK, "The list ends at page 3")
	s.expect("/regressions?page=2147483647", http.StatusOK, "The list ends at page 1")
	s.expect("/search?q=%00%ff%25", http.StatusOK, "Nothing matches")
}

func TestEveryViewHasItsTwinUnderAReadOnlyRole(t *testing.T) {
	_, url := story(t)
	testdb.Exec(t, url, `DROP ROLE IF EXISTS web_reader; CREATE ROLE web_reader; GRANT pg_read_all_data TO web_reader`)
	db, err := store.Open(t.Context(), store.Config{URL: url + " role=web_reader"})
	must(t, err)
	t.Cleanup(func() { db.Close() })
	s := serve(t, db)
	for _, path := range storyPages {
		page := s.expect(path, http.StatusOK, `<a id="twin" href="/`, "format=json")
		if strings.Contains(page, "<script>") || strings.Contains(page, "<img src=x") || strings.Contains(page, "ZgotmplZ") {
			t.Errorf("%s has a name as markup, or a link that was refused", path)
		}
		if len(twin[map[string]json.RawMessage](s, path)) == 0 {
			t.Errorf("%s has an empty twin", path)
		}
	}
}

func TestNeverWritesAndSaysWhenItIsBehind(t *testing.T) {
	db, url := story(t)
	add(t, db, night(mainLine, 8, "gfx90a"), row("gfx90a", "scan.ll", "scan", 1, 256))
	other := mainLine
	other.Series = "other"
	add(t, db, night(other, 9, "gfx90a"), row("gfx90a", "scan.ll", "scan", 1, 256))
	const derived = `SELECT string_agg(xmin::text || runs::text, '' ORDER BY id) FROM history_lines`
	before, s := testdb.Value[string](t, url, derived), serve(t, db)
	for _, path := range []string{"/", "/series?series=main", "/regressions", "/search?q=scan", gemmPage.String()} {
		s.expect(path, http.StatusOK, "out of date")
		s.expect(twinOf(path), http.StatusOK, `"stale": true`)
	}
	s.expect("/", http.StatusOK, underived)
	s.expect("/regressions", http.StatusOK, underived)
	s.expect("/series?series=other", http.StatusServiceUnavailable, underived)
	s.expect(functionAddress("gfx90a", "scan.ll", "scan").between(1, 9).String(), http.StatusOK, underived, `id="why"`)
	if after := testdb.Value[string](t, url, derived); after != before {
		t.Errorf("history_lines went from %s to %s", before, after)
	}
}

func TestOutageHidesTheAddressAndPasses(t *testing.T) {
	db, url := testdb.Open(t)
	config, err := pgx.ParseConfig(url)
	must(t, err)
	s, elsewhere := serve(t, db), testdb.URL(t)
	s.expect("/", http.StatusOK)
	testdb.Exec(t, elsewhere, `ALTER DATABASE `+config.Database+` ALLOW_CONNECTIONS false`)
	testdb.Exec(t, elsewhere, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '`+config.Database+`'`)
	var shown string
	for _, path := range []string{"/", "/runs", "/compare?head=1", "/compare/1/2?format=json"} {
		shown += s.expect(path, http.StatusServiceUnavailable, "out of reach")
	}
	shown, s.logged = shown+strings.Join(s.logged, "\n"), nil
	if strings.Contains(shown, config.Host) || strings.Contains(shown, config.Database) {
		t.Errorf("the address is in %s", shown)
	}
	testdb.Exec(t, elsewhere, `ALTER DATABASE `+config.Database+` ALLOW_CONNECTIONS true`)
	s.expect("/", http.StatusOK)
}
