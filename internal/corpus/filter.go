package corpus

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// filter is a list of valid globs. An empty one matches everything.
type filter []string

func newFilter(globs []string) (filter, error) {
	for _, glob := range globs {
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("--include %q is not a valid glob", glob)
		}
	}
	return globs, nil
}

func (f filter) matches(file string) bool {
	return len(f) == 0 || slices.ContainsFunc(f, func(glob string) bool {
		return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), file) ||
			!strings.Contains(glob, "/") && doublestar.MatchUnvalidated(glob, path.Base(file))
	})
}

// mayMatchBelow is false only if no file in the folder can match.
func (f filter) mayMatchBelow(folder string) bool {
	return len(f) == 0 || slices.ContainsFunc(f, func(glob string) bool {
		fixed, _ := doublestar.SplitPattern(strings.TrimPrefix(glob, "./"))
		return fixed == "." || strings.HasPrefix(fixed+"/", folder+"/") || strings.HasPrefix(folder, fixed+"/")
	})
}
