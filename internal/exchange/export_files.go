package exchange

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/record"
)

// standardOutput is the path that stands for it.
const standardOutput = "-"

// Export is a request to write a run for another program.
type Export struct {
	Options
	Output string // a path; empty or "-" for Stdout
	Schema string // a path for LNT's schema, or "-" for Stdout; empty for none
	Stdout io.Writer
}

// Write exports the run that load returns, and returns a sentence for each thing that the format
// made it leave out. It does not call load for [LNTSchema].
//
// Whoever reads the files next must find this export, whole, or nothing. So earlier files go
// first, before anything can fail or be killed, and a new file gets its name only once it is complete.
func (e Export) Write(load func() (record.RunResults, error)) (omissions []string, err error) {
	e.Output = cmp.Or(e.Output, standardOutput)
	if err := e.discardFiles(); err != nil {
		return nil, err
	}
	omissions, err = e.write(load)
	if err != nil {
		return nil, errors.Join(err, e.discardFiles())
	}
	return omissions, nil
}

func (e Export) write(load func() (record.RunResults, error)) (omissions []string, err error) {
	switch {
	case e.Format != LNT && e.Schema+e.Order+e.Machine != "":
		return nil, errors.New("--schema, --order and --machine go with --format lnt")
	case e.Format == LNTSchema:
		return nil, e.writeSchema(e.Output)
	case e.Schema != "" && filepath.Clean(e.Schema) == filepath.Clean(e.Output):
		return nil, errors.New("the report and its schema need a file each")
	}
	run, err := load()
	if err != nil {
		return nil, err
	}
	var exported bytes.Buffer
	omissions, err = writeRun(&exported, run, e.Options)
	if err != nil {
		return nil, err
	}
	if err := e.writeFile(e.Output, exported.Bytes()); err != nil {
		return nil, err
	}
	if e.Schema == "" {
		return omissions, nil
	}
	return omissions, e.writeSchema(e.Schema)
}

func (e Export) writeSchema(path string) error {
	var schema bytes.Buffer
	if err := writeLNTSchema(&schema); err != nil {
		return err
	}
	return e.writeFile(path, schema.Bytes())
}

func (e Export) writeFile(path string, content []byte) (err error) {
	if path == standardOutput {
		_, err = e.Stdout.Write(content)
		return err
	}
	if isSpecial(path) {
		err = os.WriteFile(path, content, 0o666)
	} else {
		err = disk.WriteWhole(path, content)
	}
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", path, errors.Unwrap(err))
	}
	return nil
}

func (e Export) discardFiles() error { return errors.Join(discard(e.Output), discard(e.Schema)) }

// discard removes a file. It empties one that lies behind a link, or in a folder that it may not change.
func discard(path string) error {
	info, err := os.Stat(path)
	if path == standardOutput || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	if !isSpecial(path) {
		if err := os.Remove(path); err == nil {
			return nil
		}
	}
	if err := os.Truncate(path, 0); err != nil {
		return fmt.Errorf("cannot replace %q, which is not the result of this export: %w", path, errors.Unwrap(err))
	}
	return nil
}

// isSpecial reports whether a path is a link, a pipe, a device or the like, which must not be replaced.
func isSpecial(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.Mode().IsRegular()
}
