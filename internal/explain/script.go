package explain

// This file has what the scripts that reproduce a change or a gain have in common.

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/reports"
)

// TargetFolder is where one target's files go under dir, when so many functions are written.
func TargetFolder(dir, target string, functions int) string {
	if functions == 1 {
		return dir
	}
	return filepath.Join(dir, filepath.Base(target))
}

// ArgumentPath spells a path so that no command takes it for a flag.
func ArgumentPath(path string) string {
	path = filepath.Clean(path)
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// Figures puts a result on one line.
func Figures(f engine.Function) string {
	if f.Status != engine.OK {
		return string(f.Status) + ": " + f.Reason
	}
	var figures []string
	for _, m := range engine.ExactMetrics() {
		if value, known := f.Values.Get(m); known {
			figures = append(figures, fmt.Sprintf("%s=%d", m, value))
		}
	}
	return strings.Join(figures, " ")
}

// Comment is a line that a shell ignores.
func Comment(format string, args ...any) string {
	return "# " + reports.Printable(fmt.Sprintf(format, args...)) + "\n"
}
