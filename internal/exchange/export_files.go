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
// An earlier export may be the only copy of a run that has since been pruned. So a file is
// replaced only by a complete export, and the report is written last, when nothing else can fail.
func (e Export) Write(load func() (record.RunResults, error)) (omissions []string, err error) {
	e.Output = cmp.Or(e.Output, standardOutput)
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
	if e.Schema != "" {
		if err := e.writeSchema(e.Schema); err != nil {
			return nil, err
		}
	}
	return omissions, e.writeFile(e.Output, exported.Bytes())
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

// isSpecial reports whether a path is a link, a pipe, a device or the like, which must not be replaced.
func isSpecial(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.Mode().IsRegular()
}
