package main

import (
	"fmt"
	"testing"

	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

// privateServer is a private cluster that stays up until its test ends.
type privateServer struct{ home string }

func startServer(t testing.TB) privateServer {
	t.Helper()
	home := t.TempDir()
	keeper, err := store.Open(t.Context(), store.Config{Home: home})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { keeper.Close() })
	return privateServer{home}
}

func (s privateServer) address(database, role string) string {
	return fmt.Sprintf("host='%s/postgres' port=5432 dbname=%s user=%s", s.home, database, role)
}

// newDatabase returns the owner's address of a database without tables.
func (s privateServer) newDatabase(t testing.TB, name string) string {
	t.Helper()
	testdb.Exec(t, s.address("postgres", "bench"), "CREATE DATABASE "+name)
	return s.address(name, "bench")
}
