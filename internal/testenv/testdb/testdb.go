// Package testdb gives each test an empty PostgreSQL database. The tests of one
// package share a private cluster, since creating one takes a second.
package testdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/store"
)

var shared struct {
	sync.Mutex
	enabled   bool
	home      string
	keeper    *store.Store // keeps the server running
	databases int
}

// Run runs a package's tests and then removes their cluster. A package that uses
// testdb needs
//
//	func TestMain(m *testing.M) { os.Exit(testdb.Run(m)) }
func Run(m interface{ Run() int }) int {
	shared.enabled = true
	code := m.Run()
	var err error
	if shared.keeper != nil {
		err = shared.keeper.Close()
	}
	if err := errors.Join(err, os.RemoveAll(shared.home)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

// URL returns the address of a new database without tables. Child processes can use it too.
func URL(t testing.TB) string {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if err := start(); err != nil {
		t.Fatal(err)
	}
	shared.databases++
	name := fmt.Sprintf("test%d", shared.databases)
	Exec(t, address("postgres"), "CREATE DATABASE "+name)
	return address(name)
}

// Open returns a store on a new database, and that database's address.
func Open(t testing.TB) (*store.Store, string) {
	t.Helper()
	url := URL(t)
	s, err := store.Open(t.Context(), store.Config{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s, url
}

// Exec runs SQL on a connection of its own.
func Exec(t testing.TB, url, sql string) {
	t.Helper()
	conn := connect(t, url)
	defer conn.Close(context.Background())
	if _, err := conn.Exec(context.Background(), sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

// Value returns the one value that a query yields.
func Value[T any](t testing.TB, url, sql string) (value T) {
	t.Helper()
	conn := connect(t, url)
	defer conn.Close(context.Background())
	if err := conn.QueryRow(context.Background(), sql).Scan(&value); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return value
}

func connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(context.Background(), url)
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func start() (err error) {
	if !shared.enabled {
		return errors.New("TestMain must call testdb.Run")
	}
	if shared.home == "" {
		if shared.home, err = os.MkdirTemp("", "bench-db"); err != nil {
			return err
		}
	}
	if shared.keeper == nil {
		shared.keeper, err = store.Open(context.Background(), store.Config{Home: shared.home})
	}
	return err
}

func address(database string) string {
	return fmt.Sprintf("host='%s' port=5432 user=bench dbname=%s", filepath.Join(shared.home, "postgres"), database)
}
