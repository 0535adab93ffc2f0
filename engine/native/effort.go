package native

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/extract"
)

// Effort says how hard the engine tries.
type Effort string

const (
	DefaultEffort Effort = "default" // one schedule, chosen without llc
	MaxEffort     Effort = "max"     // the best of several, LLVM's own among them
)

// ParseEffort reads an effort's name.
func ParseEffort(name string) (Effort, error) {
	if effort := Effort(strings.ToLower(name)); effort == DefaultEffort || effort == MaxEffort {
		return effort, nil
	}
	return "", fmt.Errorf("unknown effort %q; it is %s or %s", name, DefaultEffort, MaxEffort)
}

// Best is what maximum effort makes of a file.
type Best struct {
	engine.Result
	Input []byte // the MIR before scheduling
	MIR   []byte // and after, with a comment above each function that LLVM scheduled
	// Finish is the llc that makes the results of MIR, as an engine's string. It is empty at depth sched.
	Finish string
	// Unscheduled is set if MIR is the input, and Finish is to schedule it. That is the last
	// resort for a file in which LLVM's own schedule does worse for having been written out.
	Unscheduled bool
	// NeedsLinking is set if the results take [llc.Engine.Finish]. llc alone makes right code
	// of MIR too, but with more registers around its calls.
	NeedsLinking bool
}

// Search applies maximum effort to an input, whatever the engine's own effort is. If function
// is not empty, it keeps only that one and what it needs. Trace is as for [Schedule], and shows
// the first candidate. What is wrong with the file is an error here.
func (e *Engine) Search(ctx context.Context, in engine.Input, opts engine.Options, function string, trace io.Writer) (best Best, err error) {
	d, in, err := e.prepare(ctx, in, opts)
	if err == nil && function != "" {
		in, err = extract.Function(in, function)
		in.Launches = engine.Unpinned(in.Launches)
		d.launches = in.Launches
	}
	if err != nil {
		return best, err
	}
	d.trace = trace
	s := &search{driver: d, ctx: ctx, in: in}
	if opts.Depth != engine.Sched {
		s.llc = e.llc
	}
	if err := s.run(); err != nil {
		return best, err
	}
	if err := s.restoreFloor(); err != nil {
		return best, err
	}
	if s.llc != nil && slices.ContainsFunc(s.functions, (*functionSearch).isBelowFloor) {
		best, err = s.leaveToLLVM()
	} else {
		best = s.assemble()
	}
	s.annotate(&best)
	return best, err
}

// restoreFloor gives LLVM's schedule to all ordinary functions if one of them may be what keeps a caller
// below its floor: within a step of occupancy, they are chosen without regard to their callers.
func (s *search) restoreFloor() error {
	if s.llc == nil || !slices.ContainsFunc(s.functions, (*functionSearch).isBelowFloor) || !slices.ContainsFunc(s.functions, func(c *functionSearch) bool { return !c.entry }) {
		return nil
	}
	candidates, err := s.llvmCandidates(slices.DeleteFunc(slices.Clone(s.functions), func(c *functionSearch) bool { return c.entry && !c.isBelowFloor() }))
	if err != nil && !costsOnlyCandidates(err) {
		return err
	}
	for c, candidate := range candidates {
		c.best, s.stale = candidate, true
	}
	return s.rejudge()
}

func (s *search) assemble() (best Best) {
	out := scheduled{text: s.text(nil)}
	for _, c := range s.functions {
		out.functions = append(out.functions, c.best.passes)
	}
	best.Result = s.combine(s.in.Content, out, s.judged)
	best.MIR = s.file.with(func(i int) string {
		if chosen := s.functions[i].best; chosen.llvm {
			return "# This is LLVM's own schedule (" + chosen.setting + "), which is exempt from bench verify.\n" + chosen.body
		}
		return s.functions[i].best.body
	})
	if s.llc != nil {
		best.Finish = s.llc.Identity().Command
	}
	return best
}

func (s *search) leaveToLLVM() (best Best, err error) {
	theirs, opts := s.llc.WithScheduler(), s.opts
	opts.Timings = 0
	best = Best{MIR: s.in.Content, Finish: theirs.Identity().Command, Unscheduled: true}
	best.Result, err = theirs.Measure(s.ctx, s.in, opts)
	belowFloor := s.functions[slices.IndexFunc(s.functions, (*functionSearch).isBelowFloor)]
	for i, f := range best.Functions {
		at := slices.IndexFunc(s.functions, func(c *functionSearch) bool { return c.name == f.Name })
		if f.Status == engine.OK && at >= 0 && s.functions[at].beatsFloor() {
			best.Functions[i].Reason = fmt.Sprintf("a better schedule was found, but llc schedules this whole file, since no candidate for %.80s is as good as its own", belowFloor.name)
		}
	}
	return best, err
}

// annotate adds what only a search knows.
func (s *search) annotate(best *Best) {
	best.Input, best.Partial = s.in.Content, best.Partial || s.partial
	for _, c := range s.functions {
		at := slices.IndexFunc(best.Functions, func(f engine.Function) bool { return f.Name == c.name })
		if at < 0 || best.Functions[at].Status != engine.OK {
			continue
		}
		f, choice := &best.Functions[at], engine.Choice{Setting: c.best.setting}
		f.Values.Set(engine.LLVMSchedule, 0)
		if c.best.llvm || best.Unscheduled {
			f.Values.Set(engine.LLVMSchedule, 1)
		}
		if best.Unscheduled {
			choice.Setting = defaultSetting
		}
		if min(c.waves(*f), c.waves(c.floor)) < c.most {
			if vgprs, known := c.bound(); known {
				f.Values.Set(engine.VGPRBound, int64(vgprs))
			}
		}
		if s.llc != nil && c.floor.Status == engine.OK {
			choice.Default = &engine.Outcome{Waves: figure(c.floor, engine.Occupancy), VGPRSpills: figure(c.floor, engine.VGPRSpills), SGPRSpills: figure(c.floor, engine.SGPRSpills)}
		}
		if i := slices.IndexFunc(best.Listings, func(l engine.Listing) bool { return l.Function == c.name }); i >= 0 {
			best.Listings[i].Choice = choice
		}
	}
}
