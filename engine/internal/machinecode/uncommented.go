package machinecode

// Disassembly has no comments to tell a spill from an access to a private variable. The compiler's
// count of spilled VGPRs helps. If it is 0, no access is a spill. Otherwise all accesses are spills
// if nothing shows a variable: a variable stays on the stack only because it is indexed at run time,
// its address is taken, or it is volatile, and each of those shows in the code. As a check, the
// stores must not add up to more registers than the compiler counted.
//
// Where a kernel has both spills and variables, only the count may settle its accesses: see counted.go.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/cycles"
)

// KnowSpills gives the compiler's count of the VGPRs that a kernel spills, to settle what comments leave in doubt.
func (f *Function) KnowSpills(vgprs int64) { f.spilledVGPRs, f.knowsSpills = vgprs, true }

// LacksComments says that the code is without the compiler's comments, as disassembly is.
func (f *Function) LacksComments() { f.uncommented = true }

// stackAccesses returns the instructions that may reach the stack. A kernel has it either in scratch or in a buffer.
func (f *Function) stackAccesses() []*instruction {
	var scratch, buffer []*instruction
	for i := range f.code {
		switch in := &f.code[i]; {
		case strings.HasPrefix(in.Opcode, "scratch_"):
			scratch = append(scratch, in)
		case strings.HasPrefix(in.Opcode, "buffer_load"), strings.HasPrefix(in.Opcode, "buffer_store"):
			buffer = append(buffer, in)
		}
	}
	if len(scratch) > 0 || !f.mayHaveBufferStack() {
		return scratch
	}
	return buffer
}

func (f *Function) mayHaveBufferStack() bool {
	const gfx11 = len("gfx1100")
	isRDNA3OrLater := len(f.processor) >= gfx11 && strings.HasPrefix(f.processor, "gfx1") && f.processor[4] != '0'
	return !isRDNA3OrLater && !slices.ContainsFunc([]string{"gfx94", "gfx95", "gfx9-4"}, func(prefix string) bool { return strings.HasPrefix(f.processor, prefix) })
}

func (f *Function) doubtStackAccesses() {
	for _, in := range f.stackAccesses() {
		in.inDoubt = hasFixedAddress(in)
	}
}

func (f *Function) settleDoubts() {
	if f.spilledVGPRs > 0 && !f.hasOnlySpillsOnStack() {
		return
	}
	for i := range f.code {
		if in := &f.code[i]; in.inDoubt {
			in.spill, in.inDoubt = f.spilledVGPRs > 0, false
		}
	}
}

func (f *Function) hasOnlySpillsOnStack() bool {
	var stored int64
	for _, in := range f.stackAccesses() {
		if !hasFixedAddress(in) || !slotOf(in).isStable() || isVolatile(in) {
			return false
		}
		if isStore(in) {
			stored += int64(accessBytes(in.Opcode)+3) / 4
		}
	}
	return stored <= f.spilledVGPRs && !slices.ContainsFunc(f.code, mayTakeStackAddress)
}

func isVolatile(in *instruction) bool {
	return strings.Contains(in.Operands, " glc") || strings.Contains(in.Operands, " dlc") ||
		strings.Contains(in.Operands, " sc1") || strings.Contains(in.Operands, "SCOPE_SYS")
}

// mayTakeStackAddress is true of a call, and of the cast of a private pointer to a flat one.
func mayTakeStackAddress(in instruction) bool {
	return isCall(in) || strings.Contains(in.Operands, "private_base")
}

// NamedVGPRs is one more than the highest VGPR that an instruction names.
func (f *Function) NamedVGPRs() (count int) {
	for i := range f.code {
		operands := f.code[i].Operands
		for at := range len(operands) {
			if r, found := cycles.RegistersAt(operands, at); found && r.File == 'v' {
				count = max(count, r.Last+1)
			}
		}
	}
	return count
}

// Calls reports whether the function calls another.
func (f *Function) Calls() bool {
	return slices.ContainsFunc(f.code, isCall)
}

// AccessesLDS reports whether an instruction reads or writes LDS. Those that only exchange values between lanes do not.
func (f *Function) AccessesLDS() bool {
	return slices.ContainsFunc(f.code, func(in instruction) bool {
		moves := strings.HasPrefix(in.Opcode, "ds_read") || strings.HasPrefix(in.Opcode, "ds_write") ||
			strings.HasPrefix(in.Opcode, "ds_load") || strings.HasPrefix(in.Opcode, "ds_store")
		return moves && !strings.Contains(in.Operands, "gds")
	})
}

func isCall(in instruction) bool { return in.Opcode == "s_swappc_b64" || in.Opcode == "s_swap_pc_i64" }
