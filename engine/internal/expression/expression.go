// Package expression evaluates the expressions of AMDGPU assembly.
package expression

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/targets"
)

// maxExpressionDepth bounds brackets and symbols together, so it also ends a cycle.
// A chain of calls adds three levels for each function.
const maxExpressionDepth = 20000

// Resolver evaluates the assembler expressions that llc prints in place of numbers
// when a function's figures depend on its callees.
type Resolver struct {
	Target      targets.Target
	Symbols     map[string]string // the expression of each .set
	UnifiedFile bool              // AGPRs follow the VGPRs, on a processor of which we have no model

	values map[string]int64
	depth  int
}

// Evaluate returns the value of an expression.
func (r *Resolver) Evaluate(text string) (int64, error) {
	e := expression{Resolver: r, rest: text}
	value := e.binary(0)
	if rest := strings.TrimSpace(e.rest); e.err == nil && rest != "" {
		e.err = fmt.Errorf("unexpected %.40q", rest)
	}
	return value, e.err
}

// expression is one text being evaluated. After an error it yields zeros.
type expression struct {
	*Resolver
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
	name, e.rest = CutSymbol(e.rest)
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
	definition, ok := e.Symbols[name]
	if !ok {
		return e.fail(fmt.Errorf("%q is not defined", name))
	}
	value, err := e.Evaluate(definition)
	if err != nil {
		return e.fail(err)
	}
	if e.values == nil {
		e.values = map[string]int64{}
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
		return int64(e.Target.ExtraSGPRs(args[0] != 0, args[1] != 0, args[2] != 0))
	case name == "totalnumvgprs" && n == 2 && e.UnifiedFile && args[0] > 0:
		return e.call("alignto", []int64{args[1], 4}) + args[0]
	case name == "totalnumvgprs" && n == 2:
		return int64(e.Target.VectorRegisters(int(args[1]), int(args[0])))
	case name == "min":
		return slices.Min(args)
	case name == "occupancy" && n == 7:
		maxWaves, granule, total, generation, groupWaves, sgprs, vgprs := args[0], args[1], args[2], args[3], args[4], args[5], args[6]
		return min(maxWaves, groupWaves, e.wavesIn(total, vgprs, granule, 0), scalarWavesOfLLVM22(generation, sgprs, maxWaves))
	case name == "occupancy" && n == 9: // from LLVM 23
		maxWaves, granule, total, groupWaves, sgprs, vgprs := args[0], args[1], args[2], args[3], args[7], args[8]
		scalarTotal, scalarGranule, trapReserve := args[4], args[5], args[6]
		return min(maxWaves, groupWaves, e.wavesIn(total, vgprs, granule, 0), e.wavesIn(scalarTotal, sgprs, scalarGranule, trapReserve))
	}
	return e.fail(fmt.Errorf("the function %s with %d arguments is not known", name, len(args)))
}

// wavesIn is how many waves a register file holds. The arguments are the engine's own, since
// this is the occupancy that it reports, and not our model's.
func (e *expression) wavesIn(total, used, granule, reserved int64) int64 {
	if used == 0 {
		return math.MaxInt64
	}
	allocated := e.call("alignto", []int64{used, granule}) + reserved
	return max(1, e.apply("/", total, allocated))
}

// CutSymbol splits off a symbol. A quoted one keeps its quotes, since llc writes it
// the same way everywhere.
func CutSymbol(text string) (symbol, rest string) {
	end := 0
	if strings.HasPrefix(text, `"`) {
		for end = 1; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(text))
	} else if end = strings.IndexAny(text, " \t,:()+-*/%&|^~<>=!"); end < 0 {
		end = len(text)
	}
	return text[:end], text[end:]
}
