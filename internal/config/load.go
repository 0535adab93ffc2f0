package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSize      = 1 << 20
	mostProblems = 10
)

// Load reads the file at path. For no path it reads the working folder's, if there is one.
func Load(path string) (*File, error) {
	if path == "" {
		if _, err := os.Lstat(Name); errors.Is(err, fs.ErrNotExist) {
			return Default(), nil
		}
		path = Name
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

func parse(path string, text []byte) (*File, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s: the file is larger than the limit of 1 MiB", path)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))

	p := &problems{path: path, lines: map[string]int{}}
	outlineOf(text, p)
	if len(p.list) > 0 {
		return nil, errors.Join(p.list...)
	}
	file := Default()
	doc := document{Remats: file.Remats, Timing: file.Timing, Listings: file.Listings}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&doc)
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := mistake.Position()
		// The library takes a character for its first byte, and pasted text brings those that look like a space or a quote.
		if lines := bytes.Split(text, []byte("\n")); line <= len(lines) && column <= len(lines[line-1]) {
			if r, size := utf8.DecodeRune(lines[line-1][column-1:]); size > 1 {
				return nil, fmt.Errorf("%s:%d: unexpected character %#U; type a plain space or quote in its place", path, line, r)
			}
		}
		return nil, fmt.Errorf("%s:%d: %s", path, line, strings.TrimPrefix(mistake.Error(), "toml: "))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	file.Path = path
	file.read(doc, p)
	if len(p.list) > 0 {
		return nil, errors.Join(p.list...)
	}
	return file, nil
}

// problems gathers what is wrong with a file, so that all of it can be mended at once.
type problems struct {
	path  string
	lines map[string]int // of each key
	list  []error
}

func (p *problems) atLine(line int, format string, args ...any) {
	if len(p.list) < mostProblems {
		p.list = append(p.list, fmt.Errorf("%s:%d: %.400s", p.path, line, fmt.Sprintf(format, args...)))
	}
}

func (p *problems) at(k key, format string, args ...any) {
	written := k
	for len(written) > 1 && p.lines[written.String()] == 0 {
		written = written[:len(written)-1]
	}
	p.atLine(p.lines[written.String()], "%s: %s", k, fmt.Sprintf(format, args...))
}
