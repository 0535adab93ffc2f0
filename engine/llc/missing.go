package llc

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
)

// llc deletes a function that needs a feature that the processor lacks, and exits 0.
const removalRemarks = "-pass-remarks=amdgpu-remove-incompatible-functions"

var removalPattern = regexp.MustCompile(`(?m)^remark: .*?: removing function '(.*)': (.*)$`)

// accountForMissing makes llc's functions agree with those of the input.
func (j *job) accountForMissing(functions []measured, stderr string) []measured {
	if j.machine != nil {
		return j.keepMachineFunctions(functions)
	}
	position := map[string]int{}
	for i, f := range functions {
		position[f.Name] = i
	}
	causes := map[string]string{}
	if strings.Contains(stderr, "removing function") {
		for _, m := range removalPattern.FindAllStringSubmatch(stderr, -1) {
			causes[m[1]] = "llc removed this function: " + m[2]
		}
	}

	var lost []*ir.Function
	for _, f := range j.module.Functions {
		_, emitted := position[f.Name]
		if emitted || f.Name == "" || f.Discardable && causes[f.Name] == "" {
			continue
		}
		lost = append(lost, f)
		functions = append(functions, failedFunction(f.Name, cmp.Or(causes[f.Name], noCode)))
	}
	// A caller's figures include its callees', so they are too low without them.
	for ; len(lost) > 0; lost = lost[1:] {
		for _, caller := range j.module.Functions {
			if i, ok := position[caller.Name]; ok && functions[i].Status == engine.OK && caller.Mentions(lost[0]) {
				functions[i] = failedFunction(caller.Name, "it uses "+lost[0].Name+", which llc could not compile")
				lost = append(lost, caller)
			}
		}
	}
	return functions
}

const noCode = "llc produced no code for this function"

// keepMachineFunctions drops the empty code that llc makes up for functions that
// only the embedded IR defines.
func (j *job) keepMachineFunctions(functions []measured) (kept []measured) {
	emitted := map[string]measured{}
	for _, f := range functions {
		emitted[f.llcName] = f
	}
	for _, want := range j.machine.Functions {
		f, ok := emitted[want.Name]
		if !ok {
			f = failedFunction(cmp.Or(want.Name, "__unnamed"), noCode)
		}
		kept = append(kept, f)
	}
	return kept
}

func failedFunction(name, reason string) measured {
	return measured{Function: engine.Function{Name: name, Status: engine.Failed, Reason: reason}, llcName: name}
}
