package llc

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/process"
)

// llc deletes a function that needs a feature that the processor lacks, and exits 0.
const removalRemarks = "-pass-remarks=amdgpu-remove-incompatible-functions"

var removalPattern = regexp.MustCompile(`(?m)^remark: .*?: removing function '(.*)': (.*)$`)

// accountForMissing makes llc's functions agree with those of the input. A function that is
// not in the output becomes a failure, unless llc had a reason to drop it.
func (j *job) accountForMissing(functions []measured, out process.Outcome) []measured {
	if j.machine != nil {
		return j.keepMachineFunctions(functions)
	}
	position := map[string]int{}
	for i, f := range functions {
		position[f.Name] = i
	}
	causes := removalCauses(out.Stderr)

	var lost []*ir.Function
	for _, f := range j.module.Functions {
		_, emitted := position[f.Name]
		switch {
		case emitted, f.Name == "":
		case causes[f.Name] != "":
			lost = append(lost, f)
			functions = append(functions, failedFunction(f.Name, causes[f.Name]))
		case !j.mayBeDropped(f, out.Stdout):
			lost = append(lost, f)
			functions = append(functions, missingFunction(f.Name, noCode))
		}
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
	return append(functions, j.missingUnnamed(functions)...)
}

const noCode = "llc produced no code for this function"

func removalCauses(stderr string) map[string]string {
	causes := map[string]string{}
	if strings.Contains(stderr, "removing function") {
		for _, m := range removalPattern.FindAllStringSubmatch(stderr, -1) {
			causes[m[1]] = "llc removed this function: " + m[2]
		}
	}
	return causes
}

// mayBeDropped reports whether it is in order for llc's output to lack a function.
func (j *job) mayBeDropped(f *ir.Function, output string) bool {
	if f.Linkage == ir.AvailableExternally {
		return true
	}
	// Assembly takes a function's address through a relocation, such as f@rel32@lo.
	stillUsed := strings.Contains(output, " "+f.Name+"@") || strings.Contains(output, " .L"+f.Name+"@")
	return !stillUsed && j.module.MayDrop(f)
}

// missingUnnamed goes by count, since llc numbers unnamed functions anew.
func (j *job) missingUnnamed(functions []measured) (missing []measured) {
	number := 0
	for _, f := range j.module.Functions {
		if f.Name != "" || j.module.MayDrop(f) {
			continue
		}
		number++
		name := fmt.Sprint("__unnamed_", number)
		if countUnnamed(functions) < number && !slices.ContainsFunc(functions, func(f measured) bool { return f.Name == name }) {
			missing = append(missing, missingFunction(name, noCode))
		}
	}
	return missing
}

func countUnnamed(functions []measured) (count int) {
	for _, f := range functions {
		if f.llcName == "" {
			count++
		}
	}
	return count
}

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
			f = missingFunction(cmp.Or(want.Name, "__unnamed"), noCode)
		}
		kept = append(kept, f)
	}
	return kept
}

func failedFunction(name, reason string) measured {
	return measured{Function: engine.Function{Name: name, Status: engine.Failed, Reason: reason}, llcName: name}
}

// missingFunction is a failure that llc did not explain, so its output may have been lost on the way.
func missingFunction(name, reason string) measured {
	f := failedFunction(name, reason)
	f.outputMissing = true
	return f
}
