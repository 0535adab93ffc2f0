// Package demo decides what the demo can show on this machine.
package demo

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/sample"
)

// Series holds the demo's history. The others name the runs that it compares.
const (
	Series = "demo"
	Old    = "demo-old"
	New    = "demo-new"
	Native = "demo-native"
	// These are of built code, before and after an edit.
	BeforeEdit = "demo-before-edit"
	AfterEdit  = "demo-after-edit"
)

const mostVersions = 4

// Plan is a corpus, and the engines that stand for the revisions of a compiler.
type Plan struct {
	Dir     string
	Depth   engine.Depth
	Targets []string
	Steps   []Step
}

// Step is one revision.
type Step struct {
	Name              string // of its run, if that is compared
	Revision, Command string
}

// Prepare writes the sample corpus under home. The timeout is for an llc to start.
func Prepare(ctx context.Context, home string, timeout time.Duration) (Plan, error) {
	steps := installedVersions(ctx, timeout)
	if len(steps) == 0 {
		plan := Plan{filepath.Join(home, "sample-mir"), engine.Sched, []string{sample.MIRTarget}, []Step{
			{Old, "unscheduled", "native --passes=none"},
			{New, "scheduled", "native --passes=schedule"},
			{"", "remat only", "native --passes=remat"},
			{Native, "all passes", "native"},
		}}
		return plan, sample.WriteMIR(plan.Dir)
	}
	last := len(steps) - 1
	newest := steps[last].Command
	// A bad commit and its revert, so that there are regressions that open and close.
	broken, mended := Step{"", "misched off", newest + " -enable-misched=0"}, Step{New, "misched on", newest}
	if last == 0 {
		broken.Name = Old
	} else {
		steps[last-1].Name = Old
	}
	steps = append(steps, broken, mended, Step{Native, "native", "native --llc=" + newest})
	plan := Plan{filepath.Join(home, "sample"), engine.Full, []string{"gfx906", "gfx90a", "gfx1100"}, steps}
	return plan, sample.Write(plan.Dir)
}

// PrepareEdit writes a few kernels under home, as they were built before and after an edit, and returns the folders.
func PrepareEdit(home string) (before, after string, err error) {
	return sample.WriteBuilt(filepath.Join(home, "sample-built"))
}

// Pending is a step that has yet to be measured, with the labels of its run.
type Pending struct {
	Command string
	Run     record.Run
}

// Pending labels a copy of run for each step. A second demo must not tell the same history
// again, so a step that is stored already stays out of the series, and is measured again
// only if it is compared.
func (p Plan) Pending(run record.Run, stored []record.RunSummary) (list []Pending) {
	for _, step := range p.Steps {
		run.Name, run.Series, run.Revision = step.Name, Series, step.Revision
		inHistory := slices.ContainsFunc(stored, func(r record.RunSummary) bool {
			return r.Line() == run.Line() && r.Revision == step.Revision && r.State == record.Finished
		})
		if inHistory && step.Name == "" {
			continue
		}
		if inHistory {
			run.Series = ""
		}
		list = append(list, Pending{step.Command, run})
	}
	return list
}

// installedVersions returns the newest few, oldest first.
func installedVersions(ctx context.Context, timeout time.Duration) (steps []Step) {
	for e := range llc.Installed(ctx, timeout, "") {
		step := Step{Revision: e.Identity().Version, Command: e.Identity().Command}
		if !slices.ContainsFunc(steps, func(s Step) bool { return s.Revision == step.Revision }) {
			steps = append(steps, step)
		}
		if len(steps) == mostVersions {
			break
		}
	}
	slices.SortFunc(steps, func(a, b Step) int { return strings.Compare(a.Revision, b.Revision) })
	return steps
}
