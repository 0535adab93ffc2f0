package store

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/occubench/occubench/internal/disk"
)

// Restore loads a backup into a database that bench has not used: all of it, or none.
// It then migrates it. The store must come from [Connect].
func (s *Store) Restore(ctx context.Context, path string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	before, err := s.schemaVersion(ctx)
	if err != nil {
		return err
	}
	if before != (schemaVersion{}) {
		return errors.New("the database has bench's tables already, and a restore overwrites nothing; " +
			"name a new BENCH_HOME, or an empty database with --db")
	}
	if err := s.checkServer(ctx); err != nil {
		return err
	}
	if err := s.load(ctx, path); err != nil {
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

// load has pg_restore write a script for psql, since its own connection would send what an older server does not know.
// The script's last word is its COMMIT, so one that is cut short changes nothing.
func (s *Store) load(ctx context.Context, path string) error {
	scratch, err := disk.NewScratch("")
	if err != nil {
		return err
	}
	defer scratch.Remove()
	wanted, err := s.wantedEntries(ctx, path)
	if err != nil {
		return err
	}
	list := filepath.Join(scratch.Path, "entries")
	if err := os.WriteFile(list, wanted, 0o600); err != nil {
		return err
	}
	script, scriptEnd := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := readBackup(ctx, path, scriptEnd, "--use-list="+list, "--single-transaction", "--no-owner", "--no-privileges", "--file=-")
		scriptEnd.Close()
		written <- err
	}()
	loadErr := s.runClient(ctx, forOlderServers(script), io.Discard, "psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")
	script.Close()
	writeErr := <-written
	// Either one's failure makes the other fail too, and nothing says which was first.
	return errors.Join(loadErr, writeErr)
}

// tocEntry is a line of pg_restore --list for something that an administrator may have made, or a comment on that.
var tocEntry = regexp.MustCompile(`^\d+; \d+ \d+ (?:COMMENT - )?(EXTENSION|SCHEMA) (?:- )?(\S+)`)

// wantedEntries lists a backup's contents without extensions, which bench does not use, and without schemas that are there already.
func (s *Store) wantedEntries(ctx context.Context, path string) ([]byte, error) {
	var all, wanted bytes.Buffer
	if err := readBackup(ctx, path, &all, "--list"); err != nil {
		return nil, err
	}
	for line := range strings.Lines(all.String()) {
		isWanted := true
		if entry := tocEntry.FindStringSubmatch(line); entry != nil {
			err := s.pool.QueryRow(ctx, `SELECT $1 = 'SCHEMA' AND NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = $2)`, entry[1], entry[2]).Scan(&isWanted)
			if err != nil {
				return nil, err
			}
		}
		if isWanted {
			wanted.WriteString(line)
		}
	}
	return wanted.Bytes(), nil
}

// forOlderServers drops from the start of a script the setting that came with PostgreSQL 17.
func forOlderServers(script io.Reader) io.Reader {
	const preamble = 4 << 10
	rest := bufio.NewReaderSize(script, preamble)
	start, _ := rest.Peek(preamble)
	start = bytes.Clone(start)
	_, _ = rest.Discard(len(start))
	return io.MultiReader(bytes.NewReader(bytes.Replace(start, []byte("\nSET transaction_timeout = 0;"), nil, 1)), rest)
}
