package exchange

// This file reads CSV as people and spreadsheets save it. The header is the first line that has
// the required columns under some separator, and that separator then holds for the whole file.

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// headerSearchLines is how far down a file its header may be.
const headerSearchLines = 100

// sheet yields the rows below a header.
type sheet struct {
	header     []string // in lower case, with underscores between words
	headerLine int
	preamble   [][]byte // the lines above the header

	csv    *csv.Reader
	window *window
}

// sheetRow is a line of trimmed cells, one for each column of the header.
type sheetRow struct {
	line  int
	cells []string
	// unended is set if the file stops in the row's last cell, with no line end to show that the cell is whole.
	unended bool
}

// openSheet reads a file within limits, and finds its header.
func openSheet(r io.Reader, limits limits, required []string) (*sheet, error) {
	content, err := readText(r, limits)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, errors.New("the file is empty")
	}
	if !bytes.Contains(content, []byte("\n")) {
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}

	// Failing a header, the error is about the line that came nearest to being one.
	problem := fmt.Errorf("found no header with the columns %s; the file must be CSV, in UTF-8 or in UTF-16 with a byte order mark",
		strings.Join(required, ", "))
	fewestMissing := len(required)
	separators := []rune{',', ';', '\t'}
	var preamble [][]byte
	for number := 1; number <= headerSearchLines && len(content) > 0; number++ {
		var line []byte
		line, content, _ = bytes.Cut(content, []byte("\n"))
		if stated, ok := bytes.CutPrefix(line, []byte("sep=")); ok && len(stated) > 0 {
			separators = append(separators, rune(stated[0]))
		}
		for _, separator := range separators {
			header := columnNames(splitLine(line, separator))
			_, missing := partition(required, func(name string) bool { return slices.Contains(header, name) })
			if len(missing) == 0 {
				rows := &window{content: content}
				return &sheet{header: header, headerLine: number, preamble: preamble, csv: newCSVReader(rows, separator), window: rows}, nil
			}
			if len(missing) < fewestMissing {
				fewestMissing = len(missing)
				problem = fmt.Errorf("line %d: the header has no column named %s", number, strings.Join(missing, " or "))
			}
		}
		preamble = append(preamble, line)
	}
	return nil, problem
}

func newCSVReader(source io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(source)
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	r.ReuseRecord = true
	return r
}

// splitLine returns no cells for a line that is not CSV.
func splitLine(line []byte, separator rune) []string {
	cells, err := newCSVReader(bytes.NewReader(line), separator).Read()
	if err != nil {
		return nil
	}
	return cells
}

func columnNames(cells []string) []string {
	var names []string
	for _, cell := range withoutEmptyEnd(cells) {
		words := strings.Fields(strings.ReplaceAll(strings.ToLower(cell), "-", " "))
		names = append(names, strings.Join(words, "_"))
	}
	return names
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// next returns the next row, which is valid until the following call, or io.EOF.
// It passes over blank rows, and over the repeated headers of concatenated files.
func (s *sheet) next() (sheetRow, error) {
	for {
		cells, err := s.readCells()
		if err != nil {
			return sheetRow{}, err
		}
		line, _ := s.csv.FieldPos(0)
		line += s.headerLine
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		columns, filled := len(s.header), len(withoutEmptyEnd(cells))
		unended := s.atEnd() && !endsInLineBreak(s.window.content)
		switch {
		case filled == 0, s.isHeader(cells):
			continue
		case len(cells) < columns:
			cause := "is the file cut short?"
			if unended {
				cause = "the file is cut short"
			}
			return sheetRow{}, fmt.Errorf("line %d, column %s: the row ends after %d of %d cells; %s",
				line, s.columnLabel(len(cells)), len(cells), columns, cause)
		case filled > columns:
			return sheetRow{}, fmt.Errorf("line %d, column %d: the header has only %d columns; put quotes around a cell that holds %q",
				line, filled, columns, s.csv.Comma)
		}
		return sheetRow{line, cells[:columns], unended && len(cells) == columns}, nil
	}
}

// readCells returns the next row's cells, as they stand in the file.
func (s *sheet) readCells() ([]string, error) {
	start := int(s.csv.InputOffset())
	s.window.end = start + longestRow
	cells, err := s.csv.Read()
	if errors.Is(err, errLongRow) {
		line := s.headerLine + bytes.Count(s.window.content[:start], []byte("\n")) + 1
		return nil, fmt.Errorf("line %d: %w; is a closing quote missing?", line, err)
	}
	syntax, malformed := errors.AsType[*csv.ParseError](err)
	if !malformed {
		return cells, err
	}
	cause := syntax.Err
	quoteIsOpen := bytes.Count(s.window.content[start:], []byte(`"`))%2 == 1
	if errors.Is(cause, csv.ErrQuote) && s.atEnd() && quoteIsOpen {
		cause = errors.New("the file ends inside this quoted cell; it is cut short, or a closing quote is missing")
	}
	return nil, fmt.Errorf("line %d, column %s: %w", s.headerLine+syntax.StartLine, s.columnLabel(len(cells)), cause)
}

func (s *sheet) atEnd() bool { return int(s.csv.InputOffset()) == len(s.window.content) }

func endsInLineBreak(content []byte) bool {
	return bytes.HasSuffix(content, []byte("\n")) || bytes.HasSuffix(content, []byte("\r"))
}

func (s *sheet) isHeader(cells []string) bool {
	return strings.EqualFold(cells[0], s.header[0]) && slices.Equal(columnNames(cells), s.header)
}

// columnLabel is a column's quoted name, or its number if it has none.
func (s *sheet) columnLabel(index int) string {
	if index < len(s.header) && s.header[index] != "" {
		return fmt.Sprintf("%.40q", s.header[index])
	}
	return fmt.Sprint(index + 1)
}
