package store_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/store"
)

func TestABackupHoldsOnlyOursAndIsRestoredWholeOrNotAtAll(t *testing.T) {
	db, url := testdb.Open(t)
	must(db.Import(t.Context(), testrows.Run(testrows.Parse("a=8")...)))
	testdb.Exec(t, url, `CREATE SCHEMA monitoring; CREATE TABLE monitoring.beats (n int); CREATE EXTENSION pgcrypto`)
	path := filepath.Join(t.TempDir(), "bench.dump")
	if err := db.Backup(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	whole := []byte(testenv.ReadFile(t, path))
	if bytes.Contains(whole, []byte("beats")) || bytes.Contains(whole, []byte("pgcrypto")) {
		t.Error("the backup holds an administrator's objects")
	}

	elsewhere := testdb.URL(t)
	empty := must(store.Connect(t.Context(), store.Config{URL: elsewhere}))
	defer empty.Close()
	if err := os.WriteFile(path+".cut", whole[:len(whole)-100], 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.WantError(t, empty.Restore(t.Context(), path+".cut"), "pg_restore")
	if err := empty.Restore(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	if n := testdb.Value[int](t, elsewhere, `SELECT count(*) FROM v_results`); n != 1 {
		t.Errorf("%d results came back, want 1", n)
	}
}
