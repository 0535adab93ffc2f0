package exchange

import (
	"bytes"
	"fmt"
	"io"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// longestRow bounds a line, and a row whose quoted cells span lines.
const longestRow = 1 << 20

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MiB", longestRow>>20)

// limits bound a whole file.
type limits struct {
	bytes int // of UTF-8 text
	lines int
}

// asUTF8 drops a byte order mark, and decodes UTF-16 that has one.
func asUTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// readText returns r as UTF-8. It stops as soon as a limit is passed, before any row takes memory.
func readText(r io.Reader, limits limits) ([]byte, error) {
	r = asUTF8(r)
	var chunks [][]byte
	var size, feeds, returns int
	for {
		chunk, err := io.ReadAll(io.LimitReader(r, longestRow))
		if err != nil {
			return nil, err
		}
		if len(chunk) == 0 {
			return bytes.Join(chunks, nil), nil
		}
		chunks = append(chunks, chunk)
		size += len(chunk)
		feeds += bytes.Count(chunk, []byte("\n"))
		returns += bytes.Count(chunk, []byte("\r"))
		lines := max(feeds, returns)
		switch {
		case len(chunk) == longestRow && !bytes.ContainsAny(chunk, "\r\n"):
			return nil, fmt.Errorf("line %d: %w", lines+1, errLongRow)
		case size > limits.bytes:
			return nil, fmt.Errorf("the file is larger than the limit of %d MiB; split it by target", limits.bytes>>20)
		case lines > limits.lines:
			return nil, fmt.Errorf("the file has more than the limit of %d lines; split it by target", limits.lines)
		}
	}
}

// window lets a CSV reader see no further than end, so that one row cannot take a whole file.
type window struct {
	content     []byte
	offset, end int
}

func (w *window) Read(p []byte) (int, error) {
	switch {
	case w.offset == len(w.content):
		return 0, io.EOF
	case w.offset >= w.end:
		return 0, errLongRow
	}
	n := copy(p, w.content[w.offset:min(w.end, len(w.content))])
	w.offset += n
	return n, nil
}

// checkRoom refuses a file whose rows would not fit under a cap on this process's address space,
// as from ulimit -v. Go cannot recover from running out.
func checkRoom(rows, size int) error {
	const bytesPerRow, runtimeReserve = 1400, 1344 << 20 // measured, to the end of storing them
	var limit unix.Rlimit
	needed := uint64(runtimeReserve + bytesPerRow*rows + 2*size)
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || needed <= limit.Cur || rows < 100_000 {
		return nil
	}
	return fmt.Errorf("its %d lines take about %d MiB, and this process is capped at %d MiB; raise the cap, or split the file by target", rows, needed>>20, limit.Cur>>20)
}
