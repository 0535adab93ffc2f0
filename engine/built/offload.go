package built

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
)

const offloadMagic = "\x10\xff\x10\xad"

var offloadArch = regexp.MustCompile(`\x00(gfx[\w:+-]+)\x00`)

// readOffloadBinaries reads the section in which OpenMP and clang's new offload driver keep device
// code. It is a row of binaries. Each has a header, which leads to its entries, and each of those to an image.
func (r *reader) readOffloadBinaries(p part) {
	for offset := skipZeros(p, 0); offset < p.Size() && r.ctx.Err() == nil; {
		size, err := r.readOffloadBinary(p.inner(offset, p.Size()-offset, fmt.Sprint("the binary at byte ", p.start+offset)))
		if err != nil {
			r.fail(p, "", err)
			return
		}
		offset = skipZeros(p, offset+size)
	}
}

func (r *reader) readOffloadBinary(p part) (size int64, err error) {
	var header struct {
		Magic       [len(offloadMagic)]byte
		Version     uint32
		Size, First uint64
		Count       uint64 // in version 1, the size of the only entry
	}
	if err := binary.Read(p, binary.LittleEndian, &header); err != nil {
		return 0, cutShort(err)
	}
	switch {
	case string(header.Magic[:]) != offloadMagic || header.Size < uint64(binary.Size(header)):
		return 0, errors.New("it is corrupt: it does not start as an offload binary does")
	case header.Version == 1:
		header.Count = 1
	case header.Version != 2:
		return 0, fmt.Errorf("it has an offload binary of version %d, and bench reads versions 1 and 2", header.Version)
	case header.Count > maxBundleEntries:
		return 0, fmt.Errorf("it has %d entries, which is past the limit of %d", header.Count, maxBundleEntries)
	}
	type entry struct {
		Kinds, Strings, StringCount uint64
		Offset, Size                uint64
	}
	entries := make([]entry, header.Count)
	if err := errors.Join(checkWithin("an offload binary", 0, header.Size, p.Size()), checkWithin("its entry", header.First, 1, p.Size())); err != nil {
		return 0, err
	}
	if err := binary.Read(io.NewSectionReader(p, int64(header.First), p.Size()), binary.LittleEndian, entries); err != nil {
		return 0, cutShort(err)
	}
	for _, e := range entries {
		if err := checkWithin("an image", e.Offset, e.Size, int64(header.Size)); err != nil {
			return 0, err
		}
		r.readImage(p.inner(int64(e.Offset), int64(e.Size), "its image"), p.head(0, int(min(e.Offset, bundleAlignment))))
	}
	return int64(header.Size), nil
}

// readImage passes over the code of other vendors. The strings before an image name its processor.
func (r *reader) readImage(image part, before []byte) {
	header, err := elfHeader(image.SectionReader)
	at := place{offset: image.start, size: image.Size()}
	if err == nil && elf.Machine(header.Machine) == elf.EM_AMDGPU {
		r.readCodeObject(image, "", at)
		return
	}
	if match := offloadArch.FindSubmatch(before); match != nil {
		target, _ := targetOf("-" + string(match[1])) // without one, the problem is that of every target
		r.readEntry(image, target, at)
	}
}
