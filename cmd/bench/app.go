package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// app holds what all commands share.
type app struct {
	stdout, stderr io.Writer
	databaseURL    string
	configPath     string
	format         reports.Format

	loaded *config.File // nil until a command needs it
}

// note tells the user something that is not a result.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.stderr, reports.Printable(fmt.Sprintf(format, args...)))
}

// config returns bench.toml, or the defaults if there is none.
func (a *app) config() (_ *config.File, err error) {
	if a.loaded == nil {
		a.loaded, err = config.Load(cmp.Or(a.configPath, os.Getenv("BENCH_CONFIG")))
	}
	return a.loaded, err
}

// afterRun brings the history of a run's series up to date.
func (a *app) afterRun(ctx context.Context, db *store.Store, run record.Run) error {
	if !run.InSeries() {
		return nil
	}
	file, err := a.config()
	switch {
	case err != nil:
		return err
	case file.Path == "":
		return history.CatchUp(ctx, db, run.Line()) // under the gates that it has
	}
	return history.Update(ctx, db, run.Line(), file.Rules)
}

func homeDir() (string, error) {
	if dir := os.Getenv("BENCH_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "bench"), nil
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set BENCH_HOME to a folder for bench's data", err)
	}
	return filepath.Join(dir, ".local", "share", "bench"), nil
}

// withStore opens the database for the time that do takes.
func (a *app) withStore(ctx context.Context, do func(*store.Store) error) error {
	return a.withDatabase(ctx, store.Open, do)
}

// withConnection is withStore for commands that take the schema as it is.
func (a *app) withConnection(ctx context.Context, do func(*store.Store) error) error {
	return a.withDatabase(ctx, store.Connect, do)
}

func (a *app) withDatabase(ctx context.Context, open func(context.Context, store.Config) (*store.Store, error), do func(*store.Store) error) (err error) {
	where := store.Config{URL: cmp.Or(a.databaseURL, os.Getenv("BENCH_DB"))}
	if where.URL == "" {
		if where.Home, err = homeDir(); err != nil {
			return err
		}
	}
	db, err := open(ctx, where)
	if err != nil {
		return err
	}
	err = do(db)
	return errors.Join(err, db.Close())
}
