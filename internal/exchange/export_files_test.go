package exchange

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/occubench/occubench/internal/record"
)

func TestAFailedExportKeepsTheEarlierOne(t *testing.T) {
	whole := runOf(waves("a.ll", "f", 8))
	unfinished := whole
	unfinished.State = record.Interrupted
	lnt := Options{Format: LNT, Order: "1"}
	for want, c := range map[string]struct {
		export  Export
		run     record.RunResults
		loadErr error
	}{
		"no such run":          {Export{Options: lnt, Output: "old", Schema: "link"}, whole, errors.New("no such run")},
		"has not finished":     {Export{Options: Options{Format: CSV}, Output: "link"}, unfinished, nil},
		"go with --format lnt": {Export{Options: Options{Format: CSV, Order: "1"}, Output: "old"}, whole, nil},
		"a file each":          {Export{Options: lnt, Output: "old", Schema: "./old"}, whole, nil},
		"cannot write":         {Export{Options: lnt, Output: "old", Schema: "nowhere/schema"}, whole, nil},
	} {
		t.Chdir(t.TempDir())
		earlier := []byte("earlier")
		if err := errors.Join(os.WriteFile("old", earlier, 0o666), os.WriteFile("linked", earlier, 0o666), os.Symlink("linked", "link")); err != nil {
			t.Fatal(err)
		}
		_, err := c.export.Write(func() (record.RunResults, error) { return c.run, c.loadErr })
		wantError(t, err, want)
		for _, path := range []string{"old", "link"} {
			if left, _ := os.ReadFile(path); !bytes.Equal(left, earlier) {
				t.Errorf("%s: %s holds %q", want, path, left)
			}
		}
		if !isSpecial("link") {
			t.Errorf("%s: the link is gone", want)
		}
	}
}
