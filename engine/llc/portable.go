package llc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/process"
)

var (
	unknownKey = regexp.MustCompile(`^line \d+, column \d+: unknown key '([\w-]+)'`)
	placedKey  = regexp.MustCompile(`^line (\d+), column \d+: (?:not a|unexpected scalar|expected)`)
	missingVCC = regexp.MustCompile(`missing implicit register operand 'implicit(-def)? \$vcc'`)
	keyOfLine  = regexp.MustCompile(`^ *([\w-]+):`)
)

// runAdapting runs llc, dropping from MIR the header keys that this version rejects
// as long as they say nothing.
func (j *job) runAdapting(args []string) (process.Outcome, error) {
	for {
		out, err := j.run(args...)
		p := input.AsProblem(err)
		if p == nil || j.machine == nil || !isRefusal(out, p) {
			return out, err
		}
		if !j.adapt(p.Reason) {
			return out, j.classifyRefusal(p)
		}
		if err := j.setInput(string(j.machine.Append(nil))); err != nil {
			return out, err
		}
	}
}

// adapt edits the MIR to meet llc's complaint, and reports whether it could.
func (j *job) adapt(complaint string) bool {
	if missingVCC.MatchString(complaint) {
		return j.widenVCC(j.machine)
	}
	key := rejectedKey(j.machine, complaint)
	return key != "" && dropDefaultKey(j.machine, key)
}

// rejectedKey names the header key that an error is about: one that llc does not
// know, or whose type has changed.
func rejectedKey(file *mir.File, reason string) string {
	if m := unknownKey.FindStringSubmatch(reason); m != nil {
		return m[1]
	}
	m := placedKey.FindStringSubmatch(reason)
	if m == nil {
		return ""
	}
	line, _ := strconv.Atoi(m[1])
	for _, f := range file.Functions {
		for _, field := range f.Fields {
			if at := line - field.Line; at >= 0 && at < strings.Count(field.Text, "\n") {
				if key := keyOfLine.FindStringSubmatch(strings.Split(field.Text, "\n")[at]); key != nil {
					return key[1]
				}
			}
		}
	}
	return ""
}

// unusualDefaults lists the keys whose default is not false, zero or empty. llc works
// out those that may have either truth value from the function's body.
var unusualDefaults = map[string][]string{
	"noPhis": {"true", "false"}, "isSSA": {"true", "false"}, "noVRegs": {"true", "false"},
	"maxMemoryClusterDWords": {"8"}, "maxCallFrameSize": {"4294967295"},
	"framePointerPolicy": {"none"},
	"ieee":               {"true"}, "dx10-clamp": {"true"},
	"fp32-input-denormals": {"true"}, "fp32-output-denormals": {"true"},
	"fp64-fp16-input-denormals": {"true"}, "fp64-fp16-output-denormals": {"true"},
}

// dropDefaultKey removes a key from every header, if it has its default value in all
// of them. Lines stay where they were, so that later errors point at the right one.
func dropDefaultKey(file *mir.File, key string) (dropped bool) {
	defaults, ok := unusualDefaults[key]
	if !ok {
		defaults = []string{"false", "0", "''", `""`, "[]", "{}"}
	}
	quoted := regexp.QuoteMeta(key)
	// On a line of its own, or within braces.
	pattern := regexp.MustCompile(`(?m)^ *` + quoted + `:([^,\n}]*|.*\{ *\})$|,\s*` + quoted + `:([^,\n}]*)`)
	edited := map[*mir.Field]string{}
	allDefault := true
	for _, f := range file.Functions {
		for i := range f.Fields {
			field := &f.Fields[i]
			if field.Key == "name" || field.Key == "body" || !strings.Contains(field.Text, key+":") {
				continue
			}
			edited[field] = pattern.ReplaceAllStringFunc(field.Text, func(match string) string {
				_, value, _ := strings.Cut(match, ":")
				value, _, _ = strings.Cut(value, " #")
				allDefault = allDefault && slices.Contains(defaults, strings.ReplaceAll(value, " ", ""))
				dropped = true
				return strings.Repeat("\n", strings.Count(match, "\n"))
			})
		}
	}
	if !allDefault {
		return false
	}
	for field, text := range edited {
		field.Text = text
	}
	return dropped
}

// widenVCC makes MIR for waves of 32 readable. llc writes its implicit operands as
// $vcc_lo but insists on reading $vcc, which from version 19 it then narrows again.
func (j *job) widenVCC(file *mir.File) (changed bool) {
	for _, f := range file.Functions {
		if target, _, err := j.context("").Describe(file.IR.Function(f.Name)); err != nil || target.Wave() != 32 {
			continue
		}
		for _, block := range f.Blocks {
			for _, bundle := range block.Instrs {
				for _, in := range append([]*mir.Instr{bundle}, bundle.Bundled()...) {
					for i := range in.Operands {
						if op := &in.Operands[i]; op.Text == "$vcc_lo" && op.Is(mir.Implicit) && in.Facts.Implicit > 0 {
							op.Text, changed = "$vcc", true
						}
					}
				}
			}
		}
	}
	return changed
}
