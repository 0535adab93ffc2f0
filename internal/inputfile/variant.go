package inputfile

import (
	"path"
	"regexp"
	"strings"
)

var variantFlags = regexp.MustCompile(`\(-[^/()]*\)((?:\.[^./()]+){1,2})$`)

// Variant names a test as it is compiled with some flags of its RUN lines, such as add(-O0 -global-isel).ll.
// The extension stays last, since it gives the format.
func Variant(file string, flags []string) string {
	if len(flags) == 0 {
		return file
	}
	plain, _ := CutCompression(file)
	at := len(plain) - len(path.Ext(plain))
	return file[:at] + "(" + strings.Join(flags, " ") + ")" + file[at:]
}

// testOf undoes [Variant].
func testOf(file string) string {
	if !strings.Contains(file, "(-") {
		return file
	}
	return variantFlags.ReplaceAllString(file, "$1")
}
