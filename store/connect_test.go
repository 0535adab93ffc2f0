package store_test

import (
	"net"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

func TestNewerSchemaIsRefused(t *testing.T) {
	_, url := testdb.Open(t)
	testdb.Exec(t, url, `INSERT INTO bench_migration (version_id, is_applied) VALUES (9999, true)`)
	_, err := store.Open(t.Context(), store.Config{URL: url})
	wantError(t, err, "newer than this bench")
}

func TestConnectionErrorsAreOneLineWithoutThePassword(t *testing.T) {
	silent := must(net.Listen("tcp", "127.0.0.1:0"))
	defer silent.Close()
	live, empty := testdb.URL(t), t.TempDir()
	// An address that goes astray then still ends at a folder of ours.
	t.Setenv("PGHOST", empty)
	_, port, _ := net.SplitHostPort(silent.Addr().String())
	for address, text := range map[string]string{
		"postgres://u:sec-ret@" + silent.Addr().String() + "/d?connect_timeout=1": silent.Addr().String() + ": it did not answer",
		"postgres://127.0.0.1:" + port + "/sec-ret@/d?connect_timeout=1":          "database: it did not answer",
		"postgres://u:sec-ret@/d?host=" + empty:                                   "no such file",
		"postgres://u:sec%zzret@/d":                                               "not valid",
		"postgres://u:sec-ret@:port/d":                                            "not valid",
		"postgres:/u:sec-ret@/d?a=b":                                              "not valid",
		"u:sec-ret@":                                                              "not valid",
		"password='sec-ret":                                                       "not valid",
		"password = sec-ret port=x":                                               "not valid",
		live + " password=sec -ret application_name=x":                            "not valid",
		live + " password=sec ret=x":                                              "a setting",
		live + " password=sec-ret dbname=missing":                                 "no database of that name",
		live + " user= password=sec-ret":                                          "does not admit",
	} {
		_, err := store.Open(t.Context(), store.Config{URL: address})
		wantError(t, err, text)
		if err == nil {
			continue
		}
		if got := strings.ReplaceAll(err.Error(), empty, ""); strings.Contains(got, "sec") || strings.Contains(got, "ret") || strings.Contains(got, "\n") {
			t.Errorf("%s gives %q", address, got)
		}
	}
}
