package llc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/targets"
)

// maxExpressionDepth bounds brackets and symbols together, so it also ends a cycle.
// A chain of calls adds three levels for each function.
const maxExpressionDepth = 20000

// resolver evaluates the assembler expressions that llc prints in place of numbers
// when a function's figures depend on its callees.
type resolver struct {
	target  targets.Target
	symbols map[string]string
	values  map[string]int64
	depth   int
}

func (r *resolver) evaluate(text string) (int64, error) {
	e := expression{resolver: r, rest: text}
	value := e.binary(0)
	if rest := strings.TrimSpace(e.rest); e.err == nil && rest != "" {
		e.err = fmt.Errorf("unexpected %.40q", rest)
	}
	return value, e.err
}

// expression is one text being evaluated. After an error it yields zeros.
type expression struct {
	*resolver
	rest string
	err  error
}

func (e *expression) fail(err error) int64 {
	if e.err == nil {
		e.err, e.rest = err, ""
	}
	return 0
}

func (e *expression) take(token string) (ok bool) {
	e.rest, ok = strings.CutPrefix(strings.TrimLeft(e.rest, " \t"), token)
	return ok
}

// operators lists the assembler's binary operators, loosest first.
var operators = [][]string{{"+", "-"}, {"|", "&", "^"}, {"*", "/", "%", "<<", ">>"}}

func (e *expression) binary(level int) int64 {
	if level == len(operators) {
		return e.primary()
	}
	value := e.binary(level + 1)
	for {
		i := slices.IndexFunc(operators[level], e.take)
		if i < 0 {
			return value
		}
		value = e.apply(operators[level][i], value, e.binary(level+1))
	}
}

func (e *expression) apply(operator string, a, b int64) int64 {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "|":
		return a | b
	case "&":
		return a & b
	case "^":
		return a ^ b
	case "*":
		return a * b
	case "<<":
		return a << uint64(b)
	case ">>":
		return a >> uint64(b)
	}
	if b == 0 {
		return e.fail(errors.New("division by zero"))
	}
	if operator == "/" {
		return a / b
	}
	return a % b
}

func (e *expression) primary() int64 {
	e.depth++
	defer func() { e.depth-- }()
	switch {
	case e.depth > maxExpressionDepth:
		return e.fail(errors.New("its definition is circular"))
	case e.take("-"):
		return -e.primary()
	case e.take("~"):
		return ^e.primary()
	case e.take("("):
		return e.call("", e.arguments())
	}
	var name string
	name, e.rest = cutSymbol(e.rest)
	if number, err := strconv.ParseInt(name, 0, 64); err == nil {
		return number
	}
	if e.take("(") {
		return e.call(name, e.arguments())
	}
	return e.symbol(name)
}

func (e *expression) arguments() []int64 {
	args := []int64{e.binary(0)}
	for e.take(",") {
		args = append(args, e.binary(0))
	}
	if !e.take(")") {
		e.fail(errors.New("a ')' is missing"))
	}
	return args
}

func (e *expression) symbol(name string) int64 {
	if value, ok := e.values[name]; ok {
		return value
	}
	definition, ok := e.symbols[name]
	if !ok {
		return e.fail(fmt.Errorf("%q is not defined", name))
	}
	value, err := e.evaluate(definition)
	if err != nil {
		return e.fail(err)
	}
	e.values[name] = value
	return value
}

// call applies one of AMDGPU's assembler functions; plain brackets have no name.
func (e *expression) call(name string, args []int64) int64 {
	switch n := len(args); {
	case name == "" && n == 1:
		return args[0]
	case name == "max":
		return slices.Max(args)
	case name == "or":
		var bits int64
		for _, arg := range args {
			bits |= arg
		}
		return bits
	case name == "alignto" && n == 2:
		return e.apply("/", args[0]+args[1]-1, args[1]) * args[1]
	case name == "extrasgprs" && n == 3:
		return int64(e.target.ExtraSGPRs(args[0] != 0, args[1] != 0, args[2] != 0))
	case name == "totalnumvgprs" && n == 2:
		return int64(e.target.VectorRegisters(int(args[1]), int(args[0])))
	case name == "occupancy" && n == 7:
		// The engine states its own register file, which may differ from our model's.
		maxWaves, granule, total, groupWaves, sgprs, vgprs := args[0], args[1], args[2], args[4], args[5], args[6]
		allocated := e.call("alignto", []int64{max(vgprs, 1), granule})
		return min(maxWaves, groupWaves, scalarWavesOfLLVM22(args[3], sgprs, maxWaves), max(1, e.apply("/", total, allocated)))
	}
	return e.fail(fmt.Errorf("the function %s with %d arguments is not known", name, len(args)))
}
