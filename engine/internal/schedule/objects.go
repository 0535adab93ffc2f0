package schedule

import (
	"strings"

	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/ir"
)

// objects follows the pointers of a function's IR back to its noalias arguments.
type objects struct {
	source *ir.Function
	bases  map[string]string // what each getelementptr starts from; nil until it is needed
	found  map[string]string // by the pointer of a memory operand
}

// of names the memory that an access lies in, if no access to another such object can reach it:
// a spill slot, or what a noalias argument points to. Otherwise it returns "".
func (o *objects) of(node *program.Node, pointer string) string {
	if strings.HasPrefix(node.Opcode, "SI_SPILL_") && strings.HasPrefix(pointer, "%stack.") {
		return pointer
	}
	if o.source == nil || !strings.HasPrefix(pointer, "%ir.") {
		return ""
	}
	if o.bases == nil {
		o.readBases()
	}
	object, known := o.found[pointer]
	if !known {
		object = o.argument("%" + strings.TrimPrefix(pointer, "%ir."))
		o.found[pointer] = object
	}
	return object
}

func (o *objects) argument(name string) string {
	const longestChain = 32
	for range longestChain {
		base, defined := o.bases[name]
		switch {
		case !defined && o.source.IsNoAlias(name):
			return name
		case base == "":
			return ""
		}
		name = base
	}
	return ""
}

// readBases notes every value that the body defines. All but a plain getelementptr have no base.
func (o *objects) readBases() {
	o.bases, o.found = map[string]string{}, map[string]string{}
	for line := range strings.Lines(o.source.Body) {
		name, definition, defines := strings.Cut(strings.TrimSpace(line), " = ")
		if !defines {
			continue
		}
		o.bases[name] = ""
		if !strings.HasPrefix(definition, "getelementptr ") || strings.ContainsAny(definition, `{"@`) {
			continue
		}
		if _, rest, found := strings.Cut(definition, ", ptr "); found {
			operand, _, _ := strings.Cut(rest, ",")
			o.bases[name] = operand[strings.LastIndexByte(operand, ' ')+1:]
		}
	}
}
