package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// Listing starts the listing of a function that [Context.Describe] accepts.
func (c Context) Listing(name string, source *ir.Function, lds int) engine.Listing {
	_, attributes, _ := c.Describe(source)
	attributes.LDS = lds
	var own string
	if source != nil {
		own, _ = source.Attribute("target-features")
	}
	modes := slices.DeleteFunc(strings.Split(own+","+c.Features, ","), func(feature string) bool {
		return !strings.Contains(feature, "wavefrontsize") && !strings.Contains(feature, "cumode")
	})
	return engine.Listing{Function: name, Features: strings.Join(modes, ","), Attributes: attributes}
}

// Body prints a function's blocks so that they can be read without its header.
func Body(f *mir.Function) string {
	var out []byte
	for _, block := range f.Blocks {
		out = fmt.Appendf(out, "bb.%d:\n", block.Number)
		if block.ListsSuccessors {
			out = append(out, "  successors:"...)
			for i, number := range block.Successors {
				if i > 0 {
					out = append(out, ',')
				}
				out = fmt.Appendf(out, " %%bb.%d", number)
			}
			out = append(out, '\n')
		}
		for _, in := range block.Instrs {
			out = appendInstr(out, f, in)
		}
	}
	return string(out)
}

func appendInstr(out []byte, f *mir.Function, in *mir.Instr) []byte {
	if in.IsDebug() {
		return out
	}
	shown := *in
	for i, op := range in.Operands {
		if op.Kind == mir.Virtual && op.Is(mir.Def) && !strings.Contains(op.Text, ":") && f.Regs[op.Reg].Class != "" {
			register, _, _ := strings.Cut(op.Text, "(")
			shown.Operands = slices.Clone(shown.Operands)
			shown.Operands[i].Text = register + ":" + f.Regs[op.Reg].Class
		}
	}
	out = shown.Append(append(out, "  "...))
	if in.Bundled() != nil {
		out = append(out, " {\n"...)
		for _, inner := range in.Bundled() {
			out = appendInstr(out, f, inner)
		}
		out = append(out, "  }"...)
	}
	return append(out, '\n')
}
