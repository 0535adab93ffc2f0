package native

import (
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/internal/mir"
)

// splitFile is the text of a MIR file, split so that a function can give way to another version of it.
type splitFile struct {
	preamble string
	names    []string
	bodies   []string // each function's header and blocks
	ends     []string // the markers that follow it
}

func split(file *mir.File) splitFile {
	p := splitFile{preamble: file.Preamble, names: kernel.Names(file)}
	for _, f := range file.Functions {
		text := string(f.Append(nil))
		end := len(text)
		for _, marker := range []string{"\n...", "\n---"} {
			if at := strings.Index(text[:end], marker); at >= 0 {
				end = at + 1
			}
		}
		p.bodies, p.ends = append(p.bodies, text[:end]), append(p.ends, text[end:])
	}
	return p
}

// with returns the file's text with other bodies.
func (p splitFile) with(body func(i int) string) []byte {
	text := []byte(p.preamble)
	for i, end := range p.ends {
		text = append(append(text, body(i)...), end...)
	}
	return text
}

var metadataReference = regexp.MustCompile(`!\d`)

// canTake reports whether a function of another file means the same in this one. llc numbers
// metadata anew when it prints, which changes nothing only if it printed this file too.
func (p splitFile) canTake(other splitFile) func(body string) bool {
	if slices.Equal(metadata(p.preamble), metadata(other.preamble)) {
		return func(string) bool { return true }
	}
	return func(body string) bool { return !metadataReference.MatchString(body) }
}

func metadata(preamble string) (definitions []string) {
	for line := range strings.Lines(preamble) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "!") {
			definitions = append(definitions, line)
		}
	}
	return definitions
}
