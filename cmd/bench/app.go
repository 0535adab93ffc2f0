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
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/process"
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

	loaded    *config.File // nil until a command needs it
	published bool         // the command's report files are its own, and no earlier one's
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

// withholdSecrets keeps those that the flags and bench.toml name from the programs that any command starts.
func (a *app) withholdSecrets() {
	process.WithholdValue(a.databaseURL, store.PasswordIn(a.serverURL()))
	// A broken file is reported by the commands that use it.
	if file, err := a.config(); err == nil && file.Nightly.WebhookEnv != "" {
		process.Withhold(file.Nightly.WebhookEnv)
	}
}

// settings returns what bench.toml says about the history of series.
func (a *app) settings() (history.Settings, error) {
	file, err := a.config()
	if err != nil {
		return history.Settings{}, err
	}
	folder, err := filepath.Abs(filepath.Dir(file.Path))
	settings := history.Settings{Rules: file.Rules, MinCoverage: file.MinCoverage, Folder: folder, Series: file.SeriesNames()}
	if file.Path != "" {
		settings.File = filepath.Base(file.Path)
	}
	return settings, err
}

// afterRun puts a new run into the history of its series, and says what may surprise about its place there.
func (a *app) afterRun(ctx context.Context, db *store.Store, run record.Run) error {
	if err := a.updateHistory(ctx, db, run); err != nil || !run.InSeries() {
		return err
	}
	timeline, err := history.Timeline(ctx, db, run.Line())
	if err != nil {
		return err
	}
	for _, warning := range reports.PlaceWarnings(run, timeline.Admission(run)) {
		a.note("warning: %s", warning)
	}
	return nil
}

// updateHistory brings the history of a run's series up to date.
func (a *app) updateHistory(ctx context.Context, db *store.Store, run record.Run) error {
	if !run.InSeries() {
		return nil
	}
	settings, err := a.settings()
	if err != nil {
		return err
	}
	foreign, err := history.Update(ctx, db, run.Line(), settings)
	if foreign {
		a.noteForeign(run.Line())
	}
	return err
}

func (a *app) noteForeign(line record.Line) {
	a.note("warning: %s keeps its own gates and ignores, since it was started in another folder; to give it these, write series = [%q] at the top of bench.toml", line, line.Series)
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

// serverURL is empty for the private cluster.
func (a *app) serverURL() string { return cmp.Or(a.databaseURL, os.Getenv("BENCH_DB")) }

func (a *app) withDatabase(ctx context.Context, open func(context.Context, store.Config) (*store.Store, error), do func(*store.Store) error) (err error) {
	disk.SweepScratch("")
	// Roles that may only read cannot derive history anew after a migration.
	where := store.Config{URL: a.serverURL(), Derive: history.CatchUpAll}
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
