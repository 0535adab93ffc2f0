package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Backup writes the database as of one moment to a new file, in pg_dump's custom format.
// Runs can go on meanwhile. The file appears only once it is complete.
func (s *Store) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; name a new file", path)
	}
	version, err := s.schemaVersion(ctx)
	if err != nil {
		return err
	}
	if version.tables == 0 {
		return errors.New("the database is empty, so there is nothing to back up; check --db, BENCH_DB and BENCH_HOME")
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".bench-backup-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(partial.Name())
	// Roles belong to a server, so what they were granted stays behind.
	err = s.runClient(ctx, nil, partial, "pg_dump", "--format=custom", "--no-privileges", "--exclude-table-data=granted_roles")
	syncErr := partial.Sync()
	closeErr := partial.Close()
	if err := cmp.Or(err, syncErr, closeErr); err != nil {
		return fmt.Errorf("backing up to %s: %w", path, err)
	}
	return os.Rename(partial.Name(), path)
}

// Restore loads a backup into a database that bench has not used: all of it, or none.
// It then migrates it. The store must come from [Connect].
func (s *Store) Restore(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := s.schemaVersion(ctx)
	if err != nil {
		return err
	}
	if before != (schemaVersion{}) {
		return errors.New("the database has bench's tables already, and a restore overwrites nothing; " +
			"name a new BENCH_HOME, or an empty database with --db")
	}
	if err := s.runClient(ctx, file, nil, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges"); err != nil {
		return fmt.Errorf("restoring %s: %w", path, err)
	}
	after, err := s.schemaVersion(ctx)
	if err != nil {
		return err
	}
	if after.tables == 0 {
		return fmt.Errorf("%s was restored, but holds none of bench's tables", path)
	}
	if err := s.Migrate(ctx); err != nil {
		return err
	}
	_, err = s.pool.Exec(ctx, `ANALYZE`)
	return err
}

func (s *Store) runClient(ctx context.Context, stdin io.Reader, stdout io.Writer, program string, args ...string) error {
	cmd, err := s.Client(ctx, program, append(args, "--no-password")...)
	if err != nil {
		return err
	}
	var complaint strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &complaint
	if err := cmd.Run(); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(complaint.String()), program+": "+err.Error()))
	}
	return nil
}
