package llc

// llc can stop before a pass and write out what it has, and start from such a file. But not at
// every name that it lists. Analyses are listed and cannot be named. A pass that the target
// attaches to another, as si-wqm is to the scheduler, can be stopped before but not started at:
// llc then skips it without a word. So each point is first tried on an empty module, where
// llc lists the passes that it would run.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/process"
)

// SchedulerPass is the command-line name of the scheduler that runs before register allocation.
const SchedulerPass = schedulerPass

// supportPasses are analyses, and the passes that llc adds because another requires them.
// One that is missing here costs a point at which llc cannot be stopped, and no wrong result.
var supportPasses = strings.Fields(`aa amdgpu-resource-usage barrier basic-aa basiccg block-freq branch-prob cseinfo cycles
	debug-ata divergence domfrontier domtree DummyCGSCCPass edge-bundles gisel-known-bits iv-users lazy-block-freq
	lazy-branch-prob lazy-machine-block-freq lazy-value-info lcssa lcssa-verification livedebugvars liveintervals
	liveregmatrix livestacks livevars loop-simplify loops machine-block-freq machine-cycles machine-loops
	machine-opt-remark-emitter machine-trace-metrics machine-uniformity machinedomtree machinepostdomtree machineverifier
	memdep memoryssa opt-remark-emitter postdomtree regions scalar-evolution slotindexes spill-code-placement uniformity
	unreachable-mbb-elimination verify virtregmap`)

// Pipeline is the passes that an engine runs on one input. A point is an index into them, and
// lies before that pass; len(Passes) is the end. Its methods return an error for all that fails.
type Pipeline struct {
	Passes []string // by their command-line names, in order

	engine *Engine
	in     engine.Input
	opts   engine.Options
	triple string
	all    []string // from IR to assembly
	offset int      // of Passes in all
}

// ForInput moves the flags that an input has from its RUN line into the engine, and returns both. The
// engine then also applies them to code that is made from the input, or cut out of it.
func (e *Engine) ForInput(in engine.Input) (*Engine, engine.Input, error) { return e.forInput(in) }

// PipelineFor lists the passes that [Engine.Measure] runs. It takes an input from [Engine.ForInput].
func (e *Engine) PipelineFor(ctx context.Context, in engine.Input, opts engine.Options) (*Pipeline, error) {
	p := &Pipeline{engine: e, in: in, opts: opts}
	err := e.withInput(ctx, in, opts, func(j *job) (err error) {
		if j.usesNewManager() {
			return errors.New("it uses the new pass manager, which cannot be stopped and started at each pass")
		}
		p.triple = j.triple
		p.all, err = p.passesWith(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	p.all = p.all[max(0, slices.Index(p.all, strings.TrimPrefix(stopAtOnce, "-stop-before="))):]
	scheduler := slices.Index(p.all, schedulerPass)
	if scheduler < 0 {
		return nil, fmt.Errorf("it lists no %s among its passes", schedulerPass)
	}
	end := len(p.all)
	if opts.Depth == engine.Sched {
		end = scheduler + 1
	}
	if in.Format == engine.MIR {
		p.offset = scheduler
	}
	p.Passes = p.all[p.offset:end]
	return p, nil
}

// passesWith asks llc which passes it would run, given some further flags.
func (p *Pipeline) passesWith(ctx context.Context, flags ...string) ([]string, error) {
	args := append([]string{"-mtriple=" + p.triple, "-mcpu=" + p.opts.Target.Name(), "-debug-pass=Arguments", "-o", "-"}, flags...)
	out, err := process.Run(ctx, p.engine.command(p.opts.Timeout, p.opts.Memory, args...))
	if err != nil {
		return nil, err
	}
	if problem := diagnose(out, p.opts); problem != nil {
		return nil, problem
	}
	_, list, _ := strings.Cut(out.Stderr, "Pass Arguments:")
	list, _, _ = strings.Cut(list, "\n")
	var passes []string
	for word := range strings.FieldsSeq(list) {
		name := strings.TrimPrefix(word, "-")
		if !slices.Contains(supportPasses, name) {
			passes = append(passes, name)
		}
	}
	return passes, nil
}

// instance spells the pass at an index into all, which may be one of several of its name.
func (p *Pipeline) instance(at int) string {
	if earlier := occurrences(p.all[:at], p.all[at]); earlier > 0 {
		return fmt.Sprintf("%s,%d", p.all[at], earlier)
	}
	return p.all[at]
}

func occurrences(passes []string, name string) (n int) {
	for _, pass := range passes {
		if pass == name {
			n++
		}
	}
	return n
}

// stopFlag takes an index into all.
func (p *Pipeline) stopFlag(at int) string {
	if at == len(p.all) {
		return "-stop-after=" + p.instance(at-1)
	}
	return "-stop-before=" + p.instance(at)
}

// checkRuns makes sure that with a flag llc runs the wanted passes, and no further pass called border.
func (p *Pipeline) checkRuns(ctx context.Context, flag string, wanted []string, border string) error {
	listed, err := p.passesWith(ctx, flag)
	if err != nil {
		return err
	}
	missing := wanted
	for _, pass := range listed {
		if len(missing) > 0 && pass == missing[0] {
			missing = missing[1:]
		}
	}
	if len(missing) > 0 || occurrences(listed, border) != occurrences(wanted, border) {
		return fmt.Errorf("llc runs other passes than it should with %s", flag)
	}
	return nil
}

// isIR reports whether the code before the pass at an index into all is still IR.
func (p *Pipeline) isIR(at int) bool {
	return !slices.Contains(p.all[:at], "amdgpu-isel") && !slices.Contains(p.all[:at], "irtranslator")
}

// StopAt returns the code at a point, as llc prints it: IR up to instruction selection, and then MIR.
func (p *Pipeline) StopAt(ctx context.Context, point int) (engine.Input, error) {
	at := p.offset + point
	args := []string{p.stopFlag(at), "-simplify-mir"}
	if err := p.checkRuns(ctx, args[0], p.all[:at], p.all[min(at, len(p.all)-1)]); err != nil {
		return engine.Input{}, err
	}
	switch {
	case p.in.Format == engine.MIR && point == 0:
		args[0] = "-run-pass=none"
	case p.in.Format == engine.MIR:
		args = append(args, "-start-before="+schedulerPass)
	}
	code := engine.Input{Name: p.in.Name, Format: engine.MIR, Launches: p.in.Launches}
	err := p.engine.withJob(ctx, p.in, p.opts, func(j *job) error {
		j.mayBeForeign = false // the engine has measured this input
		out, err := j.runAdapting(args)
		if err != nil {
			return err
		}
		text := strings.ReplaceAll(out.Stdout, j.dir+string(filepath.Separator), "")
		if p.isIR(at) {
			code.Format, text = engine.IR, j.embeddedIR(text)
		}
		code.Content = []byte(text)
		return nil
	})
	return code, err
}

// startFlags makes llc run all from an index into all.
func (p *Pipeline) startFlags(ctx context.Context, at int) ([]string, error) {
	if at > 0 && p.all[at-1] == schedulerPass {
		// Only so does llc run the passes that are attached to the scheduler.
		return []string{"-start-before=" + schedulerPass, "-enable-misched=0"}, nil
	}
	flag := "-start-before=" + p.instance(at)
	return []string{flag}, p.checkRuns(ctx, flag, p.all[at:], p.all[at])
}

// FinishFrom measures what the passes from a point on make of code from [Pipeline.StopAt], which
// may be another engine's. The point is before the end.
func (p *Pipeline) FinishFrom(ctx context.Context, point int, code engine.Input) (functions []engine.Function, err error) {
	at := p.offset + point
	start, err := p.startFlags(ctx, at)
	if err != nil {
		return nil, err
	}
	// A copy of the engine holds the further flags, so that its callees are finished with them too.
	finisher := p.engine.Linking()
	finisher.flags = slices.Concat(finisher.flags, start[1:])
	err = finisher.withJob(ctx, code, p.opts, func(j *job) error {
		j.mayBeForeign = false // it makes no difference here why MIR is refused
		if err := p.mendFor(j, at); err != nil {
			return err
		}
		args := []string{start[0], "-pass-remarks-analysis=kernel-resource-usage", removalRemarks}
		if p.opts.Depth == engine.Sched {
			args = []string{start[0], p.stopFlag(p.offset + len(p.Passes)), "-simplify-mir", removalRemarks}
		}
		out, err := j.runAdapting(args)
		if err != nil {
			return err
		}
		measured, _, err := j.readFunctions(out)
		for _, f := range measured {
			functions = append(functions, f.Function)
		}
		return err
	})
	return functions, err
}

// mendFor makes up for what MIR loses. The mends are made for code with virtual registers and
// a stack that is not laid out yet, and calls can be linked only where the scheduler is the start.
func (p *Pipeline) mendFor(j *job, at int) error {
	const frameLayout, frameLayoutFrom23 = "prologepilog", "prolog-epilog"
	if j.machine == nil || slices.Contains(p.all[:at], frameLayout) || slices.Contains(p.all[:at], frameLayoutFrom23) {
		return nil
	}
	// A run takes a corpus's MIR as it is, and so must an experiment that is to give the run's figures.
	if p.in.Format == engine.MIR {
		return nil
	}
	text, _, err := j.mend(j.machine)
	if err != nil {
		return err
	}
	j.machine, err = mir.Parse("llc's output", text)
	if err != nil {
		return err
	}
	if err := j.setInput(text); err != nil {
		return err
	}
	atScheduler := p.all[at] == schedulerPass || p.all[at-1] == schedulerPass
	if atScheduler && p.opts.Depth == engine.Full {
		_, err = j.link()
	}
	return err
}
