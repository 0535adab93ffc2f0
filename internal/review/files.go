package review

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/occubench/occubench/reports"
)

// ReportFile is a file that gets a report.
type ReportFile struct {
	Path   string
	Format reports.Format
}

// ParseReportFile takes the format from the extension.
func ParseReportFile(path string) (ReportFile, error) {
	formats := map[string]reports.Format{".html": reports.HTML, ".htm": reports.HTML, ".md": reports.Markdown, ".markdown": reports.Markdown, ".json": reports.JSON, ".csv": reports.CSV, ".table": reports.Table}
	format, known := formats[strings.ToLower(filepath.Ext(path))]
	if !known {
		return ReportFile{}, errors.New("the name must end in .html, .md, .json or .csv")
	}
	return ReportFile{path, format}, nil
}

// Write replaces the file's content with a report.
func (f ReportFile) Write(r reports.Report, all bool) error {
	return f.Replace(func(w io.Writer) error { return reports.WriteReport(w, f.Format, r, all) })
}

// Replace gives the file what write prints, unless that fails.
func (f ReportFile) Replace(write func(io.Writer) error) error {
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return os.WriteFile(f.Path, text.Bytes(), 0o644)
}

// ErrUnfinished is the problem of the report that stands in while a command is at work. Since a command
// can be killed at any moment, an earlier report has to go first, or it would be read as this one's.
var ErrUnfinished = errors.New("the command that writes this report has not finished")

// Withdraw replaces an earlier report with one that has no verdict, and says why. It leaves a pipe or a device alone.
func (f ReportFile) Withdraw(why error) error {
	if info, err := os.Stat(f.Path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return f.Write(reports.Report{Problem: why}, false)
}
