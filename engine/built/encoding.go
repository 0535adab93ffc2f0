package built

// Two questions must have one answer with and without llvm-objdump, and for a library of any size: whether
// machine code uses LDS, and whether some assembly is that code. Both take only the bounds and the kinds of
// its instructions, which their first bits give:
//
//	bf8c007f            10...   scalar, one word
//	7e0002ff 3f9e0419   0...    vector, whose source 255 stands for the literal after it
//	d86c0000 00000001   110110  LDS, two words
//
// The formats are those of AMD's manuals for each instruction set. The weakness is that a generation
// which is not listed here cannot be walked, and nor can code with data in it.

import (
	"encoding/binary"
	"slices"
	"strings"
)

// isa is a generation of instruction encodings.
type isa int

const (
	unknownISA isa = iota
	gfx6           // and gfx7
	gfx8           // and gfx9
	gfx10
	gfx11
	gfx12
	gfx125 // and gfx13
)

func isaOf(processor string) isa {
	// A name ends in a digit each for the minor version and the stepping, unless it is generic.
	major, _, isGeneric := strings.Cut(processor, "-")
	if !isGeneric {
		major = major[:max(0, len(major)-2)]
	}
	if strings.HasPrefix(processor, "gfx125") || processor == "gfx12-5-generic" {
		return gfx125
	}
	return isaByMajor[major]
}

var isaByMajor = map[string]isa{
	"gfx6": gfx6, "gfx7": gfx6, "gfx8": gfx8, "gfx9": gfx8, "gfx10": gfx10, "gfx11": gfx11, "gfx12": gfx12, "gfx13": gfx125,
}

// walk goes through a kernel's machine code. It is not whole if that is no series of instructions.
func (g isa) walk(code []byte) (o outline, usesLDS, whole bool) {
	if g == unknownISA {
		return o, false, false
	}
	for len(code) >= word {
		first, second := binary.LittleEndian.Uint32(code), uint32(0)
		if len(code) >= 2*word {
			second = binary.LittleEndian.Uint32(code[word:])
		}
		kind, words := g.decode(first, second)
		if words == 0 || words*word > len(code) {
			return o, false, false
		}
		o.add(kind)
		usesLDS = usesLDS || kind == ldsKind && g.movesLDS(first)
		code = code[words*word:]
	}
	return o, usesLDS, len(code) == 0
}

// decode takes an instruction's first two words. Its length is 0 if it has no known format.
func (g isa) decode(first, second uint32) (kind instructionKind, words int) {
	switch {
	case first>>31 == 0:
		return vectorKind, 1 + g.afterShortVector(first)
	case first>>30 == 0b10:
		return g.decodeScalar(first)
	case first>>26 == formatDS:
		return ldsKind, 2
	case g <= gfx8:
		return g.decodeGCN(first)
	}
	return g.decodeRDNA(first, second)
}

const formatDS = 0b110110

// literalWords is the length of the literal that some sources stand for. They all share it.
func (g isa) literalWords(a, b, c uint32) int {
	switch {
	case a == literal32 || b == literal32 || c == literal32:
		return 1
	case g == gfx125 && (a == literal64 || b == literal64 || c == literal64):
		return 2
	}
	return 0
}

// hasModifierWord reports whether a vector instruction's first source stands for a word of SDWA or DPP.
func (g isa) hasModifierWord(source uint32) bool {
	const dpp8, dpp8FI, sdwa, dpp16 = 233, 234, 249, 250
	return g >= gfx8 && (source == sdwa || source == dpp16) || g >= gfx10 && (source == dpp8 || source == dpp8FI)
}

// constantWords is the length of the constant in each VOP2 opcode that always has one: v_madmk, v_fmaak and their like.
var constantWords = [...][64]uint8{
	gfx6:   {0x20: 1, 0x21: 1},
	gfx8:   {0x17: 1, 0x18: 1, 0x24: 1, 0x25: 1},
	gfx10:  {0x20: 1, 0x21: 1, 0x2c: 1, 0x2d: 1, 0x37: 1, 0x38: 1},
	gfx11:  {0x2c: 1, 0x2d: 1, 0x37: 1, 0x38: 1},
	gfx12:  {0x2c: 1, 0x2d: 1, 0x37: 1, 0x38: 1},
	gfx125: {0x23: 2, 0x24: 2, 0x2c: 1, 0x2d: 1, 0x37: 1, 0x38: 1},
}

// afterShortVector counts the words that follow the first in VOP1, VOP2 and VOPC.
func (g isa) afterShortVector(first uint32) int {
	source := first & 0x1ff
	if g.hasModifierWord(source) {
		return 1
	}
	return max(int(constantWords[g][first>>25]), g.literalWords(source, 0, 0))
}

// setRegImmediate is the SOPK opcode of s_setreg_imm32_b32, the only one with a literal.
var setRegImmediate = [...]uint32{gfx6: 0x15, gfx8: 0x14, gfx10: 0x15, gfx11: 0x13, gfx12: 0x13, gfx125: 0x13}

func (g isa) decodeScalar(first uint32) (kind instructionKind, words int) {
	const (
		formatSOP1, formatSOPC, formatSOPP = 0x7d, 0x7e, 0x7f
		firstSOPK, fmaak, fmamk            = 0x60, 0x45, 0x46
		nop, codeEnd                       = 0xbf80, 0xbf9f
	)
	source0, source1 := first&0xff, first>>8&0xff
	switch opcode := first >> 23 & 0x7f; {
	case first>>16 == nop, g >= gfx10 && first>>16 == codeEnd:
		return paddingKind, 1
	case opcode == formatSOPP:
		return scalarKind, 1
	case opcode == formatSOP1:
		return scalarKind, 1 + g.literalWords(source0, 0, 0)
	case opcode == firstSOPK+setRegImmediate[g], g >= gfx11 && (opcode == fmaak || opcode == fmamk):
		return scalarKind, 2
	case opcode >= firstSOPK && opcode != formatSOPC:
		return scalarKind, 1
	}
	return scalarKind, 1 + g.literalWords(source0, source1, 0)
}

// decodeGCN takes the other formats up to gfx9.
func (g isa) decodeGCN(first uint32) (kind instructionKind, words int) {
	const smrdLiteral, loadScale = 0x0ff, 0xd3ac
	switch format := first >> 26; {
	case g == gfx6 && format>>1 == 0b11000 && first&0x1ff == smrdLiteral:
		return scalarKind, 2
	case g == gfx6 && format>>1 == 0b11000: // SMRD
		return scalarKind, 1
	case format == 0b110000: // SMEM
		return scalarKind, 2
	case g == gfx8 && first>>16 == loadScale: // the first half of v_mfma_scale
		return vectorKind, 4
	case format == 0b110100: // VOP3 and VOP3P
		return vectorKind, 2
	case format == 0b110010, format == 0b110101: // VINTRP
		return vectorKind, 1
	case format == 0b110111, format == 0b111000, format == 0b111010, format == 0b111100: // FLAT, MUBUF, MTBUF and MIMG
		return memoryKind, 2
	case format == 0b110001, format == 0b111110: // EXP
		return memoryKind, 2
	}
	return 0, 0
}

// decodeRDNA takes the other formats from gfx10 on.
func (g isa) decodeRDNA(first, second uint32) (kind instructionKind, words int) {
	const loadScale, loadScale16 = 0xcc35, 0xcc3a
	switch format := first >> 26; {
	case g == gfx10 && format == 0b110010: // VINTRP
		return vectorKind, 1
	case format == 0b110010:
		return vectorKind, 2 + g.afterDual(first, second)
	case g == gfx125 && (first>>16 == loadScale || first>>16 == loadScale16): // the first half of v_wmma_scale
		return vectorKind, 4
	case first>>24 == 0xcd: // VINTERP
		return vectorKind, 2
	case first>>24 == 0xce: // LDSDIR
		return memoryKind, 1
	case first>>24 == 0xcf: // VOPD3
		return vectorKind, 3
	case format == 0b110011, format == 0b110101: // VOP3P and VOP3
		return vectorKind, 2 + g.afterLongVector(second)
	case format == 0b111101: // SMEM
		return scalarKind, 2
	case format == 0b111110: // EXP
		return memoryKind, 2
	case g >= gfx12 && (format == 0b110001 || format == 0b110100 || format == 0b111001 || format == 0b111011): // VBUFFER, VIMAGE, VSAMPLE and VFLAT
		return memoryKind, 3
	case g == gfx10 && format == 0b111100: // MIMG, with the words of its addresses
		return memoryKind, 2 + int(first>>1&3)
	case g == gfx11 && format == 0b111100:
		return memoryKind, 2 + int(first&1)
	case g < gfx12 && (format == 0b110111 || format == 0b111000 || format == 0b111010): // FLAT, MUBUF and MTBUF
		return memoryKind, 2
	}
	return 0, 0
}

// afterLongVector counts the words that follow the second in VOP3 and VOP3P.
func (g isa) afterLongVector(second uint32) int {
	if g >= gfx11 && g.hasModifierWord(second&0x1ff) {
		return 1
	}
	return g.literalWords(second&0x1ff, second>>9&0x1ff, second>>18&0x1ff)
}

// afterDual does the same for VOPD.
func (g isa) afterDual(first, second uint32) int {
	const fmaak, fmamk = 1, 2
	x, y := first>>22&0xf, first>>17&0x1f
	if x == fmaak || x == fmamk || y == fmaak || y == fmamk {
		return 1
	}
	return g.literalWords(first&0x1ff, second&0x1ff, 0)
}

// ldsMoves has the DS opcodes of plain loads and stores, from 8 to 128 bits, which every generation shares.
// The others do not count. Some only exchange values between lanes, and an atomic operation
// through a flat pointer gets a branch for LDS even in a kernel that has none.
var ldsMoves = []uint32{13, 14, 15, 30, 31, 54, 55, 56, 57, 58, 59, 60, 77, 78, 79, 118, 119, 120, 222, 223, 254, 255}

// movesLDS reports whether an instruction of [ldsKind] loads from LDS or stores to it, and not GDS.
func (g isa) movesLDS(first uint32) bool {
	// The opcode lies above the bit for GDS. Those that move half a register, from gfx9 on, have been renumbered.
	gdsBit, firstHalf, lastHalf := 17, uint32(160), uint32(167)
	if g == gfx8 {
		gdsBit, firstHalf, lastHalf = 16, 84, 91
	}
	opcode, isGDS := first>>(gdsBit+1)&0xff, first>>gdsBit&1 != 0
	return !isGDS && (slices.Contains(ldsMoves, opcode) || firstHalf <= opcode && opcode <= lastHalf)
}
