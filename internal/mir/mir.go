// Package mir reads and prints LLVM's machine IR.
//
// Instructions are parsed into operands, so that passes can analyse, move and
// rewrite them. What no pass changes (the embedded IR, headers, block labels,
// comments) is kept as text. Printing gives back what llc wrote byte for byte, and
// hand-written files with only the spacing inside instructions changed.
//
// Strings share the source's memory, and instructions and operands are allocated
// in slabs: a parsed function costs few allocations, and lives as long as any part of it.
package mir

import (
	"fmt"
	"strings"

	"github.com/occubench/occubench/internal/ir"
)

// File is a MIR file.
type File struct {
	Preamble  string     // all that precedes the first function, the IR included
	IR        *ir.Module // empty if the file embeds none
	EmbedsIR  bool       // it opens with a block of IR, even an empty one
	Functions []*Function
}

// Function is a machine function.
type Function struct {
	Name string
	Line int
	Header
	Blocks []*Block
	Regs   []VirtualReg // indexed by Reg
	// Declared is how many of those, from the first on, the header lists.
	Declared int

	plainRegisters bool      // the header lists them in the layout that llc writes
	source         *Function // what it was cloned from, if anything
	indent         string    // of block labels
	tail           string    // comments after the last instruction
	trailer        string    // the end of the document, up to the next function
}

// Reg is the index of a virtual register in its function. Indexes are dense, so
// that analyses can use slices; they are not the numbers in the text.
type Reg int32

// VirtualReg describes a virtual register.
type VirtualReg struct {
	Name string // without the %
	*RegKind
}

// RegKind is what registers have in common. They share it, so it must not be changed.
type RegKind struct {
	Class string // a register class or bank; "_" or empty for a generic register
	Type  string // the low-level type, if there is one
	Facts Class
}

// Block is a basic block.
type Block struct {
	Number int
	Line   int
	// Successors are block numbers. When ListsSuccessors is false the text leaves
	// them to be inferred from branches and fall-through.
	Successors      []int
	ListsSuccessors bool
	LiveIns         []string // physical registers, with the $
	Instrs          []*Instr

	head string // the label and its lists, with the comments around them
}

// Instr is an instruction, or a whole bundle.
type Instr struct {
	Opcode   string
	Facts    Facts     // of the opcode
	Flags    string    // such as "nnan nofpexcept"
	Operands []Operand // the results left of "=" come first
	Results  int32     // how many of those there are
	Line     int32
	Memory   string // the text after "::"; see MemoryOperands
	extra    *instrExtra
}

// instrExtra holds what few instructions have.
type instrExtra struct {
	before, comment string
	bundled         []*Instr
	beforeBrace     string // comments before the brace that closes the bundle
}

func (in *Instr) ensureExtra() *instrExtra {
	if in.extra == nil {
		in.extra = &instrExtra{}
	}
	return in.extra
}

// Bundled returns the instructions in braces after this one, which move with it.
func (in *Instr) Bundled() []*Instr {
	if in.extra == nil {
		return nil
	}
	return in.extra.bundled
}

// IsDebug reports whether the instruction only carries debug information.
func (in *Instr) IsDebug() bool { return strings.HasPrefix(in.Opcode, "DBG_") }

// OperandKind tells operands apart.
type OperandKind uint8

const (
	Other OperandKind = iota // symbols, metadata, predicates, register masks and the like
	Virtual
	Physical // including $noreg
	Immediate
	BlockRef
	Annotation // debug-location and its like, which follow the real operands
)

// RegFlags are the words before a register.
type RegFlags uint16

const (
	Def RegFlags = 1 << iota
	Implicit
	Internal
	Dead
	Killed
	Undef
	EarlyClobber
	Renamable
	DebugUse
)

// Operand is one operand of an instruction.
type Operand struct {
	Text  string // without the flags: "%4.sub0:vreg_64", "$exec", "@f + 4"
	Reg   Reg    // if Kind is Virtual
	Flags RegFlags
	Kind  OperandKind
}

// Is reports whether the operand has any of the flags.
func (o *Operand) Is(flags RegFlags) bool { return o.Flags&flags != 0 }

// IsConventionMask reports whether the operand is a calling convention's mask of the registers that a call preserves.
func (o Operand) IsConventionMask() bool { return o.Kind == Other && strings.HasPrefix(o.Text, "csr_") }

// Name returns a register's name with its sigil, such as "$exec" or "%4".
func (o *Operand) Name() string { return o.Text[:spanOf(o.Text, 1, &registerBytes)] }

// SubReg returns a register's subregister index, such as "sub0_sub1", or "".
func (o *Operand) SubReg() string {
	rest, ok := strings.CutPrefix(strings.TrimLeft(o.Text[len(o.Name()):], " \t"), ".")
	if !ok {
		return ""
	}
	rest = strings.TrimLeft(rest, " \t")
	return rest[:spanOf(rest, 0, &registerBytes)]
}

// Lanes returns the lanes of a virtual register's subregister index, and whether it has
// one. An unknown index has no lanes.
func (o *Operand) Lanes() (lanes Lanes, partial bool) {
	rest := o.Text[spanOf(o.Text, 1, &registerBytes):]
	if rest == "" || rest[0] == ':' {
		return 0, false
	}
	if len(rest) > 4 && rest[:4] == ".sub" && digitBytes[rest[4]] && (len(rest) == 5 || rest[5] == ':') {
		return 3 << (2 * (rest[4] - '0')), true
	}
	index := o.SubReg()
	lanes, _ = SubRegLanes(index)
	return lanes, index != ""
}

// Block returns the number of the block that a BlockRef names.
func (o *Operand) Block() int {
	n, _ := leadingNumber(o.Text[len("%bb."):])
	return n
}

// Error is a syntax error.
type Error struct {
	File         string
	Line, Column int
	Cause        string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Cause)
}
