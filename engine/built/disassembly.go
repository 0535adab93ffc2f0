package built

// llvm-objdump prints a line for each symbol, and one for each instruction with its address and encoding:
//
//	0000000000001700 <gemm>:
//		s_branch 56        // 00000000171C: BF820038 <gemm+0x100>
//
// To give the same figures as the kernel's assembly, three things are undone. Branches get labels, from
// their encoding, so that any version of the program will do. A long branch, which adds a literal to
// the program counter, gets one too. And the s_nop with which the assembler pads a block to its alignment
// is dropped. The weakness is that an s_nop 0 of the compiler's that happens to stand there is dropped too.

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/machinecode"
)

type decoded struct {
	text    string
	address uint64
	size    uint64
	first   uint32 // the first word of its encoding
	literal int32  // the second, or the low half of a longer literal
}

// readDisassembly hands on each kernel whose code is all there and decoded, and counts them.
// Before gfx10, disassembly hides some address registers of image instructions, which can move the estimated
// cycles a little from those of the assembly.
func readDisassembly(text io.Reader, kernels []*Kernel, take func(*Kernel, *machinecode.Function)) (taken int, err error) {
	waiting := map[uint64][]*Kernel{}
	for _, k := range kernels {
		waiting[k.extent.address] = append(waiting[k.extent.address], k)
	}
	var current []*Kernel // several, if the linker has folded equal ones
	var code []decoded
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, 4*maxName)
	for lines.Scan() {
		if address, name, isSymbol := cutSymbolLine(lines.Text()); isSymbol && current == nil {
			current, code = takeWaiting(waiting, address, name), code[:0]
		}
		if current == nil {
			continue
		}
		in, isInstruction := parseInstruction(lines.Text())
		if !isInstruction {
			continue
		}
		code = append(code, in)
		if where := current[0].extent; in.address+in.size < where.address+uint64(where.size) {
			continue
		}
		for _, k := range current {
			if isWhole(code, k.extent) {
				take(k, assemble(k, code))
				taken++
			}
		}
		current = nil
	}
	if lines.Err() == bufio.ErrTooLong {
		return taken, nil
	}
	return taken, lines.Err()
}

// takeWaiting returns the kernels that start at a symbol. Before linking, sections share their
// addresses, so the name must be that of one of them.
func takeWaiting(waiting map[uint64][]*Kernel, address uint64, name string) (found []*Kernel) {
	at := slices.IndexFunc(waiting[address], func(k *Kernel) bool { return k.symbolName() == name })
	if at < 0 {
		return nil
	}
	where := waiting[address][at].extent
	waiting[address] = slices.DeleteFunc(waiting[address], func(k *Kernel) bool {
		if k.extent == where {
			found = append(found, k)
		}
		return k.extent == where
	})
	return found
}

func cutSymbolLine(line string) (address uint64, name string, found bool) {
	if !strings.HasSuffix(line, ">:") {
		return 0, "", false
	}
	digits, name, _ := strings.Cut(strings.TrimSuffix(line, ">:"), " <")
	address, err := strconv.ParseUint(digits, 16, 64)
	return address, name, err == nil
}

func parseInstruction(line string) (in decoded, ok bool) {
	text, comment, _ := strings.Cut(line, "// ")
	digits, encoding, _ := strings.Cut(comment, ": ")
	address, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		return in, false
	}
	in = decoded{text: strings.TrimSpace(text), address: address}
	for field := range strings.FieldsSeq(encoding) {
		w, err := strconv.ParseUint(field, 16, 32)
		if err != nil || len(field) != 2*word {
			break
		}
		switch in.size {
		case 0:
			in.first = uint32(w)
		case word:
			in.literal = int32(w)
		}
		in.size += word
	}
	return in, true
}

// isWhole reports whether instructions fill an extent, and each was decoded.
func isWhole(code []decoded, where extent) bool {
	next := where.address
	for _, in := range code {
		if in.address != next || in.text == "" || in.text[0] == '.' || in.text[0] == '<' {
			return false
		}
		next += in.size
	}
	return next == where.address+uint64(where.size)
}

// assemble turns a kernel's disassembly back into what its compiler printed.
func assemble(k *Kernel, code []decoded) *machinecode.Function {
	code = slices.Clone(code)
	isTarget := labelBranches(code)
	f := k.newCounter()
	f.LacksComments()
	alignment := loopAlignment(k.processor().Name())
	for i := 0; i < len(code); i++ {
		if isTarget[code[i].address] {
			f.Add(labelAt(code[i].address)+":", "")
		}
		if padding := paddingAt(code, i, isTarget, alignment); padding > 0 {
			i += padding - 1
			continue
		}
		f.Add(code[i].text, "")
	}
	return f
}

func labelAt(address uint64) string { return ".L" + strconv.FormatUint(address, 16) }

// labelBranches rewrites branches to name labels, and returns the addresses that need one.
func labelBranches(code []decoded) map[uint64]bool {
	isTarget := map[uint64]bool{}
	for i := range code {
		in := &code[i]
		switch opcode, _ := cutWord(in.text); {
		case opcode == "s_branch", strings.HasPrefix(opcode, "s_cbranch_") && !strings.HasSuffix(opcode, "fork") && opcode != "s_cbranch_join":
			target := in.address + word + uint64(int64(int16(in.first))*word)
			in.text, isTarget[target] = opcode+" "+labelAt(target), true
		case opcode == "s_getpc_b64", opcode == "s_get_pc_i64":
			if target, found := labelLongBranch(code, i); found {
				isTarget[target] = true
			}
		case opcode == "s_add_pc_i64" && in.size > word:
			target := in.address + in.size + uint64(int64(in.literal))
			in.text, isTarget[target] = fmt.Sprintf("%s %s-.Lpost_addpc", opcode, labelAt(target)), true
		}
	}
	return isTarget
}

// labelLongBranch rewrites the addition after s_getpc, if it makes an address within the kernel to jump to.
func labelLongBranch(code []decoded, getPC int) (target uint64, found bool) {
	following := code[getPC+1 : min(len(code), getPC+additionReach)]
	addition := slices.IndexFunc(following, func(in decoded) bool {
		opcode := in.first & sop2OpcodeMask
		return (opcode == addU32 || opcode == addU64) && in.size > word
	})
	jumps := slices.ContainsFunc(following, func(in decoded) bool {
		return strings.HasPrefix(in.text, "s_setpc_b64") || strings.HasPrefix(in.text, "s_set_pc_i64")
	})
	if addition < 0 || !jumps {
		return 0, false
	}
	in := &following[addition]
	target = code[getPC].address + word + uint64(int64(in.literal))
	if target < code[0].address || target > code[len(code)-1].address {
		return 0, false
	}
	in.text = fmt.Sprintf("%s (%s-.Lpost_getpc)&4294967295", in.text[:strings.LastIndexByte(in.text, ',')+1], labelAt(target))
	return target, true
}

// loopAlignment is the alignment that LLVM may give to a loop, in bytes, or 0.
func loopAlignment(processor string) uint64 {
	switch {
	case processor == "gfx950":
		return 32
	case strings.HasPrefix(processor, "gfx1"):
		return 64
	}
	return 0
}

// paddingAt counts the instructions from an index on that only fill up to an alignment.
func paddingAt(code []decoded, start int, isTarget map[uint64]bool, alignment uint64) int {
	end := start
	for end < len(code) && (code[end].text == "s_nop 0" || code[end].text == "s_code_end") && (end == start || !isTarget[code[end].address]) {
		end++
	}
	if end == start || start == 0 {
		return 0
	}
	previous, _ := cutWord(code[start-1].text)
	isUnreachable := (previous == "s_branch" || previous == "s_endpgm" || previous == "s_setpc_b64") && !isTarget[code[start].address]
	alignsLoop := end < len(code) && alignment > 0 && isTarget[code[end].address] && code[end].address%alignment == 0
	if isUnreachable || alignsLoop {
		return end - start
	}
	return 0
}
