package roundtrip

// From IR, llc allocates registers between procedures (IPRA). It compiles callees first, and tells
// each call which registers its callee really changes. The pass that does so runs before the
// scheduler, so in MIR a call has only the mask of its calling convention. That has two effects:
//
//   - The caller keeps its values in callee-saved registers, which start at v40 and come in
//     stripes, however few the callee uses. That costs waves.
//   - A local function still saves no register, since it counts on its callers knowing what it
//     changes. If it changes v40, the code is wrong.
//
// [Calls.Link] mends both, by writing into each call the registers that llc found the callee to change:
//
//	SI_CALL %9, @f, csr_amdgpu   =>   SI_CALL %9, @f, implicit-def dead $vgpr0, implicit-def dead $vgpr1
//
// A mask would say the same, but has to name every tuple, in a megabyte of text for each call.
//
// Linked MIR is right only while its callees are compiled exactly as they were, so MIR that a
// person gets is never linked. Instead, its local functions are made to save their registers.
//
// A function is not linked if it may reach code that we do not see, or itself. llc does link those,
// with a mask that is at best that of the convention.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// Clobbers lists, for each function by its name, the 32-bit registers that a call of it changes.
type Clobbers map[string][]string

// clobberable leaves out tuples and halves, and EXEC and the like, which are never allocated.
var clobberable = regexp.MustCompile(`^\$([sva]gpr\d+|vcc_lo|vcc_hi|scc|m0|mode)$`)

// stackRegisters are the stack and frame pointers, which every function restores.
var stackRegisters = []string{"$sgpr32", "$sgpr33"}

// ReadClobbers reads what llc -print-regusage writes to standard error.
func ReadClobbers(stderr string) Clobbers {
	found := Clobbers{}
	for line := range strings.Lines(stderr) {
		name, registers, listed := strings.Cut(line, " Clobbered Registers:")
		if listed {
			found[name] = slices.DeleteFunc(strings.Fields(registers), func(register string) bool {
				return !clobberable.MatchString(register) || slices.Contains(stackRegisters, register)
			})
		}
	}
	return found
}

// Calls is the call graph of a file.
type Calls struct {
	file  *mir.File
	sites map[*mir.Function][]call
}

type call struct {
	*mir.Instr
	callee *mir.Function // nil if it is not known, or is not in the file
}

// FindCalls reads the call graph.
func FindCalls(file *mir.File) Calls {
	bySymbol := map[string]*mir.Function{}
	for _, f := range file.Functions {
		if f.Name != "" {
			bySymbol["@"+f.Name] = f
		}
	}
	c := Calls{file: file, sites: map[*mir.Function][]call{}}
	for _, f := range file.Functions {
		for in := range instructions(f) {
			if in.Has(mir.Call) {
				c.sites[f] = append(c.sites[f], call{in, bySymbol[calledSymbol(in)]})
			}
		}
	}
	return c
}

// calledSymbol is empty for a call through a pointer, and for a chain of shaders.
func calledSymbol(in *mir.Instr) string {
	at := slices.IndexFunc(in.Operands, func(op mir.Operand) bool { return strings.HasPrefix(op.Text, "@") })
	if at < 0 || in.Opcode != "SI_CALL" && !strings.HasPrefix(in.Opcode, "SI_TCRETURN") {
		return ""
	}
	return ir.Key(in.Operands[at].Text)
}

// Levels returns the callees that can be linked. Those of a level call only those of earlier ones.
func (c Calls) Levels() (levels [][]*mir.Function) {
	waiting := map[*mir.Function]bool{}
	for _, sites := range c.sites {
		for _, site := range sites {
			if site.callee != nil && c.isFinal(site.callee) {
				waiting[site.callee] = true
			}
		}
	}
	settled := map[*mir.Function]bool{}
	for {
		var level []*mir.Function
		for _, f := range c.file.Functions {
			if waiting[f] && !settled[f] && !slices.ContainsFunc(c.sites[f], func(site call) bool { return !settled[site.callee] }) {
				level = append(level, f)
			}
		}
		if len(level) == 0 {
			return levels
		}
		for _, f := range level {
			settled[f] = true
		}
		levels = append(levels, level)
	}
}

// isFinal reports whether calls of a function are sure to run the code that the file has for it.
func (c Calls) isFinal(f *mir.Function) bool {
	source := c.file.IR.Function(f.Name)
	return source != nil && !source.IsEntryPoint() && !source.IsReplaceable()
}

// Link writes into each call of a function in clobbers what that changes. It replaces the
// convention's mask, or what was linked earlier.
func (c Calls) Link(clobbers Clobbers) {
	for _, sites := range c.sites {
		for _, site := range sites {
			if site.callee == nil {
				continue
			}
			if registers, known := clobbers[site.callee.Name]; known {
				site.setClobbers(registers)
			}
		}
	}
}

const clobber = mir.Implicit | mir.Def | mir.Dead

func isClobber(op mir.Operand) bool { return op.Flags == clobber && op.Kind == mir.Physical }

// Unlink undoes [Calls.Link] and [Calls.SkipSaving], so that the file is right however it is
// finished. It takes the masks from the calls as they were before linking, and reports whether
// any call was linked.
func (c Calls) Unlink(original Calls) (changed bool) {
	masks := map[string]mir.Operand{}
	for _, sites := range original.sites {
		for _, site := range sites {
			at := slices.IndexFunc(site.Operands, mir.Operand.IsConventionMask)
			if site.callee != nil && at >= 0 {
				masks[site.callee.Name] = site.Operands[at]
			}
		}
	}
	for _, sites := range c.sites {
		for _, site := range sites {
			if site.callee == nil || slices.ContainsFunc(site.Operands, mir.Operand.IsConventionMask) {
				continue
			}
			if mask, known := masks[site.callee.Name]; known {
				site.setMask(mask)
				changed = true
			}
		}
	}
	saveCalleeSaved(c.file, Reader{})
	return changed
}

// setMask replaces the clobbers by a mask, which is the last explicit operand.
func (site call) setMask(mask mir.Operand) {
	operands := slices.DeleteFunc(slices.Clone(site.Operands), isClobber)
	at := slices.IndexFunc(operands, func(op mir.Operand) bool { return op.Is(mir.Implicit) || op.Kind == mir.Annotation })
	if at < 0 {
		at = len(operands)
	}
	site.Operands = slices.Insert(operands, at, mask)
}

func (site call) setClobbers(registers []string) {
	var kept, annotations []mir.Operand
	for _, op := range site.Operands {
		switch {
		case op.Kind == mir.Annotation:
			annotations = append(annotations, op)
		case !op.IsConventionMask() && !isClobber(op):
			kept = append(kept, op)
		}
	}
	operands := slices.Clone(kept)
	for _, register := range registers {
		units := mir.UnitsOf(register)
		isResult := slices.ContainsFunc(kept, func(op mir.Operand) bool {
			return op.Kind == mir.Physical && op.Is(mir.Def) && op.Units().Overlaps(units)
		})
		if !isResult {
			operands = append(operands, mir.Operand{Text: register, Kind: mir.Physical, Flags: clobber})
		}
	}
	site.Operands = append(operands, annotations...)
}

// savingMark ends each line of IR that saveCalleeSaved has edited.
const savingMark = " ; bench added 'tail', so that the callee saves its registers"

// irCall splits a direct call in IR into its start, its kind, the rest, and in that the callee.
var irCall = regexp.MustCompile(`(?m)^( +(?:%(?:"[^"]*"|\S+) = )?)(tail |musttail |notail |)(call [^@\n]*(@(?:"[^"]*"|[-\w$.]+))\(.*)$`)

// saveCalleeSaved has the local functions whose calls are not linked follow their convention. llc
// lets none skip the saving that the IR calls with "tail", which has no other effect by now.
func saveCalleeSaved(file *mir.File, _ Reader) bool {
	exposed := map[string]bool{}
	for _, sites := range FindCalls(file).sites {
		for _, site := range sites {
			if site.callee == nil || !slices.ContainsFunc(site.Operands, mir.Operand.IsConventionMask) {
				continue
			}
			if source := file.IR.Function(site.callee.Name); source != nil && source.Linkage == ir.Local {
				exposed["@"+source.Name] = true
			}
		}
	}
	return len(exposed) > 0 && editIRCalls(file, func(start, kind, rest, callee string) string {
		if !exposed[callee] || kind == "tail " || kind == "musttail " {
			return start + kind + rest
		}
		return start + "tail " + rest + savingMark
	})
}

// SkipSaving undoes what [Mend] did to make some functions save their registers. Their calls
// must be linked before the file is finished.
func (c Calls) SkipSaving(functions []*mir.Function) {
	if !strings.Contains(c.file.Preamble, savingMark) {
		return
	}
	editIRCalls(c.file, func(start, kind, rest, callee string) string {
		plain, marked := strings.CutSuffix(rest, savingMark)
		if marked && slices.ContainsFunc(functions, func(f *mir.Function) bool { return "@"+f.Name == callee }) {
			return start + plain
		}
		return start + kind + rest
	})
}

// editIRCalls replaces each line of IR that is a direct call, and reports whether any has changed.
func editIRCalls(file *mir.File, edit func(start, kind, rest, callee string) string) bool {
	before := file.Preamble
	file.EditIR(func(module string) string {
		return irCall.ReplaceAllStringFunc(module, func(line string) string {
			parts := irCall.FindStringSubmatch(line)
			return edit(parts[1], parts[2], parts[3], ir.Key(parts[4]))
		})
	})
	return file.Preamble != before
}
