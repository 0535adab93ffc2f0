// Package extract takes one function out of an IR module or a MIR file, with all that
// llc needs to give it the same figures.
package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// errBitcode is the error for bitcode, which llc.Engine.Disassemble must first make text.
var errBitcode = errors.New("the file is bitcode, not text")

// unnamedPrefix starts the name that results give to a function such as @0.
const unnamedPrefix = "__unnamed_"

// Function returns the input with only the named function and what it needs. Other
// functions stay if its figures depend on them:
//
//   - those that it calls, and every ordinary function if a callee is not known;
//   - the callers of a function with internal linkage, which llc would otherwise drop;
//   - all of them, if an ordinary function uses LDS, which is laid out for the whole module.
func Function(in engine.Input, name string) (engine.Input, error) {
	var err error
	switch {
	case in.Format == engine.MIR:
		in.Content, err = MachineFunctions(string(in.Content), name)
	case in.Format == engine.Bitcode || ir.IsBitcode(in.Content):
		err = errBitcode
	default:
		in.Content, err = fromIR(string(in.Content), name)
	}
	return in, err
}

func fromIR(text, name string) ([]byte, error) {
	s := newSelection(text)
	if s.outline.Function(name) == nil && !strings.HasPrefix(name, unnamedPrefix) {
		return nil, notDefined(name)
	}
	s.choose("@" + name)
	return []byte(s.text()), nil
}

// MachineFunctions is [Function] for one or more functions of a MIR file.
func MachineFunctions(text string, names ...string) ([]byte, error) {
	file, err := mir.Parse("the file", text)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(file.Functions, func(f *mir.Function) bool {
			return f.Name == name || f.Name == "" && strings.HasPrefix(name, unnamedPrefix)
		}) {
			return nil, notDefined(name)
		}
	}
	var s *selection
	file.EditIR(func(module string) string {
		s = newSelection(module)
		for _, f := range file.Functions {
			s.machineCode["@"+f.Name] = f
		}
		for _, name := range names[1:] {
			s.keepWithCallers("@" + name)
		}
		s.choose("@" + names[0])
		return s.text()
	})
	file.Functions = slices.DeleteFunc(file.Functions, func(f *mir.Function) bool { return f.Name != "" && !s.kept["@"+f.Name] })
	return file.Append(nil), nil
}

func notDefined(name string) error {
	return fmt.Errorf("the file does not define the function %q", name)
}
