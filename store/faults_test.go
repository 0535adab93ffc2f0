package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

func TestTheLastStepOfAMigrationIsMadeUpFor(t *testing.T) {
	_, url := testdb.Open(t)
	testdb.Exec(t, url, `COMMENT ON TABLE bench_migration IS 'a migration is unfinished'`)
	calls := 0
	config := store.Config{URL: url, Derive: func(context.Context, *store.Store) error {
		calls++
		if calls == 1 {
			return errors.New("cut short")
		}
		return nil
	}}
	_, err := store.Open(t.Context(), config)
	testenv.WantError(t, err, "cut short")
	for range 2 {
		check(must(store.Open(t.Context(), config)).Close())
	}
	if calls != 2 {
		t.Errorf("it derived %d times, want once in vain and once more", calls)
	}
}

func TestANightKeepsItsSeriesAfterALostConnection(t *testing.T) {
	s, url := testdb.Open(t)
	release := must(s.HoldNight(t.Context(), "llvm", func() { t.Error("nothing holds the series yet") }))
	const holders = ` FROM pg_locks WHERE locktype = 'advisory' AND classid = 'announced'::regclass AND granted
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
	holder := func() int { return testdb.Value[int](t, url, `SELECT coalesce(max(pid), 0)`+holders) }
	await := func(what string, done func(pid int) bool) {
		for deadline := time.Now().Add(time.Minute); !done(holder()); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the lock is not ", what)
			}
		}
	}
	first := holder()
	testdb.Exec(t, url, `SELECT pg_terminate_backend(pid)`+holders)
	await("taken again", func(pid int) bool { return pid != 0 && pid != first })
	release()
	await("released", func(pid int) bool { return pid == 0 })
}

func TestThePrivateServerRecoversFromACrashAfterARolledBackMigration(t *testing.T) {
	config := store.Config{Home: t.TempDir()}
	keeper := must(store.Connect(t.Context(), config))
	defer keeper.Close()
	url := fmt.Sprintf("host='%s/postgres' port=5432 user=bench dbname=postgres", config.Home)
	pid, _, _ := strings.Cut(string(must(os.ReadFile(filepath.Join(config.Home, "postgres/data/postmaster.pid")))), "\n")
	// The making of the table reaches the disk, and the crash comes before the rollback does.
	testdb.Exec(t, url, `BEGIN; CREATE UNLOGGED TABLE leader (id integer); SELECT pg_switch_wal(); ROLLBACK`)
	check(syscall.Kill(must(strconv.Atoi(pid)), syscall.SIGQUIT))
	for syscall.Kill(must(strconv.Atoi(pid)), 0) == nil {
		time.Sleep(5 * time.Millisecond)
	}
	check(must(store.Connect(t.Context(), config)).Close())
}
