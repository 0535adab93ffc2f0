// Package roundtrip makes up for what llc loses when it writes a function out as MIR before the
// scheduler and reads it back. It edits and reads text, and runs nothing.
//
// MIR was made for testing single passes. llc writes some things that it cannot read, and leaves
// out others that the final code depends on, such as how many SGPRs the hardware sets up. [Mend]
// corrects the losses that are known. The list can never be complete, so package llc also
// finishes the MIR, and compares its [Descriptors] with those that the IR gives.
package roundtrip

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Reader is the llc that is to read the MIR, and what it has told of that.
type Reader struct {
	Major  int // its LLVM version; 0 if that is unknown
	Target targets.Target
	// PlainFrames holds the functions whose stack is known not to be laid out as a block.
	PlainFrames map[string]bool
}

// A mend edits a file, and reports whether it had to.
type mend struct {
	does  string // for people
	apply func(*mir.File, Reader) (bool, error)
}

// lossMends are for what llc loses without a word, and then makes wrong code of.
var lossMends = []mend{
	{"restored the padding of the user SGPRs", padUserSGPRs},
	{"stopped llc from counting a callable shader's arguments as user SGPRs", dropCallableUserSGPRs},
	{"declared that a kernel uses dynamic LDS", infallible(declareDynamicLDS)},
	{"made local functions save the callee-saved registers", infallible(saveCalleeSaved)},
	{"aligned the first object on the stack", infallible(alignFrames)},
}

// refusalMends are for what llc refuses, or crashes on.
var refusalMends = []mend{
	{"kept llc from compiling unused functions that have no code", infallible(skipUnusedFunctions)},
	{"dropped the tokens of convergence control", infallible(dropConvergenceTokens)},
	{"dropped the tags that narrow a fence or an atomic to some address spaces", infallible(dropMemoryTags)},
	{"respelled poison in memory operands", infallible(respellPoison)},
}

func infallible(apply func(*mir.File, Reader) bool) func(*mir.File, Reader) (bool, error) {
	return func(file *mir.File, r Reader) (bool, error) { return apply(file, r), nil }
}

// Mend edits MIR that llc wrote, so that it means to llc what it did before it was written. It
// returns the file, which may be a new one, and what it did. Mending twice changes nothing more.
func Mend(file *mir.File, r Reader) (_ *mir.File, done []string, err error) {
	done, err = applyMends(slices.Concat(lossMends, refusalMends), file, r)
	if err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(file.Functions, endsWaveInsideBlock) {
		return file, done, nil
	}
	file, err = splitAfterEnds(file)
	return file, append(done, "ended each block at its S_ENDPGM"), err
}

// MendLosses is the part of [Mend] that the final code depends on. It suits MIR of any stage up
// to the scheduler, and of a version that is not known.
func MendLosses(file *mir.File, r Reader) (done []string, err error) {
	return applyMends(lossMends, file, r)
}

func applyMends(mends []mend, file *mir.File, r Reader) (done []string, err error) {
	for _, m := range mends {
		changed, err := m.apply(file, r)
		if err != nil {
			return nil, err
		}
		if changed {
			done = append(done, m.does)
		}
	}
	return done, nil
}

// declareDynamicLDS keeps hidden_dynamic_lds_size among a kernel's arguments. llc notes the need
// for it while it selects instructions. From MIR it learns of it only through a variable of this
// name, which it declares itself for a kernel whose callees use dynamic LDS.
func declareDynamicLDS(file *mir.File, _ Reader) bool {
	var declarations string
	for _, code := range file.Functions {
		f := file.IR.Function(code.Name)
		if !isKernel(f) || isFromGlobalISel(code) {
			continue
		}
		symbol := dynamicLDSSymbol(f)
		if file.IR.NamesDynamicLDS(f) && !strings.Contains(file.Preamble, "\n  "+symbol+" = ") {
			declarations += fmt.Sprintf("  %s = external addrspace(3) global [0 x i8]\n", symbol)
		}
	}
	if declarations == "" {
		return false
	}
	file.EditIR(func(module string) string { return module + declarations })
	return true
}

// isFromGlobalISel tells the instruction selector that takes no note of dynamic LDS.
func isFromGlobalISel(f *mir.Function) bool {
	selected := f.Field("selected")
	return selected != nil && strings.Contains(selected.Text, "true")
}

func dynamicLDSSymbol(kernel *ir.Function) string {
	name, quoted := strings.CutPrefix(kernel.Symbol, `@"`)
	if quoted {
		return `@"` + ir.DynamicLDSName(strings.TrimSuffix(name, `"`)) + `"`
	}
	return "@" + ir.DynamicLDSName(kernel.Symbol[1:])
}

var localDefinition = regexp.MustCompile(`(?m)^  define (?:internal|private) ([^@\n]*(@(?:"[^"]*"|[-\w$.]+))\()`)

// skipUnusedFunctions is for local functions that nothing reaches. llc writes their IR but no
// machine code. Reading that back, it makes up functions without blocks, on which its passes crash.
func skipUnusedFunctions(file *mir.File, _ Reader) bool {
	hasCode := map[string]bool{}
	for _, f := range file.Functions {
		hasCode[f.Name] = true
	}
	if !slices.ContainsFunc(file.IR.Functions, func(f *ir.Function) bool { return f.Linkage == ir.Local && !hasCode[f.Name] }) {
		return false
	}
	before := file.Preamble
	file.EditIR(func(module string) string {
		return localDefinition.ReplaceAllStringFunc(module, func(start string) string {
			parts := localDefinition.FindStringSubmatch(start)
			if hasCode[ir.SymbolName(parts[2])] {
				return start
			}
			return "  define available_externally " + parts[1]
		})
	})
	return file.Preamble != before
}

func isKernel(f *ir.Function) bool { return f != nil && strings.HasSuffix(f.CallingConv, "_kernel") }
