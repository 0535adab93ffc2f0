package native

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"sync"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/engine/internal/schedule"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/extract"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

const (
	defaultSetting = "default"
	schedulerOff   = "-enable-misched=0"
)

// llvmSettings are llc's other ways to schedule. A version that lacks one fails at once.
var llvmSettings = []string{
	"-amdgpu-use-amdgpu-trackers",
	"-amdgpu-sched-strategy=iterative-maxocc",
	"-amdgpu-sched-strategy=iterative-minreg",
}

// search is maximum effort on one file. Each round makes a candidate for the functions that
// can still gain, and judges those that are new and promising in one llc process.
type search struct {
	driver
	ctx       context.Context
	llc       *llc.Engine // with its scheduler off; nil at depth sched
	in        engine.Input
	file      splitFile
	functions []*functionSearch
	judged    engine.Result // of the file with each best candidate
	stale     bool          // a best candidate has changed since
	partial   bool          // a timeout or missing output has cost a candidate
}

// start enters the schedules of default effort, and finds the floor.
func (s *search) start() error {
	file, err := input.ReadMIR(string(s.in.Content), s.opts.Target, s.opts.Retarget)
	if err != nil {
		return err
	}
	s.file, s.in.Content = split(file), file.Append(nil)
	for i, name := range s.file.names {
		s.functions = append(s.functions, s.newFunctionSearch(file, file.Functions[i], name))
		s.functions[i].best.body = s.file.bodies[i]
	}
	first, err := s.nativeCandidates(pass.Tuning{Name: defaultSetting}, s.functions)
	if err != nil {
		return err
	}
	for c, candidate := range first {
		c.best, c.floor = candidate, candidate.passes
		c.tried[sha256.Sum256([]byte(candidate.body))] = true
	}
	s.stale = true
	if s.llc != nil {
		theirs, err := s.measure(s.llc.WithScheduler(), s.in.Content, false)
		if err != nil {
			return err
		}
		for _, c := range s.functions {
			c.floor = named(theirs, c.name)
		}
	}
	return s.rejudge()
}

func (s *search) newFunctionSearch(file *mir.File, f *mir.Function, name string) *functionSearch {
	c := &functionSearch{name: name, source: f, tried: map[[32]byte]bool{}}
	var err error
	c.limits, err = s.context(file).Limits(file, f)
	if err != nil {
		c.limits = live.Limits{Target: s.opts.Target} // the passes report the error
	}
	source := file.IR.Function(f.Name)
	c.entry = source != nil && source.CallingConv != "" && source.CallingConv != "amdgpu_gfx"
	c.most = c.limits.Budget.Waves.Max
	if c.entry && s.llc != nil {
		c.most = c.limits.Target.KernelOccupancy(c.limits.Attributes, 0, 0, 0)
	}
	c.bound = sync.OnceValues(func() (int, bool) {
		// Where AGPRs are a file of their own, a value that may live in either need not take a VGPR.
		either := s.opts.Target.AGPRs() == targets.SplitAGPRs && slices.ContainsFunc(f.Regs, func(r mir.VirtualReg) bool { return strings.HasPrefix(r.Class, "av_") })
		if c.best.passes.Status != engine.OK || either {
			return 0, false
		}
		code := program.Build(f)
		if code.Classless() > 0 || code.Unknown > 0 {
			return 0, false
		}
		return int(schedule.LowerBound(live.Analyse(code))[live.VGPRs]), true
	})
	return c
}

// run settles ordinary functions first, since their registers count in their callers.
func (s *search) run() error {
	if err := s.start(); err != nil {
		return err
	}
	for _, entries := range []bool{false, true} {
		for _, r := range s.rounds() {
			open := slices.DeleteFunc(slices.Clone(s.functions), func(c *functionSearch) bool { return c.entry != entries || !r.suits(c) })
			if len(open) == 0 {
				continue
			}
			candidates, err := r.make(open)
			if costsOnlyCandidates(err) {
				continue
			}
			if err == nil {
				err = s.try(candidates, r.always)
			}
			if err != nil {
				return err
			}
		}
		if err := s.rejudge(); err != nil {
			return err
		}
	}
	return nil
}

// costsOnlyCandidates reports whether the search can go on after a round has failed. It cannot
// if llc's output was cut short, since the best candidate may be in what was lost.
func costsOnlyCandidates(err error) bool {
	p := input.AsProblem(err)
	return p != nil && !p.Partial
}

type round struct {
	suits  func(*functionSearch) bool
	make   func([]*functionSearch) (map[*functionSearch]candidate, error)
	always bool // its candidates are judged whatever their pressure
}

// rounds has ours first, so that they win ties.
func (s *search) rounds() (list []round) {
	for _, tuning := range pass.Variants {
		list = append(list, round{suits: (*functionSearch).canGain, make: func(open []*functionSearch) (map[*functionSearch]candidate, error) {
			return s.nativeCandidates(tuning, open)
		}})
	}
	if s.llc == nil {
		return list
	}
	list = append(list, round{suits: (*functionSearch).losesToFloor, always: true, make: func(open []*functionSearch) (map[*functionSearch]candidate, error) { return s.llvmCandidates(open) }})
	for _, flag := range append([]string{schedulerOff}, llvmSettings...) {
		list = append(list, round{suits: (*functionSearch).canGainByOrder, make: func(open []*functionSearch) (map[*functionSearch]candidate, error) {
			return s.llvmCandidates(open, flag)
		}})
	}
	return list
}

// try judges candidates, and keeps those that are better.
func (s *search) try(candidates map[*functionSearch]candidate, always bool) error {
	var names []string
	for _, c := range s.functions {
		candidate, made := candidates[c]
		digest := sha256.Sum256([]byte(candidate.body))
		if !made || candidate.passes.Status != engine.OK || c.tried[digest] || !always && !c.gainsAt(candidate.peak) {
			delete(candidates, c)
		} else {
			c.tried[digest], names = true, append(names, c.name)
		}
	}
	var trial engine.Result
	if s.llc != nil && len(names) > 0 {
		text, err := extract.MachineFunctions(string(s.text(candidates)), names...)
		if err == nil {
			trial, err = s.measure(s.llc, text, false)
		}
		if err != nil {
			return err
		}
	}
	for c, candidate := range candidates {
		candidate.result = s.resultOf(c, candidate, trial)
		if c.improves(candidate) {
			c.best, s.stale = candidate, true
		}
	}
	return nil
}

// text is the file with the best candidates, or others in their places.
func (s *search) text(others map[*functionSearch]candidate) []byte {
	return s.file.with(func(i int) string {
		if other, given := others[s.functions[i]]; given {
			return other.body
		}
		return s.functions[i].best.body
	})
}

// rejudge measures the whole file, if it has changed.
func (s *search) rejudge() (err error) {
	if !s.stale {
		return nil
	}
	s.stale = false
	if s.llc != nil {
		s.judged, err = s.measure(s.llc, s.text(nil), s.opts.Listings)
	}
	for _, c := range s.functions {
		c.best.result = s.resultOf(c, c.best, s.judged)
	}
	return err
}

func (s *search) resultOf(c *functionSearch, candidate candidate, finished engine.Result) engine.Function {
	if s.llc == nil || candidate.passes.Status != engine.OK {
		return candidate.passes
	}
	return named(finished, c.name)
}

func (s *search) measure(e *llc.Engine, text []byte, listings bool) (engine.Result, error) {
	opts := s.opts
	opts.Remats, opts.Timings, opts.Listings = false, 0, listings
	result, err := e.Measure(s.ctx, engine.Input{Name: s.in.Name, Format: engine.MIR, Content: text, Launches: s.in.Launches}, opts)
	s.noteTimeouts(result.Functions...)
	s.partial = s.partial || result.Partial
	if err == nil && result.Partial && result.Functions[0].Name == "" {
		// The whole output was cut short. Going on would take that for a bad candidate, or for no floor.
		return result, &input.Problem{Status: engine.Failed, Reason: result.Functions[0].Reason, Partial: true}
	}
	return result, err
}

func (s *search) noteTimeouts(functions ...engine.Function) {
	s.partial = s.partial || slices.ContainsFunc(functions, func(f engine.Function) bool { return f.Status == engine.Timeout })
}

// named returns a function's result, which is the file's if that failed as a whole.
func named(result engine.Result, name string) engine.Function {
	at := slices.IndexFunc(result.Functions, func(f engine.Function) bool { return f.Name == name || f.Name == "" })
	if at < 0 {
		return engine.Function{Name: name, Status: engine.Failed, Reason: "llc produced no code for this function"}
	}
	return result.Functions[at]
}
