package exchange

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

// Format is a form in which other programs read a run.
type Format string

const (
	CSV       Format = "csv"
	JSON      Format = "json"
	LNT       Format = "lnt"
	LNTSchema Format = "lnt-schema" // the test suite that an LNT server needs first; it is of no run
	ShaderDB  Format = "shader-db"
)

// ParseFormat returns the named format. Letter case is ignored.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(name))
	if !slices.Contains([]Format{CSV, JSON, LNT, LNTSchema, ShaderDB}, format) {
		return "", errors.New("use csv, json, lnt, lnt-schema or shader-db; 'bench show' prints tables")
	}
	return format, nil
}

// Options says how to export a run.
type Options struct {
	Format Format
	// Order and Machine place an LNT report. By default they follow from the run.
	Order, Machine string
}

// writeRun writes a finished run, and returns a sentence for each thing that the format
// made it leave out. No format can say that rows are missing, so other runs are refused.
func writeRun(w io.Writer, run record.RunResults, opts Options) (omissions []string, err error) {
	if run.State != record.Finished {
		return nil, fmt.Errorf("%w; exported, it would pass for a whole run. 'bench show' prints what it has", run.Unfinished())
	}
	switch opts.Format {
	case CSV:
		return nil, reports.WriteResults(w, reports.CSV, run)
	case JSON:
		return nil, reports.WriteResults(w, reports.JSON, run)
	case LNT:
		return writeLNT(w, run, opts)
	case ShaderDB:
		return writeShaderDB(w, run)
	}
	return nil, fmt.Errorf("unknown format %q", opts.Format)
}
