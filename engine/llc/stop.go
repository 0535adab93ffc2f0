package llc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/process"
)

const (
	schedulerPass = "machine-scheduler"
	// stopAtOnce has llc print a module before any pass has changed it.
	stopAtOnce = "-stop-before=pre-isel-intrinsic-lowering"
	// stopPastScheduler also runs the passes that the target attaches to the scheduler. They move
	// instructions and form memory clauses, so it serves only where the MIR is not read.
	stopPastScheduler = "-stop-after=" + schedulerPass
)

// pipeline is all that llc's list of passes depends on.
type pipeline struct{ command, triple, target string }

var nextTargetPass = regexp.MustCompile(` -` + schedulerPass + `(?: \S+)*? -((?:si|amdgpu|gcn)-\S+)`)

// listPasses asks llc, once, for the arguments of the passes in its pipeline.
func (j *job) listPasses() (string, error) {
	key := pipeline{j.identity.Command, j.triple, j.opts.Target.Name()}
	if passes, known := j.pipelines.Load(key); known {
		return passes.(string), nil
	}
	out, err := process.Run(j.ctx, j.command(j.opts.Timeout, j.opts.Memory, "-mtriple="+key.triple, "-mcpu="+key.target, "-debug-pass=Arguments", "-o", "-"))
	if err != nil {
		return "", err
	}
	if problem := diagnose(out, j.opts); problem != nil {
		return "", problem
	}
	if endsInsideLine(out.Stderr) {
		return "", input.CutShort("llc's list of passes", "it ends inside a line")
	}
	if out.Stderr != "" { // an empty list may have been lost, so ask again next time
		j.pipelines.Store(key, out.Stderr)
	}
	return out.Stderr, nil
}

// stopAtScheduler returns the flag that leaves IR as -run-pass leaves MIR: it stops before
// the pass that follows the scheduler.
func (j *job) stopAtScheduler() (string, error) {
	passes, err := j.listPasses()
	if err != nil {
		return "", err
	}
	stop, found := stopAmong(passes)
	if !found {
		problem := input.Failure("llc lists no %s among its passes (-debug-pass=Arguments)", schedulerPass)
		problem.Partial = passes == ""
		return "", problem
	}
	return stop, nil
}

func stopAmong(passes string) (stop string, found bool) {
	at := nextTargetPass.FindStringSubmatchIndex(passes)
	if at == nil {
		return "", false
	}
	pass := passes[at[2]:at[3]]
	if earlier := strings.Count(passes[:at[0]+1], " -"+pass+" "); earlier > 0 {
		pass += fmt.Sprint(",", earlier) // or llc would stop at its first run
	}
	return "-stop-before=" + pass, true
}

// withoutPreRAOptimizations matches the flags that take that pass out.
var withoutPreRAOptimizations = regexp.MustCompile(`(?i)^--?(O=?1|amdgpu-enable-pre-ra-optimizations=(0|false))$`)

// usualStop is stopAtScheduler for an engine that cannot be asked: that of LLVM's releases.
func (e *Engine) usualStop() string {
	if e.major >= 20 && !slices.ContainsFunc(e.flags, withoutPreRAOptimizations.MatchString) {
		return "-stop-before=amdgpu-pre-ra-optimizations"
	}
	return "-stop-before=si-wqm"
}
