package built

// A compressed bundle is a header and a zlib or zstd stream, which unpacks to a plain bundle:
//
//	"CCOB", version (16 bits), method (16), total size, size when unpacked, hash (64)
//
// The sizes have 32 bits in version 2, and 64 in version 3. Version 1 lacks the total. The hash is
// the first half of the MD5 of the plain bundle. LLVM's zstd has no checksum, so only that shows damage.

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	packedMagic            = "CCOB"
	zlibMethod, zstdMethod = 0, 1
)

type packedBundle struct {
	offset, size int64 // of the stream, in the file
	method       uint16
	unpacked     uint64
	hash         []byte
}

// readPackedHeader also returns the bundle's total size, or 0 if it does not state it.
func readPackedHeader(p part) (b *packedBundle, total uint64, err error) {
	const longest = 32
	head := make([]byte, longest)
	n, _ := p.ReadAt(head, 0)
	le := binary.LittleEndian
	b = &packedBundle{method: le.Uint16(head[6:])}
	headerSize := longest
	switch version := le.Uint16(head[4:]); {
	case n < longest:
		return nil, 0, errors.New("it is cut short")
	case version == 1:
		headerSize, b.unpacked = 20, uint64(le.Uint32(head[8:]))
	case version == 2:
		headerSize, total, b.unpacked = 24, uint64(le.Uint32(head[8:])), uint64(le.Uint32(head[12:]))
	case version == 3:
		total, b.unpacked = le.Uint64(head[8:]), le.Uint64(head[16:])
	default:
		return nil, 0, fmt.Errorf("it is a compressed bundle of version %d, and bench reads versions 1 to 3", version)
	}
	switch {
	case b.method != zlibMethod && b.method != zstdMethod:
		return nil, 0, fmt.Errorf("it is compressed by the unknown method %d", b.method)
	case b.unpacked > maxUnpacked:
		return nil, 0, pastLimit("once unpacked, it", b.unpacked, maxUnpacked)
	case total != 0 && total < uint64(headerSize):
		return nil, 0, fmt.Errorf("it is corrupt: it states a size of %d bytes", total)
	}
	if err := checkWithin("the compressed code", 0, total, p.Size()); err != nil {
		return nil, 0, err
	}
	b.hash = head[headerSize-8 : headerSize]
	b.offset, b.size = p.start+int64(headerSize), cmp.Or(int64(total), p.Size())-int64(headerSize)
	return b, total, nil
}

// open starts unpacking.
func (b *packedBundle) open(file *io.SectionReader) (io.ReadCloser, error) {
	source := io.NewSectionReader(file, b.offset, b.size)
	if b.method == zlibMethod {
		return zlib.NewReader(source)
	}
	// A window larger than the content is of no use, so a damaged one cannot make us allocate it.
	window := min(maxWindow, max(2*b.unpacked, 8<<20))
	decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// readPacked is [reader.readBundle] for a compressed one. It keeps no kernel of a damaged stream.
func (r *reader) readPacked(p part) (size int64) {
	b, total, err := readPackedHeader(p)
	if err != nil {
		r.fail(p, "", err)
		return 0
	}
	kernels, problems, targets := len(r.Kernels), len(r.Problems), len(r.Targets)
	if err := r.readPackedEntries(p, b); err != nil {
		r.Kernels, r.Problems, r.Targets = r.Kernels[:kernels], r.Problems[:problems], r.Targets[:targets]
		r.fail(p, "", err)
		return 0
	}
	return int64(total)
}

func (r *reader) readPackedEntries(p part, b *packedBundle) error {
	unpacker, err := b.open(r.file)
	if err != nil {
		return cutShort(err)
	}
	defer unpacker.Close()
	digest := md5.New()
	stream := io.TeeReader(io.LimitReader(unpacker, int64(b.unpacked)), digest)
	entries, position, err := readBundleHeader(stream)
	if err != nil {
		return err
	}
	slices.SortStableFunc(entries, func(a, b bundleEntry) int { return cmp.Compare(a.offset, b.offset) })
	var code bytes.Buffer // it grows with what the stream really holds
	for _, e := range entries {
		target, wanted := r.wantsEntry(e.id)
		if !wanted || r.ctx.Err() != nil {
			continue
		}
		if err := checkWithin(fmt.Sprintf("the entry %.80q", e.id), e.offset, e.size, int64(b.unpacked)); err != nil {
			return err
		}
		if e.size > maxCodeObject {
			r.fail(p, target, pastLimit("the code for "+target, e.size, maxCodeObject))
			continue
		}
		if int64(e.offset) < position {
			return errors.New("it is corrupt: its entries overlap")
		}
		code.Reset()
		if _, err := io.CopyN(io.Discard, stream, int64(e.offset)-position); err != nil {
			return cutShort(err)
		}
		if _, err := io.CopyN(&code, stream, int64(e.size)); err != nil {
			return cutShort(err)
		}
		position = int64(e.offset + e.size)
		entry := part{SectionReader: inMemory(code.Bytes()), label: p.label + ", the code for " + target}
		r.readEntry(entry, target, place{int64(e.offset), int64(e.size), b})
	}
	if _, err := io.CopyN(io.Discard, stream, int64(b.unpacked)-position); err != nil {
		return cutShort(err)
	}
	if !bytes.HasPrefix(digest.Sum(nil), b.hash) {
		return errors.New("it is corrupt: what it unpacks to does not have the hash that it states")
	}
	return nil
}

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}
