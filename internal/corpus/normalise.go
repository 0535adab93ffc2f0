package corpus

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// normalise undoes what editors and shells do to text, so that a file has the same
// hash however it was saved. All other bytes stay, valid UTF-8 or not.
func normalise(content []byte) ([]byte, error) {
	startsWith := func(prefix string) bool { return bytes.HasPrefix(content, []byte(prefix)) }
	switch {
	case startsWith("BC\xc0\xde"), startsWith("\xde\xc0\x17\x0b"): // bitcode, bare or in a wrapper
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
	}
	return content, nil
}
