// Package sheet handles CSV as people and spreadsheets save it.
package sheet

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

// Reader yields the rows below a header.
type Reader struct {
	Header     []string // in lower case, with underscores between words
	HeaderLine int

	csv    *csv.Reader
	window *window
}

// Row is a line of trimmed cells, one for each column of the header.
type Row struct {
	Line  int
	Cells []string
}

// NewReader reads a file within limits, and finds the first line that has
// all the required columns. That line decides the separator.
func NewReader(r io.Reader, limits Limits, required []string) (*Reader, error) {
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

	problem := fmt.Errorf("found no header with the columns %s; the file must be CSV, in UTF-8 or in UTF-16 with a byte order mark",
		strings.Join(required, ", "))
	fewestMissing := len(required)
	separators := []rune{',', ';', '\t'}
	for number := 1; number <= headerSearchLines && len(content) > 0; number++ {
		var line []byte
		line, content, _ = bytes.Cut(content, []byte("\n"))
		if stated, ok := bytes.CutPrefix(line, []byte("sep=")); ok && len(stated) > 0 {
			separators = append(separators, rune(stated[0]))
		}
		for _, separator := range separators {
			cells, err := newCSVReader(bytes.NewReader(line), separator).Read()
			if err != nil {
				continue
			}
			header := columnNames(cells)
			missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return slices.Contains(header, name) })
			if len(missing) == 0 {
				rows := &window{content: content}
				return &Reader{Header: header, HeaderLine: number, csv: newCSVReader(rows, separator), window: rows}, nil
			}
			if len(missing) < fewestMissing {
				fewestMissing = len(missing)
				problem = fmt.Errorf("line %d: the header has no column named %s", number, strings.Join(missing, " or "))
			}
		}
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

// Next returns the next row, which is valid until the following call, or io.EOF.
// It passes over blank rows, and over the repeated headers of concatenated files.
func (r *Reader) Next() (Row, error) {
	for {
		cells, err := r.readRow()
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return Row{}, fmt.Errorf("line %d, column %s: %w", r.HeaderLine+syntax.StartLine, r.columnName(len(cells)), syntax.Err)
		}
		if err != nil {
			return Row{}, err
		}
		line, _ := r.csv.FieldPos(0)
		line += r.HeaderLine
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		switch filled := len(withoutEmptyEnd(cells)); {
		case filled == 0, r.isHeader(cells):
			continue
		case len(cells) < len(r.Header):
			return Row{}, fmt.Errorf("line %d, column %s: the row ends after %d of %d cells; is the file cut short?",
				line, r.columnName(len(cells)), len(cells), len(r.Header))
		case filled > len(r.Header):
			return Row{}, fmt.Errorf("line %d, column %d: the header has only %d columns; put quotes around a cell that holds %q",
				line, filled, len(r.Header), r.csv.Comma)
		}
		return Row{line, cells[:len(r.Header)]}, nil
	}
}

func (r *Reader) isHeader(cells []string) bool {
	return strings.EqualFold(cells[0], r.Header[0]) && slices.Equal(columnNames(cells), r.Header)
}

func (r *Reader) columnName(index int) string {
	if index < len(r.Header) && r.Header[index] != "" {
		return fmt.Sprintf("%.40q", r.Header[index])
	}
	return fmt.Sprint(index + 1)
}
