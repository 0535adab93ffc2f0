package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/runline"
)

// trustedSize is how much of a file is held before all of it is known to be within the limits.
const trustedSize = maxLine

// Read returns the file decompressed, and normalised if it is text, unless it is past a limit.
// Its launch file comes with it. An error concerns this file alone, and does not name it.
func (f File) Read() (engine.Input, error) {
	if f.problem != nil {
		return engine.Input{}, f.problem
	}
	content, err := f.content()
	if err == nil {
		content, err = normalise(content)
	}
	if err == nil {
		err = checkNesting(f.Format, content)
	}
	if err != nil {
		return engine.Input{}, fmt.Errorf("cannot read the file: %w", withoutPath(err))
	}
	launches, err := f.launches(content)
	if err != nil {
		return engine.Input{}, err
	}
	if f.Target != "" {
		content = runline.WithFlags(content, f.flags)
	}
	return engine.Input{Name: f.Path, Format: f.Format, Content: content, Launches: launches}, nil
}

// ReadFile is [File.Read] for one file, whatever its name.
func ReadFile(path string) (engine.Input, error) {
	format := inputfile.Format(path)
	return File{Path: path, Format: format, location: path}.Read()
}

func openRegular(location string) (_ *os.File, size int64, err error) {
	// Without O_NONBLOCK, opening a FIFO waits for a writer.
	file, err := os.OpenFile(location, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func (f File) content() ([]byte, error) {
	file, size, err := openRegular(f.location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if size > maxSize {
		return nil, errTooLarge
	}
	_, compression := inputfile.CutCompression(f.Path)
	content, err := unpack(io.NewSectionReader(file, 0, size), compression)
	switch _, pastLimit := errors.AsType[limitError](err); {
	case err == nil, pastLimit, compression == "":
		return content, err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, fmt.Errorf("its zstd window is larger than the limit of %d MiB; compress it without --long", maxWindow>>20)
	}
	return nil, fmt.Errorf("it is not a valid %s archive: %w", compression, err)
}

// unpack measures a large file before keeping it, so that refusing one takes little memory.
func unpack(file *io.SectionReader, compression string) ([]byte, error) {
	if compression == "" && file.Size() < trustedSize {
		return readExactly(file, file.Size())
	}
	stream, err := decompress(file, compression)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	head, err := io.ReadAll(io.LimitReader(stream, trustedSize))
	if err != nil || len(head) < trustedSize {
		return head, err
	}
	size, err := io.Copy(&meter{}, io.MultiReader(bytes.NewReader(head), stream))
	if err != nil {
		return nil, err
	}
	again, err := decompress(file, compression)
	if err != nil {
		return nil, err
	}
	defer again.Close()
	return readExactly(again, size)
}

// decompress reads a file from its start.
func decompress(file *io.SectionReader, compression string) (io.ReadCloser, error) {
	source := io.NewSectionReader(file, 0, file.Size())
	switch {
	case compression == "":
		return io.NopCloser(source), nil
	case file.Size() == 0:
		return nil, io.ErrUnexpectedEOF
	case compression == ".gz":
		return gzip.NewReader(source)
	}
	decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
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
