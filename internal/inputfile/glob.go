package inputfile

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// CheckGlob fails for a glob that cannot match anything because of its syntax.
func CheckGlob(glob string) error {
	if glob == "" || !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob; check its brackets and braces", glob)
	}
	return nil
}

// Match reports whether a glob selects a file, by its path inside the corpus.
// A glob without a slash also selects by base name, as in a .gitignore.
// One that selects a file selects its twins and its variants.
func Match(glob, file string) bool {
	if shared, isTwin := CutTwin(file); isTwin && Match(glob, shared) {
		return true
	}
	if test := testOf(file); test != file && Match(glob, test) {
		return true
	}
	if !strings.Contains(glob, "/") {
		file = path.Base(file)
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), file)
}

// Included reports whether any of the globs selects a file. No globs at all select every file.
func Included(globs []string, file string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return Match(glob, file) })
}
