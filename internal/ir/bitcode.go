package ir

import (
	"bytes"
	"encoding/binary"
	"errors"
)

const (
	bitcodeMagic = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b"

	enterBlock, plainRecord = 1, 3 // the bitstream's built-in entries
	moduleBlock             = 8
	tripleRecord            = 2
)

// IsBitcode reports whether data starts as LLVM bitcode does.
func IsBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte(bitcodeMagic)) || bytes.HasPrefix(data, []byte(wrapperMagic))
}

// BitcodeTriple returns a bitcode module's triple, or "" if it has none. llc cannot
// tell us, since it gives such a module the triple of its host.
func BitcodeTriple(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte(wrapperMagic)) && len(data) >= 12 {
		data = data[min(uint64(binary.LittleEndian.Uint32(data[8:])), uint64(len(data))):]
	}
	if !bytes.HasPrefix(data, []byte(bitcodeMagic)) {
		return "", errors.New("the file is not LLVM bitcode")
	}
	r := bitReader{data: data, pos: 32}
	for width := 2; !r.exhausted(); {
		switch r.fixed(width) {
		case enterBlock:
			id, innerWidth := r.vbr(8), r.vbr(4)
			r.pos = (r.pos + 31) &^ 31
			if words := r.fixed(32); id == moduleBlock {
				width = int(min(max(innerWidth, 2), 32))
			} else {
				r.pos += 32 * words
			}
		case plainRecord:
			code, count := r.vbr(6), r.vbr(6)
			var text []byte
			for ; count > 0 && !r.exhausted(); count-- {
				text = append(text, byte(r.vbr(6)))
			}
			if code == tripleRecord && count == 0 {
				return string(text), nil
			}
		default:
			// LLVM writes the triple before the module's first abbreviation.
			return "", nil
		}
	}
	return "", errors.New("the bitcode is truncated")
}

type bitReader struct {
	data []byte
	pos  uint64 // in bits
}

func (r *bitReader) exhausted() bool { return r.pos/8 >= uint64(len(r.data)) }

func (r *bitReader) fixed(width int) (value uint64) {
	for i := 0; i < width && !r.exhausted(); i++ {
		value |= uint64(r.data[r.pos/8]>>(r.pos%8)&1) << i
		r.pos++
	}
	return value
}

// vbr reads a number in chunks whose top bit says that another follows.
func (r *bitReader) vbr(width int) (value uint64) {
	more := uint64(1) << (width - 1)
	for shift := 0; ; shift += width - 1 {
		chunk := r.fixed(width)
		value |= chunk &^ more << shift
		if chunk&more == 0 {
			return value
		}
	}
}
