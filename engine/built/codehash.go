package built

// Machine code depends on its place in one way: it reaches data and other functions by their distance.
//
//	s_getpc_b64 s[4:5]
//	s_add_u32   s4, s4, 0xfffc94a0
//	s_addc_u32  s5, s5, 0xffffffff
//
// Those literals change whenever another kernel grows, and are zero until the object is linked. So the
// hash leaves them out. It finds them by their encoding, without decoding the instructions in between.
// The weakness is that a kernel which only turns to another table or callee keeps its hash.

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"github.com/occubench/occubench/engine/internal/kernel"
)

const (
	word = 4

	sop1, sop1Mask = 0xbe800000, 0xff8000ff // with no source
	sop2OpcodeMask = 0xff800000
	addU32         = 0x80000000
	addcU32        = 0x82000000
	addU64         = 0xa9800000
	literal32      = 0xff
	literal64      = 0xfe

	// additionReach is how many words after s_getpc the additions may lie, past extensions and waits.
	additionReach = 10
)

func getPCOpcode(processor string) uint32 {
	switch {
	case strings.HasPrefix(processor, "gfx8"), strings.HasPrefix(processor, "gfx9"):
		return 0x1c
	case strings.HasPrefix(processor, "gfx6"), strings.HasPrefix(processor, "gfx7"), strings.HasPrefix(processor, "gfx10"):
		return 0x1f
	}
	return 0x47
}

// hashCode changes the code that it is given.
func hashCode(code []byte, processor string) string {
	getPC := sop1 | getPCOpcode(processor)<<8
	for at := 0; at+word <= len(code); at += word {
		if w := binary.LittleEndian.Uint32(code[at:]); w&(sop1Mask|0xff00) == getPC {
			clearDistance(code[at+word:min(len(code), at+word+additionReach*word)], w>>16&0x7f)
		}
	}
	digest := sha256.New()
	digest.Write(code)
	return kernel.CodeHash(digest)
}

// clearDistance zeroes the literals that are added to a pair of registers.
func clearDistance(code []byte, pair uint32) {
	for at := 0; at+2*word <= len(code); at += word {
		w := binary.LittleEndian.Uint32(code[at:])
		opcode, source, literal := w&sop2OpcodeMask, w&0xff, w>>8&0xff
		switch {
		case opcode == addU32 && source == pair && literal == literal32:
			at += word
			clear(code[at:][:word])
		case opcode == addcU32 && source == pair+1 && literal == literal32, opcode == addU64 && source == pair && literal == literal32:
			clear(code[at+word:][:word])
			return
		case opcode == addU64 && source == pair && literal == literal64:
			clear(code[at+word : min(len(code), at+3*word)])
			return
		}
	}
}
