package corpus

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/occubench/occubench/engine"
)

const (
	// maxSize limits a file, both on disk and decompressed.
	maxSize = 512 << 20
	// trustedSize is how much of an archive is held before its full size is known.
	trustedSize = 32 << 20
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxSize>>20)

// Read returns the file decompressed, and normalised if it is text. An error
// concerns this file alone, and does not name it.
func (f File) Read() (engine.Input, error) {
	if f.problem != nil {
		return engine.Input{}, f.problem
	}
	content, err := f.content()
	if err == nil {
		content, err = normalise(content)
	}
	if err != nil {
		return engine.Input{}, fmt.Errorf("cannot read the file: %w", withoutPath(err))
	}
	return engine.Input{Name: f.Path, Format: f.Format, Content: content}, nil
}

// ReadFile is [File.Read] for one file, whatever its name.
func ReadFile(path string) (engine.Input, error) {
	format, _ := classify(path)
	return File{Path: path, Format: format, location: path}.Read()
}

func (f File) content() ([]byte, error) {
	// Without O_NONBLOCK, opening a FIFO waits for a writer.
	file, err := os.OpenFile(f.location, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxSize:
		return nil, errTooLarge
	}
	_, compression := classify(f.Path)
	if compression == "" {
		return readExactly(file, info.Size())
	}
	content, err := unpack(io.NewSectionReader(file, 0, info.Size()), compression)
	if err != nil && !errors.Is(err, errTooLarge) {
		err = fmt.Errorf("it is not a valid %s archive: %w", compression, err)
	}
	return content, err
}

// unpack measures a large archive before keeping it, so that refusing one takes
// little memory.
func unpack(archive *io.SectionReader, compression string) ([]byte, error) {
	stream, err := decompress(archive, compression)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	head, err := io.ReadAll(io.LimitReader(stream, trustedSize))
	if err != nil || len(head) < trustedSize {
		return head, err
	}
	rest, err := io.Copy(io.Discard, io.LimitReader(stream, maxSize-trustedSize+1))
	if err != nil {
		return nil, err
	}
	if trustedSize+rest > maxSize {
		return nil, errTooLarge
	}
	again, err := decompress(archive, compression)
	if err != nil {
		return nil, err
	}
	defer again.Close()
	return readExactly(again, trustedSize+rest)
}

// decompress reads an archive from its start.
func decompress(archive *io.SectionReader, compression string) (io.ReadCloser, error) {
	if archive.Size() == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	source := io.NewSectionReader(archive, 0, archive.Size())
	if compression == ".gz" {
		return gzip.NewReader(source)
	}
	decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxSize))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func readExactly(r io.Reader, size int64) ([]byte, error) {
	content := make([]byte, size)
	_, err := io.ReadFull(r, content)
	return content, err
}
