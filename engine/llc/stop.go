package llc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/input"
)

const (
	schedulerPass = "machine-scheduler"
	// stopAtOnce has llc print a module before any pass has changed it.
	stopAtOnce = "-stop-before=pre-isel-intrinsic-lowering"
	// stopPastScheduler also runs the passes that the target attaches to the scheduler. They move
	// instructions and form memory clauses, so it serves only where the MIR is not read.
	stopPastScheduler = "-stop-after=" + schedulerPass
)

var nextTargetPass = regexp.MustCompile(` -` + schedulerPass + `(?: \S+)*? -((?:si|amdgpu|gcn)-\S+)`)

// stopAtScheduler returns the flag that leaves IR as -run-pass leaves MIR: it stops before
// the pass that follows the scheduler.
func (j *job) stopAtScheduler() (string, error) {
	listed, err := j.listPasses()
	if err != nil {
		return "", err
	}
	stop, found := stopAmong(listed.passes)
	if !found {
		problem := input.Failure("llc lists no %s among its passes (-debug-pass=Arguments)", schedulerPass)
		problem.Partial = listed.passes == ""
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
