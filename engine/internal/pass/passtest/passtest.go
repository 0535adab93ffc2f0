// Package passtest runs a pass on transcripts: MIR in, MIR out. A case looks like this.
//
//	# What the case is there to show.
//	remat target=gfx906 amdgpu-num-vgpr=8 amdgpu-flat-work-group-size=(64,64)
//	bb.0:
//	  ...
//	----
//	bb.0:
//	  ...
//	peak: 2 sgprs, 9 vgprs, 0 agprs -> 2 sgprs, 8 vgprs, 0 agprs
//
// The command names the pass. The target is gfx906 unless given, and each argument that starts
// with "amdgpu-" is an attribute of the kernel. With the argument "summary", the code is left
// out of the result. In the input, a line "repeat 0..3: TEXT" stands for four lines, in which
// each "#" is the line's number.
//
// Every result must pass the verifier. "go test -rewrite" brings the results up to date.
package passtest

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// Passes holds what each command of a transcript runs.
type Passes map[string]func(*pass.Function) error

// Run checks every transcript in the package's testdata.
func Run(t *testing.T, passes Passes) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			run := passes[d.Cmd]
			if run == nil {
				d.Fatalf(t, "unknown pass %q", d.Cmd)
			}
			result, err := runCase(t, d, run)
			if err != nil {
				d.Fatalf(t, "%v", err)
			}
			return result
		})
	})
}

func runCase(t *testing.T, d *datadriven.TestData, run func(*pass.Function) error) (string, error) {
	var name string
	d.MaybeScanArgs(t, "target", &name)
	target, err := targets.Lookup(cmp.Or(name, "gfx906"))
	if err != nil {
		return "", err
	}
	file, err := mir.Parse(d.Pos, kernelFile(d))
	if err != nil {
		return "", err
	}
	original := file.Functions[0]
	edited := original.Clone()
	limits, err := kernel.Context{Target: target, Triple: file.IR.Triple}.Limits(file, edited)
	if err != nil {
		return "", err
	}
	f := pass.New(t.Context(), edited, file.IR.Function(edited.Name), limits)

	before := f.Peak()
	if err := run(f); err != nil {
		return fmt.Sprintf("error: %v\n", err), nil
	}
	f.Store()
	if fault := verify.Edit(file, original, edited, target); fault != nil {
		return "", fmt.Errorf("the result fails verification: %s: %s\n%s", fault.Cause, fault.Instruction, code(edited))
	}
	figures := fmt.Sprintf("peak: %v -> %v\n", before, f.Peak()) + summary(f)
	if d.HasArg("summary") {
		return figures, nil
	}
	return code(edited) + figures, nil
}

var repeatLine = regexp.MustCompile(`^repeat (\d+)\.\.(\d+): (.*)`)

// kernelFile wraps the input of a case in a MIR file.
func kernelFile(d *datadriven.TestData) string {
	var text strings.Builder
	text.WriteString("--- |\n  target triple = \"amdgcn-amd-amdhsa\"\n  define amdgpu_kernel void @k()")
	for _, arg := range d.CmdArgs {
		if strings.HasPrefix(arg.Key, "amdgpu-") {
			fmt.Fprintf(&text, " %q=%q", arg.Key, strings.Join(arg.Vals, ","))
		}
	}
	text.WriteString(" {\n    ret void\n  }\n...\n---\nname: k\ntracksRegLiveness: true\n")
	text.WriteString("machineFunctionInfo:\n  isEntryFunction: true\n  stackPtrOffsetReg: '$sgpr32'\nbody: |\n")
	for line := range strings.SplitSeq(d.Input, "\n") {
		line = strings.TrimSpace(line)
		switch match := repeatLine.FindStringSubmatch(line); {
		case match != nil:
			first, _ := strconv.Atoi(match[1])
			last, _ := strconv.Atoi(match[2])
			for i := first; i <= last; i++ {
				fmt.Fprintf(&text, "    %s\n", strings.ReplaceAll(match[3], "#", strconv.Itoa(i)))
			}
		case strings.HasPrefix(line, "bb."):
			fmt.Fprintf(&text, "  %s\n", line)
		case line != "":
			fmt.Fprintf(&text, "    %s\n", line)
		}
	}
	return text.String()
}

// code returns a function's body without empty lines, which would end a result.
func code(f *mir.Function) string {
	_, body, _ := strings.Cut(string(f.Append(nil)), "\nbody: |\n")
	var text strings.Builder
	for line := range strings.Lines(body) {
		if strings.TrimSpace(line) != "" {
			text.WriteString(strings.TrimPrefix(line, "  "))
		}
	}
	return text.String()
}

// summary lists what the pass says that it did.
func summary(f *pass.Function) string {
	var text strings.Builder
	for _, count := range []struct {
		name string
		n    int
	}{{"waves", f.Waves}, {"sinks", f.Sinks}, {"remats", f.Remats}, {"sgpr spills", f.SGPRSpills}, {"vgpr spills", f.VGPRSpills}} {
		if count.n > 0 {
			fmt.Fprintf(&text, "%s: %d\n", count.name, count.n)
		}
	}
	for _, warning := range f.Warnings {
		fmt.Fprintf(&text, "warning: %s\n", warning)
	}
	return text.String()
}
