package corpus

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"

	"github.com/occubench/occubench/internal/ir"
)

// normalise undoes what editors and shells do to text, so that a file has the same
// hash however it was saved. All other bytes stay, valid UTF-8 or not.
func normalise(content []byte) ([]byte, error) {
	startsWith := func(prefix string) bool { return bytes.HasPrefix(content, []byte(prefix)) }
	switch {
	case ir.IsBitcode(content):
		return content, nil
	case startsWith("\xff\xfe"), startsWith("\xfe\xff"):
		var err error
		content, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(content)
		if err != nil {
			return nil, err
		}
		if len(content) > maxSize {
			return nil, errTooLarge
		}
	}
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	if crlf := []byte("\r\n"); bytes.Contains(content, crlf) {
		content = bytes.ReplaceAll(content, crlf, []byte("\n"))
	} else if !bytes.Contains(content, []byte("\n")) {
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	return content, nil
}
