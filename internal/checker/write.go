package checker

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/occubench/occubench/engine/check"
	"github.com/occubench/occubench/internal/record"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// write puts a reproducer in a folder whose name is the same each time, and safe whatever
// the function is called.
func write(dir string, v record.Violation, files check.Reproducer) (folder string, err error) {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", v.File, v.Function))
	folder = filepath.Join(dir, fmt.Sprintf("%s-%s-%.40s-%x", v.Rule, v.Target, unsafeInName.ReplaceAllString(v.Function, "_"), digest[:4]))
	err = os.MkdirAll(folder, 0o777)
	for name, content := range files {
		mode := os.FileMode(0o666)
		if name == check.ScriptName {
			mode = 0o777
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), content, mode)
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot write a reproducer: %w", err)
	}
	return folder, nil
}
