package corpus

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/occubench/occubench/internal/inputfile"
)

// filter is a list of valid globs. An empty one matches everything.
type filter []string

func newFilter(globs []string) (filter, error) {
	for _, glob := range globs {
		if err := inputfile.CheckGlob(glob); err != nil {
			return nil, fmt.Errorf("--include %w", err)
		}
	}
	return globs, nil
}

func (f filter) matches(file string) bool { return inputfile.Included(f, file) }

// mayMatchBelow is false only if no file in the folder can match.
func (f filter) mayMatchBelow(folder string) bool {
	return len(f) == 0 || slices.ContainsFunc(f, func(glob string) bool {
		fixed, _ := doublestar.SplitPattern(strings.TrimPrefix(glob, "./"))
		return fixed == "." || strings.HasPrefix(fixed+"/", folder+"/") || strings.HasPrefix(folder, fixed+"/")
	})
}

// namesPathThrough reports whether a glob spells out a folder before its first wildcard.
func (f filter) namesPathThrough(folder string) bool {
	return slices.ContainsFunc(f, func(glob string) bool {
		fixed, _ := doublestar.SplitPattern(strings.TrimPrefix(glob, "./"))
		return strings.HasPrefix(fixed+"/", folder+"/")
	})
}
