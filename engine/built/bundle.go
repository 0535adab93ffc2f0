package built

// An offload bundle holds one translation unit's code for each target. It starts with its magic and
// a count. Each entry then has an offset from the bundle's start, a size, and an id after its length,
// such as hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-. All numbers have 64 bits.
//
// The .hip_fatbin section of a library has a bundle for each translation unit, plain or compressed,
// with zeros between them.

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/ir"
)

const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	bundleAlignment = 4096
)

type bundleEntry struct {
	id           string
	offset, size uint64
}

func startsBundle(head []byte) bool {
	return bytes.HasPrefix(head, []byte(bundleMagic)) || bytes.HasPrefix(head, []byte(packedMagic))
}

// readBundles reads bundles that follow one another. After a damaged one, it goes on with the next.
func (r *reader) readBundles(p part) {
	for offset := skipZeros(p, 0); offset < p.Size() && r.ctx.Err() == nil; {
		size := r.readBundle(p, offset)
		if size == 0 {
			offset = nextBundle(p, offset+1)
		} else {
			offset = skipZeros(p, offset+size)
		}
	}
}

// salvageBundles reads what it can find in a host file that has no usable table of sections.
func (r *reader) salvageBundles(p part) {
	for offset := nextBundle(p, 0); offset < p.Size() && r.ctx.Err() == nil; {
		offset = nextBundle(p, offset+max(1, r.readBundle(p, offset)))
	}
}

// nextBundle returns the first aligned offset, from the given one on, at which a bundle starts; or the end.
func nextBundle(p part, offset int64) int64 {
	for offset += -offset & (bundleAlignment - 1); offset < p.Size(); offset += bundleAlignment {
		if startsBundle(p.head(offset, len(bundleMagic))) {
			return offset
		}
	}
	return p.Size()
}

func skipZeros(p part, offset int64) int64 {
	for {
		block := p.head(offset, bundleAlignment)
		zeros := len(block) - len(bytes.TrimLeft(block, "\x00"))
		offset += int64(zeros)
		if zeros < bundleAlignment {
			return offset
		}
	}
}

// readBundle returns the bundle's size, or 0 if it is not known.
func (r *reader) readBundle(within part, offset int64) (size int64) {
	p := within.inner(offset, within.Size()-offset, fmt.Sprint("the bundle at byte ", within.start+offset))
	if bytes.HasPrefix(p.head(0, len(packedMagic)), []byte(packedMagic)) {
		return r.readPacked(p)
	}
	entries, size, err := readBundleHeader(bufio.NewReader(p))
	if err != nil {
		r.fail(p, "", err)
		return 0
	}
	isWhole := true
	for _, e := range entries {
		target, wanted := r.wantsEntry(e.id)
		if err := checkWithin(fmt.Sprintf("the entry %.80q", e.id), e.offset, e.size, p.Size()); err != nil && e.size > 0 {
			r.fail(p, target, err)
			isWhole = false
			continue
		}
		if e.size > 0 {
			size = max(size, int64(e.offset+e.size))
		}
		if wanted {
			entry := p.inner(int64(e.offset), int64(e.size), "the code for "+target)
			r.readEntry(entry, target, place{offset: entry.start, size: entry.Size()})
		}
	}
	if !isWhole {
		return 0
	}
	return size
}

// readBundleHeader returns the entries, and how many bytes it has read.
func readBundleHeader(stream io.Reader) (entries []bundleEntry, size int64, err error) {
	var header struct {
		Magic [len(bundleMagic)]byte
		Count uint64
	}
	if err := binary.Read(stream, binary.LittleEndian, &header); err != nil {
		return nil, 0, cutShort(err)
	}
	if string(header.Magic[:]) != bundleMagic {
		return nil, 0, errors.New("it is corrupt: it does not start as an offload bundle does")
	}
	if header.Count > maxBundleEntries {
		return nil, 0, fmt.Errorf("it has %d entries, which is past the limit of %d", header.Count, maxBundleEntries)
	}
	size = int64(binary.Size(header))
	for range header.Count {
		var e struct{ Offset, Size, IDLength uint64 }
		if err := binary.Read(stream, binary.LittleEndian, &e); err != nil {
			return nil, 0, cutShort(err)
		}
		if e.IDLength > maxID {
			return nil, 0, pastLimit("the id of an entry", e.IDLength, maxID)
		}
		id := make([]byte, e.IDLength)
		if _, err := io.ReadFull(stream, id); err != nil {
			return nil, 0, cutShort(err)
		}
		if !entryID.Match(id) {
			return nil, 0, fmt.Errorf("it is corrupt: an entry has the id %.80q", id)
		}
		entries = append(entries, bundleEntry{string(id), e.Offset, e.Size})
		size += int64(binary.Size(e) + len(id))
	}
	return entries, size, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short")
	}
	return fmt.Errorf("it is corrupt: %w", err)
}

// wantsEntry returns the target of an entry's id. It is empty if the id names none: then the entry is
// wanted only if it may be an AMDGPU code object, which names its own.
func (r *reader) wantsEntry(id string) (target string, wanted bool) {
	_, triple, _ := strings.Cut(id, "-")
	if !strings.HasPrefix(triple, "amdgcn") && !strings.HasPrefix(triple, "amdgpu") {
		return "", false
	}
	target, err := targetOf(triple)
	return target, err != nil || r.meets(target)
}

// readEntry reads the code for one target.
func (r *reader) readEntry(p part, target string, at place) {
	switch head := p.head(0, len(elfMagic)); {
	case string(head) == elfMagic:
		r.readCodeObject(p, target, at)
	case ir.IsBitcode(head):
		r.fail(p, target, input.NewProblem(engine.Skipped, "it is LLVM bitcode, which becomes code only when it is linked"))
	default:
		r.fail(p, target, errors.New("it is corrupt: it is neither a code object nor bitcode"))
	}
}
