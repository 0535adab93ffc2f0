package reports

import (
	"strings"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/text"
)

var shortTritonKeys = strings.NewReplacer("warps=", "w", "stages=", "s", "tile=", "", "types=", "")

// shortenFile fits a file's path into a column beside that of its function. A Triton entry
// gives up the kernel's name and the longest keys first, since its values are what tell it from the next.
func shortenFile(file string, width int) string {
	entry := inputfile.TritonEntry(file)
	if entry == "" || text.Width(text.Printable(file)) <= width {
		return text.Path(file, width)
	}
	at := strings.LastIndex(file, entry)
	_, configuration, _ := strings.Cut(file[at:], "(")
	short := text.Printable(file[:at] + "(" + shortTritonKeys.Replace(configuration))
	if text.Width(short) > width {
		return text.Path(file, width)
	}
	return short
}
