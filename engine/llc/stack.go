package llc

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
)

// markDynamicStack says whether a function's scratch size is only a floor. To llc it is if the
// function or a callee has an alloca of run-time size, calls a pointer or a function outside the
// module, or calls one that is not marked norecurse.
//
// From LLVM 20 every function has symbols for that. Before, only entry points state it, in a
// remark or in their descriptor. The rest are judged by their IR if they call nothing, and are
// otherwise left unknown.
func (j *job) markDynamicStack(values *engine.Values, code *asmFunction, source *ir.Function, symbols *resolver, remarked string) {
	dynamic, known := stackFromSymbols(code, symbols)
	switch {
	case known:
	case remarked == "True" || remarked == "False":
		dynamic = remarked == "True"
	case strings.Contains(code.raw, "\t.amdhsa_uses_dynamic_stack "):
		dynamic = !strings.Contains(code.raw, "\t.amdhsa_uses_dynamic_stack 0")
	case source != nil && source.HasDynamicAlloca():
		dynamic = true
	case j.machine != nil || makesCall(code.raw) || j.mayHaveInlinedDynamicAlloca(source):
		return
	}
	values.SetMark(engine.DynamicStack, dynamic)
}

func stackFromSymbols(code *asmFunction, symbols *resolver) (dynamic, known bool) {
	if len(code.stackSymbols) == 0 {
		return false, false
	}
	value, err := symbols.evaluate("or(" + strings.Join(code.stackSymbols, ", ") + ")")
	return value != 0, err == nil
}

// isStackSymbol picks the symbols that make a function's stack dynamic.
func isStackSymbol(name string) bool {
	name = strings.TrimSuffix(name, `"`)
	return strings.HasSuffix(name, ".has_dyn_sized_stack") || strings.HasSuffix(name, ".has_recursion")
}

// makesCall looks for a call, and for a jump other than the return through s[30:31].
func makesCall(code string) bool {
	return strings.Contains(code, "\ts_swappc_b64 ") || strings.Count(code, "\ts_setpc_b64 ") > strings.Count(code, "\ts_setpc_b64 s[30:31]")
}

func (j *job) mayHaveInlinedDynamicAlloca(source *ir.Function) bool {
	if source == nil || !slices.ContainsFunc(j.module.Functions, source.Mentions) {
		return false
	}
	return slices.ContainsFunc(j.module.Functions, (*ir.Function).HasDynamicAlloca)
}
