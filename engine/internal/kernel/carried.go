package kernel

// The rules of bench.toml select kernels by corpus and path, and MIR that is made from a file has
// neither of those any more. So it carries their launch in attributes of its kernels, which llc
// ignores, and which stay with a kernel when it is scheduled or taken out of its file.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

const (
	workgroupAttribute = "bench-launch-workgroup"
	ldsAttribute       = "bench-launch-lds"
)

func isRule(l engine.Launch) bool { return l.Target == "" }

// launchesOf puts the launch that a kernel carries where its rules stood: after the launch file,
// and before the rules of today.
func (c Context) launchesOf(f *ir.Function) ([]engine.Launch, error) {
	carried, err := carriedLaunch(f)
	if err != nil || carried == (engine.Launch{}) {
		return c.Launches, err
	}
	at := slices.IndexFunc(c.Launches, isRule)
	if at < 0 {
		at = len(c.Launches)
	}
	return slices.Insert(slices.Clone(c.Launches), at, carried), nil
}

func carriedLaunch(f *ir.Function) (l engine.Launch, err error) {
	l.Workgroup, _, err = countAttribute(f, workgroupAttribute)
	if err != nil {
		return l, err
	}
	l.LDS, l.StatesLDS, err = countAttribute(f, ldsAttribute)
	return l, err
}

func countAttribute(f *ir.Function, name string) (count int, present bool, err error) {
	text, present := f.Attribute(name)
	if !present {
		return 0, false, nil
	}
	value, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, false, fmt.Errorf("its attribute %q must be a whole number, not %.40q", name, text)
	}
	return int(value), true, nil
}

// definitionLine splits a definition as llc prints it, ahead of its group of attributes.
var definitionLine = regexp.MustCompile(`(?m)^( *define [^@\n]*(@(?:"[^"]*"|[-\w$.]+))\(.*)( #\d+ .*)$`)

// WithRules returns MIR with what the rules among some launches say of each kernel. Where it
// carries a launch already, they override that, since the last attribute of a name counts.
func WithRules(text []byte, launches []engine.Launch) []byte {
	if !slices.ContainsFunc(launches, isRule) {
		return text
	}
	file := mir.NewReader("", string(text)).File
	module, functions := file.IR, text[len(file.Preamble):]
	file.EditIR(func(definitions string) string {
		return definitionLine.ReplaceAllStringFunc(definitions, func(line string) string {
			parts := definitionLine.FindStringSubmatch(line)
			f := module.Function(ir.SymbolName(parts[2]))
			if f == nil || !f.IsEntryPoint() {
				return line
			}
			return parts[1] + ruleAttributes(f.Name, launches) + parts[3]
		})
	})
	return append([]byte(file.Preamble), functions...)
}

func ruleAttributes(kernel string, launches []engine.Launch) string {
	var workgroup, lds string
	for _, l := range launches {
		if !isRule(l) || !l.Selects(kernel) {
			continue
		}
		if l.Workgroup > 0 {
			workgroup = fmt.Sprintf(` %q="%d"`, workgroupAttribute, l.Workgroup)
		}
		if l.StatesLDS {
			lds = fmt.Sprintf(` %q="%d"`, ldsAttribute, l.LDS)
		}
	}
	return workgroup + lds
}
