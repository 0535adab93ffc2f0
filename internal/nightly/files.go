package nightly

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/reports"
)

// latest is the stem of the reports on the newest night.
const latest = "latest"

// write stores each report under each stem, in three formats. As the latest, one that there is not takes its old files along.
func (c Config) write(o Outcome, stems ...string) error {
	dir := filepath.Join(c.Reports, url.PathEscape(c.Engine.Name))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for suffix, r := range map[string]*reports.Report{"": o.Night, "-release": o.Drift} {
		for extension, format := range map[string]reports.Format{".html": reports.HTML, ".md": reports.Markdown, ".json": reports.JSON} {
			for _, stem := range stems {
				if r == nil && stem != latest {
					continue
				}
				if err := replaceFile(filepath.Join(dir, stem+suffix+extension), format, r); err != nil {
					return fmt.Errorf("writing the report: %w", err)
				}
			}
		}
		if r != nil && r.Problem != review.ErrUnfinished {
			c.note("Wrote %s.html, .md and .json", filepath.Join(dir, stems[0]+suffix))
		}
	}
	return nil
}

func replaceFile(path string, format reports.Format, r *reports.Report) error {
	if r == nil {
		return os.RemoveAll(path)
	}
	var text bytes.Buffer
	if err := reports.WriteReport(&text, format, *r, false); err != nil {
		return err
	}
	return disk.WriteWhole(path, text.Bytes())
}

// Withdraw replaces the latest reports with one that has no verdict, and says why.
// Whoever opens them after a night that failed must not find an earlier night's pass.
func (c Config) Withdraw(why error) error {
	if c.Revision != "" {
		return nil // to fill in the past says nothing about the present
	}
	err := c.write(Outcome{Night: &reports.Report{Title: c.Engine.Series, Problem: why}}, latest)
	if err != nil {
		// A full disk still lets them be removed.
		return errors.Join(err, c.write(Outcome{}, latest))
	}
	return nil
}

// WithdrawIfAny is Withdraw for a night that may not even know its engine. It then takes the
// only one that has reports. Where there are none, it makes none.
func (c Config) WithdrawIfAny(why error) error {
	folders, _ := os.ReadDir(c.Reports)
	folders = slices.DeleteFunc(folders, func(f os.DirEntry) bool {
		_, err := os.Stat(filepath.Join(c.Reports, f.Name(), latest+".md"))
		_, releaseErr := os.Stat(filepath.Join(c.Reports, f.Name(), latest+"-release.md"))
		return err != nil && releaseErr != nil || c.Engine.Name != "" && f.Name() != url.PathEscape(c.Engine.Name)
	})
	if len(folders) != 1 {
		return nil
	}
	c.Engine.Name, _ = url.PathUnescape(folders[0].Name())
	return c.Withdraw(why)
}
