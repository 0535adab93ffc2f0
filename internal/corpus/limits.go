package corpus

import (
	"bytes"
	"debug/elf"
	"fmt"

	"github.com/occubench/occubench/internal/ir"
)

// These are the limits that docs/limits.md states. They bound what a file costs, but one just within
// them can still take hundreds of MiB to parse. Only llc looks inside bitcode, under its own limits.
const (
	maxSize       = 512 << 20 // of a file, both on disk and decompressed
	maxLine       = 16 << 20
	maxWindow     = 128 << 20 // of a zstd archive; the zstd command has the same limit
	maxIRNesting  = 256
	maxYAMLDepth  = 32
	maxYAMLValues = 1_000_000 // in the header of one function, besides its registers
	maxYAMLKeys   = 1000      // in one mapping, which takes time with the square of their number
	maxFolderUses = 100       // paths to one folder, through links
)

// A limitError says that a file is sound as far as it was read, but past a limit.
type limitError string

func (e limitError) Error() string { return string(e) }

var errTooLarge = limitError(fmt.Sprintf("it is larger than the limit of %d MiB", maxSize>>20))

func limitAt(line int, format string, args ...any) error {
	return limitError(fmt.Sprintf("line %d: ", line) + fmt.Sprintf(format, args...))
}

// A meter checks the size and the lines of what is written to it, and keeps none of it.
type meter struct {
	size           int64
	binary         bool
	column         int
	feeds, returns int
}

func (m *meter) Write(p []byte) (int, error) {
	if m.size == 0 {
		m.binary = ir.IsBitcode(p) || bytes.HasPrefix(p, []byte(elf.ELFMAG))
	}
	m.size += int64(len(p))
	if m.size > maxSize {
		return 0, errTooLarge
	}
	for rest := p; len(rest) > 0 && !m.binary; {
		// No whole line within this part can be too long, so only its end matters.
		part := rest[:min(len(rest), maxLine+1-m.column)]
		rest = rest[len(part):]
		feeds, returns := bytes.Count(part, []byte("\n")), bytes.Count(part, []byte("\r"))
		m.feeds, m.returns, m.column = m.feeds+feeds, m.returns+returns, m.column+len(part)
		if feeds+returns > 0 {
			m.column = len(part) - 1 - bytes.LastIndexAny(part, "\r\n")
		}
		if m.column > maxLine {
			return 0, limitAt(max(m.feeds, m.returns)+1, "the line is longer than the limit of %d MiB", maxLine>>20)
		}
	}
	return len(p), nil
}
