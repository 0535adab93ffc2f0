package llc

// llc has two pass managers, and an engine's flags, a wrapper or the build itself may choose the
// new one (-enable-new-pm). Each manager lists its passes under a flag of its own and ignores the
// other's, so one process on an empty module tells which is in use, and what it will run.

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/process"
)

const (
	firstWithNewManager = 20 // that can schedule AMDGPU code with it
	lastWithOldDefault  = 23
)

// pipeline is the passes that llc runs.
type pipeline struct {
	passes     string // each as " -name"; empty if llc lists none
	newManager bool
}

func (p pipeline) hasScheduler() bool { return strings.Contains(p.passes, " -"+schedulerPass+" ") }

// probeKey is all that the answer to a question about llc itself depends on.
type probeKey struct{ question, command, triple, target string }

func (j *job) probeKey(question string) probeKey {
	return probeKey{question, j.identity.Command, j.triple, j.opts.Target.Name()}
}

// listPasses asks llc, once, for its pipeline.
func (j *job) listPasses() (pipeline, error) {
	key := j.probeKey("passes")
	if known, ok := j.answers.Load(key); ok {
		return known.(pipeline), nil
	}
	args := []string{"-mtriple=" + key.triple, "-mcpu=" + key.target, "-debug-pass=Arguments", "-o", "-"}
	if j.major >= firstWithNewManager {
		args = append(args, "-print-pipeline-passes")
	}
	out, err := process.Run(j.ctx, j.command(j.opts.Timeout, j.opts.Memory, args...))
	if err != nil {
		return pipeline{}, err
	}
	if problem := diagnose(out, j.opts); problem != nil {
		return pipeline{}, problem
	}
	found, list := readPipeline(out)
	if endsInsideLine(list) {
		return pipeline{}, input.CutShort("llc's list of passes", "it ends inside a line")
	}
	if list != "" { // an empty list may have been lost, so ask again next time
		j.answers.Store(key, found)
	}
	return found, nil
}

// readPipeline also returns the list as llc printed it.
func readPipeline(out process.Outcome) (found pipeline, list string) {
	if !strings.Contains(out.Stdout, "machine-function(") {
		return pipeline{passes: out.Stderr}, out.Stderr
	}
	names := strings.FieldsFunc(out.Stdout, func(r rune) bool { return strings.ContainsRune(",()\n", r) })
	return pipeline{passes: " -" + strings.Join(names, " -") + " ", newManager: true}, out.Stdout
}

// usesNewManager takes no process for a released llc whose flags do not mention that manager. If
// llc cannot be asked, the answer is no, and the process that follows shows what is wrong.
func (j *job) usesNewManager() bool {
	mentioned := slices.ContainsFunc(j.flags, func(flag string) bool { return strings.Contains(flag, "new-pm") })
	possible := mentioned || j.identity.Opaque || j.major > lastWithOldDefault
	if j.major < firstWithNewManager || !possible {
		return false
	}
	found, _ := j.listPasses()
	return found.newManager
}

// forManager respells the arguments that the new pass manager does not take.
func (j *job) forManager(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		pass, single := strings.CutPrefix(arg, "-run-pass=")
		if single && j.usesNewManager() {
			args[i] = passesFlag(pass)
		}
	}
	return args
}

func passesFlag(pass string) string {
	if pass == "none" {
		pass = "no-op-machine-function"
	}
	return "-passes=" + pass
}

// checkWritesAssembly explains an empty output. Before LLVM 23, the new pass manager's pipeline
// for AMDGPU ends without the assembly printer, and llc exits 0 having written nothing.
func (j *job) checkWritesAssembly() error {
	if !j.usesNewManager() {
		return nil
	}
	found, _ := j.listPasses()
	if strings.Contains(strings.ToLower(strings.ReplaceAll(found.passes, "-", "")), "asmprinter") {
		return nil
	}
	return input.Failure("%s writes no assembly under the new pass manager; use --depth sched, or leave out -enable-new-pm", j.identity.Version)
}
