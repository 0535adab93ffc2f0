package corpus

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/occubench/occubench/internal/ir"
)

// normalise undoes what editors and shells do to text, so that a file has the same
// hash however it was saved. All other bytes stay, valid UTF-8 or not.
func normalise(content []byte) ([]byte, error) {
	if ir.IsBitcode(content) {
		return content, nil
	}
	// No byte order mark starts with ASCII, and decoding copies the text.
	if len(content) > 0 && content[0] >= utf8.RuneSelf {
		// Twice, because iconv puts a mark of its own before the one that a file has.
		decoder := transform.Chain(unicode.BOMOverride(transform.Nop), unicode.BOMOverride(transform.Nop))
		decoded, _, err := transform.Bytes(decoder, content)
		if err != nil {
			return nil, err
		}
		content = decoded
	}
	if len(content) > maxSize {
		return nil, errTooLarge
	}
	// A lone CR ends lines only in a file that has no LF. Elsewhere it may be data in a string.
	if !bytes.Contains(content, []byte("\n")) {
		return bytes.ReplaceAll(content, []byte("\r"), []byte("\n")), nil
	}
	if bytes.Contains(content, []byte("\r\n")) { // to save a copy
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	return content, nil
}
