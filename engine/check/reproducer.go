package check

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/internal/extract"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/process"
)

// ScriptName is the file of a reproducer that holds its commands.
const ScriptName = "run.sh"

// Reproducer holds files by name: the inputs, what the engine made of them, and [ScriptName].
type Reproducer map[string][]byte

// Reproduce completes a violation that [Checker.File] found in the same input: it finds the
// pass to blame, and makes a reproducer. That holds the function alone if the rule is still
// broken then, and the whole file otherwise.
func (c *Checker) Reproduce(ctx context.Context, in engine.Input, opts engine.Options, v Verdict) (Verdict, Reproducer, error) {
	if v.fault == nil {
		return v, nil, fmt.Errorf("%s is not violated in %q", v.Rule, v.Function)
	}
	f, scope := v.fault, "the whole file"
	if alone, err := c.cutDown(ctx, in, opts, v); err != nil {
		return v, nil, err
	} else if alone != nil {
		f, scope = alone, "the function and what it needs"
	}
	if f.blame != nil {
		if err := f.blame(); err != nil {
			return v, nil, err
		}
		f.blame = nil
	}
	v.Detail, v.Pass = f.detail, f.pass

	var script strings.Builder
	script.WriteString("#!/bin/sh\n")
	for _, field := range [][2]string{
		{"Rule", v.Rule}, {"Engine", c.identity.Command + " (" + c.identity.Version + ")"}, {"Target", opts.Target.Name()},
		{"File", in.Name}, {"Function", v.Function}, {"Input", scope}, {"Fault", v.Detail},
	} {
		quoted := strconv.Quote(field[1]) // so that no name can end the comment
		fmt.Fprintf(&script, "# %-9s %s\n", field[0]+":", quoted[1:len(quoted)-1])
	}
	script.WriteString("set -e\ncd \"$(dirname \"$0\")\"\n")
	files := Reproducer{}
	f.addCommands(&script, files)
	files[ScriptName] = []byte(script.String())
	return v, files, nil
}

// cutDown returns the fault of the function alone, or nil if it has none then.
func (c *Checker) cutDown(ctx context.Context, in engine.Input, opts engine.Options, v Verdict) (*fault, error) {
	source := c.newUnit(ctx, in, opts)
	names, err := source.functions()
	if err != nil || len(names) == 1 {
		return nil, fatal(err)
	}
	alone, err := extract.Function(source.variant(source.at(stage.Source).Text).in, v.Function)
	if err != nil {
		return nil, nil
	}
	u := c.newUnit(ctx, alone, opts)
	if names, err := u.functions(); err != nil || !slices.Contains(names, v.Function) {
		return nil, fatal(err)
	}
	f, err := rules[slices.Index(ruleNames(), v.Rule)].apply(u, v.Function)
	if f != nil && f.engineFailed != v.EngineFailed {
		return nil, nil // that is another fault
	}
	return f, fatal(err)
}

// fatal drops the errors that concern only one file.
func fatal(err error) error {
	if input.AsProblem(err) != nil || err == errDiscarded {
		return nil
	}
	return err
}

const (
	onlyInstructions = `code() { sed -e '/^\.Lfunc_end/,/-- Begin function/d' -e 's/[[:space:]]*;.*//' "$1" | grep -E '^([[:space:]]+[a-z]|\.LBB)'; }`
	onlyBodies       = `code() { sed -n '/^body:/,/^\.\.\./p' "$1"%s; }`
	withoutDebug     = ` | sed -E -e '/^ *DBG_/d' -e 's/,? debug-location (![0-9]+|!DILocation\([^)]*\))//'`
)

func (f *fault) addCommands(script *strings.Builder, files Reproducer) {
	run := func(command []string, args ...string) string { return process.Quote(slices.Concat(command, args)...) }
	sameInput := string(f.sides[0].Input.Content) == string(f.sides[1].Input.Content)
	var outputs []string
	for _, s := range f.sides {
		source, output := "input"+inputfile.Extension(s.Input.Format), s.name+".mir"
		if !sameInput {
			source = s.name + "-" + source
		}
		if s.Assembly != nil {
			output = s.name + ".s"
		}
		if s.Text == "" {
			output = s.name + ".out"
		}
		files[source], files[output] = s.Input.Content, []byte(s.Text)
		outputs = append(outputs, output)
		if len(s.Commands) > 0 {
			script.WriteString("\n")
		}
		from := source
		for i, command := range s.Commands {
			to := output
			if i < len(s.Commands)-1 {
				to = s.name + "-lowered.mir"
			}
			fmt.Fprintln(script, run(command, from, "-o", to))
			from = to
		}
		if s.dump != nil {
			fmt.Fprintf(script, "%s 2> %s-pass.txt\n", run(s.dump, source, "-o", "/dev/null"), s.name)
		}
	}
	if f.engineFailed {
		return // the last command is the one that fails
	}
	filter := fmt.Sprintf(onlyBodies, "")
	if f.sides[0].Assembly != nil {
		filter = onlyInstructions
	} else if f.sides[0].name == "debug" {
		filter = fmt.Sprintf(onlyBodies, withoutDebug)
	}
	fmt.Fprintf(script, "\n%s\ncode %s > %s.code\ncode %s > %s.code\ndiff -u %[3]s.code %[5]s.code", filter, outputs[0], f.sides[0].name, outputs[1], f.sides[1].name)
	if f.measure != nil {
		fmt.Fprintf(script, " || true\n%s\n%s", run(f.measure, outputs[0]), run(f.measure, outputs[1]))
	}
	script.WriteString("\n")
}
