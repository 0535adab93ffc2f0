package store

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/store/internal/cluster"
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
	scratch, err := disk.NewScratch(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer scratch.Remove()
	partial := filepath.Join(scratch.Path, "backup")
	if err := s.dump(ctx, partial); err != nil {
		return fmt.Errorf("backing up to %s: %w", path, err)
	}
	err = disk.RenameToNew(partial, path)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s appeared during the backup, and is left as it is; name a new file", path)
	}
	return err
}

// dump takes only what is bench's: the schema of its tables, without those that another role owns there.
func (s *Store) dump(ctx context.Context, path string) error {
	var selection []string
	err := s.pool.QueryRow(ctx, `
		SELECT ARRAY[format('--schema=%I', nspname)] || ARRAY(
			SELECT format('--exclude-table=%I.%I', nspname, relname) FROM pg_class
			WHERE relnamespace = ours.relnamespace AND NOT pg_has_role(relowner, 'USAGE') AND relowner <> ours.relowner AND relkind IN ('r', 'p', 'v', 'm', 'S', 'f'))
		FROM pg_class ours JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE ours.oid = 'bench_migration'::regclass`).Scan(&selection)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// Given the file itself, pg_dump overlooks a full disk at its last write, and succeeds. So it gets a pipe.
	// The buffer remembers a failed write, as long as the copying goes through its Write.
	output := bufio.NewWriter(file)
	// Roles belong to a server, so what they were granted stays behind.
	dumpErr := s.runClient(ctx, nil, struct{ io.Writer }{output}, "pg_dump", append(selection, "--format=custom", "--no-privileges", "--exclude-table-data=granted_roles")...)
	// A failed write comes first, since it is why pg_dump failed.
	return cmp.Or(output.Flush(), dumpErr, file.Sync(), file.Close())
}

// readBackup runs pg_restore without a database. The newest reads the backups of all others.
func readBackup(ctx context.Context, path string, stdout io.Writer, args ...string) error {
	program, err := cluster.NewestProgram("pg_restore")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, append(args, "--", path)...)
	cmd.Stdout = stdout
	return runQuietly(cmd)
}

func (s *Store) runClient(ctx context.Context, stdin io.Reader, stdout io.Writer, program string, args ...string) error {
	cmd, err := s.Client(ctx, program, append(args, "--no-password")...)
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout = stdin, stdout
	return runQuietly(cmd)
}

// runQuietly makes what a program complains of its error.
func runQuietly(cmd *exec.Cmd) error {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	if err := cmd.Run(); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(complaint.String()), filepath.Base(cmd.Path)+": "+err.Error()))
	}
	return nil
}
