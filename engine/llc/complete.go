package llc

// Exit status 0 does not prove that llc's output is complete: a wrapper, a pipe or a full
// disk can cut it at any byte, and what is left often parses. A number loses its last digits,
// or the last functions are gone. So each output must show its own end before it is read:
//
//   - assembly has the directive that llc writes last for its triple;
//   - MIR closes its last document, and has a function for each that its IR calls for;
//   - standard error ends with a whole line. It has no closing mark, so those who read
//     remarks and dumps from it also count them against the functions in the code.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/process"
)

// checkComplete refuses the output of a successful process if it was cut short. The
// arguments say which kind of output to expect.
func checkComplete(args []string, out process.Outcome) error {
	switch {
	case endsInsideLine(out.Stderr):
		return input.CutShort("llc's standard error", "it ends inside a line")
	case hasFlag(args, "-filetype=null"):
		return nil
	case out.Stdout == "":
		return input.CutShort("llc's output", "it is empty, so there is no code")
	case endsInsideLine(out.Stdout):
		return input.CutShort("llc's output", "it ends inside a line")
	case printsMIR(args):
		return checkMIRComplete(out.Stdout, hasFlag(args, "-run-pass="))
	}
	return checkAssemblyComplete(out.Stdout)
}

func hasFlag(args []string, prefix string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
}

func printsMIR(args []string) bool { return hasFlag(args, "-run-pass=") || hasFlag(args, "-stop-") }

func endsInsideLine(text string) bool { return text != "" && !strings.HasSuffix(text, "\n") }

// lineTableLabel is the only thing that llc writes after the target's last directive. Debug
// information refers to it before that.
const lineTableLabel = ".Lline_table_start0"

func checkAssemblyComplete(text string) error {
	// Inline assembly may hold any directive, so look only at what follows the last function.
	tail := text[max(0, strings.LastIndex(text, "\n.Lfunc_end")):]
	var closed, needsLineTable, hasLineTable bool
	for line := range strings.Lines(tail) {
		directive, operands := cutWord(strings.TrimSpace(line))
		closed = closed || closesAssembly(directive, operands)
		needsLineTable = needsLineTable || strings.HasPrefix(operands, lineTableLabel)
		hasLineTable = hasLineTable || directive == lineTableLabel+":"
	}
	if !closed || needsLineTable && !hasLineTable {
		return input.CutShort("llc's output", "the assembly lacks its closing directives")
	}
	return nil
}

// closesAssembly reports whether a directive is the last that the target writes. It goes by the
// triple that the assembly states, since a wrapper may have replaced ours.
func closesAssembly(directive, operands string) bool {
	switch directive {
	case ".end_amdgpu_metadata", ".end_amd_amdgpu_hsa_metadata": // amdhsa, and its code object version 2
		return true
	case ".end_amdgpu_pal_metadata", ".amd_amdgpu_pal_metadata": // amdpal, and its legacy metadata
		return true
	case ".amd_amdgpu_isa": // on those two, the metadata is still to come
		return !strings.Contains(operands, "-amdhsa") && !strings.Contains(operands, "-amdpal")
	}
	return false
}

// checkMIRComplete takes MIR as llc prints it: a YAML document of IR, then one for each
// function. With -run-pass every definition gets one. Otherwise llc walks the call graph, and
// leaves out the local functions that nothing reaches.
func checkMIRComplete(text string, everyDefinition bool) error {
	const documentEnd = "\n...\n"
	if !strings.HasSuffix(text, documentEnd) {
		return input.CutShort("llc's output", "the MIR ends inside a document")
	}
	module, functions, _ := strings.Cut(text, documentEnd)

	// A name in quotes has YAML's escapes, which can lose bytes, so those are only counted.
	printed, quoted := map[string]bool{}, 0
	for _, document := range strings.Split("\n"+functions, "\nname:")[1:] {
		name, _, _ := strings.Cut(strings.TrimLeft(document, " "), "\n")
		printed[name] = true
		if strings.HasPrefix(name, "'") || strings.HasPrefix(name, `"`) {
			quoted++
		}
	}
	absent := slices.DeleteFunc(ir.Scan(module).Functions, func(f *ir.Function) bool {
		return printed[f.Name] || f.Linkage == ir.AvailableExternally
	})
	if len(absent) > quoted && !everyDefinition {
		reachable := ir.Reachable(module)
		absent = slices.DeleteFunc(absent, func(f *ir.Function) bool { return !reachable[ir.Key(f.Symbol)] })
	}
	if len(absent) > quoted {
		return input.CutShort("llc's output", "the MIR lacks a function that its IR defines")
	}
	return nil
}
